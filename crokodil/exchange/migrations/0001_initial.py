import crokodil.exchange.models
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Import',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('due_at', models.DateTimeField(db_index=True, editable=False, null=True)),
                ('resends', models.PositiveIntegerField(default=0, editable=False)),
                ('attempts', models.PositiveSmallIntegerField(default=0, editable=False)),
                ('claimed', models.BooleanField(default=False, editable=False)),
                ('name', models.CharField(max_length=255)),
                ('file', models.FileField(blank=True, upload_to=crokodil.exchange.models._stored_name)),
                ('audience', models.CharField(blank=True, choices=[('private', 'Only me'), ('activity', 'Teammates'), ('friends', 'Teammates and friends'), ('everyone', 'Everyone')], max_length=10)),
                ('stage', models.CharField(choices=[('reading', 'Reading the file'), ('previewed', 'Waiting for you'), ('importing', 'Importing'), ('imported', 'Imported'), ('undoing', 'Undoing the import'), ('undone', 'Undone'), ('failed', 'Failed')], default='reading', max_length=10)),
                ('total', models.PositiveIntegerField(default=0)),
                ('done', models.PositiveIntegerField(default=0)),
                ('kept', models.PositiveIntegerField(default=0)),
                ('activities', models.JSONField(default=dict)),
                ('preview', models.JSONField(default=dict)),
                ('summary', models.JSONField(default=dict)),
                ('error', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='imports', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='ImportStep',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField()),
                ('before', models.JSONField(help_text='By the id of the post. Null for one that was added.')),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='journal', to='exchange.import')),
            ],
        ),
    ]
