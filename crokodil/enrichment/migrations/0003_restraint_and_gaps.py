from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('enrichment', '0002_job_leases'),
    ]

    operations = [
        migrations.AddField(
            model_name='fetch',
            name='cause',
            field=models.CharField(blank=True, choices=[('saved', 'Saved'), ('asked', 'Asked')], max_length=5),
        ),
        migrations.AddField(
            model_name='fetch',
            name='gaps',
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.AddField(
            model_name='fetch',
            name='is_held',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='upload',
            name='gaps',
            field=models.JSONField(default=list, editable=False),
        ),
    ]
