import crokodil.accounts.models
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0008_notice_of_a_move'),
    ]

    operations = [
        migrations.AlterField(
            model_name='user',
            name='guest_of',
            field=models.ForeignKey(blank=True, editable=False, help_text='For somebody who is known only from a log of this class, and for a student view.', null=True, on_delete=crokodil.accounts.models.end_with_class, related_name='guests', to='accounts.group'),
        ),
    ]
