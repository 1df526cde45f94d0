from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("library", "0009_narrowed_wording"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="searchentry",
            index=models.Index(
                models.Func(
                    "title", output_field=models.TextField(), template="substr(%(expressions)s, 1, 64)"
                ),
                name="entries_by_title",
            ),
        ),
    ]
