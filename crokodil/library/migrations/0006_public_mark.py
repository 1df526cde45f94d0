from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("library", "0005_rulings")]

    operations = [
        migrations.RunSQL(
            "UPDATE library_searchentry SET marks = '~for~everyone ' || marks"
            " WHERE post_id IN (SELECT id FROM library_post WHERE audience = 'everyone')",
            "UPDATE library_searchentry SET marks = replace(marks, '~for~everyone ', '')",
        )
    ]
