from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('library', '0008_mend_trees'),
    ]

    operations = [
        migrations.AlterField(
            model_name='post',
            name='restriction',
            field=models.CharField(blank=True, choices=[('blocked', 'An admin has blocked this link, so only you see your post of it.'), ('withheld', 'An admin has withheld this post, so only you see it.'), ('narrowed', 'This link was merged with another, so fewer people see your post. Edit it to share it.')], editable=False, max_length=10),
        ),
    ]
