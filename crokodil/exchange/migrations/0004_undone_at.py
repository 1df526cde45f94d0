from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("exchange", "0003_cancelled"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="undone_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
    ]
