from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("recommendations", "0006_job_leases"),
    ]

    operations = [
        migrations.AddField(
            model_name="exploration",
            name="corrected_topic",
            field=models.CharField(blank=True, max_length=300),
        ),
    ]
