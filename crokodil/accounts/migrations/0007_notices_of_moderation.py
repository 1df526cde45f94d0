from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0006_outdated_rights'),
    ]

    operations = [
        migrations.AlterField(
            model_name='notice',
            name='kind',
            field=models.CharField(choices=[('request', 'Friend Request'), ('friend', 'New Friend'), ('share', 'Share'), ('comment', 'Comment'), ('password', 'New Password'), ('report', 'Report'), ('withheld', 'Withheld'), ('blocked', 'Blocked'), ('edited', 'Edited'), ('deleted', 'Deleted'), ('unfiled', 'Unfiled'), ('hidden', 'Hidden'), ('material', 'Material'), ('class', 'New Class')], max_length=10),
        ),
    ]
