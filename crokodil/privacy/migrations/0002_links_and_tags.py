from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('privacy', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='erasure',
            name='resources',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='erasure',
            name='tags',
            field=models.JSONField(default=list),
        ),
    ]
