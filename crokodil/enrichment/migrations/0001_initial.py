import crokodil.enrichment.models
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('library', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Fetch',
            fields=[
                ('due_at', models.DateTimeField(db_index=True, editable=False, null=True)),
                ('resends', models.PositiveIntegerField(default=0, editable=False)),
                ('attempts', models.PositiveSmallIntegerField(default=0, editable=False)),
                ('claimed', models.BooleanField(default=False, editable=False)),
                ('post', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='fetch', serialize=False, to='library.post')),
                ('host', models.TextField()),
                ('next_at', models.DateTimeField(db_index=True, null=True)),
                ('quiet_until', models.DateTimeField(db_index=True, null=True)),
                ('checked_at', models.DateTimeField(null=True)),
                ('is_read', models.BooleanField(default=False)),
                ('failures', models.PositiveSmallIntegerField(default=0)),
                ('was_gone', models.BooleanField(default=False)),
                ('error', models.TextField(blank=True)),
            ],
            options={
                'verbose_name_plural': 'fetches',
            },
        ),
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('due_at', models.DateTimeField(db_index=True, editable=False, null=True)),
                ('resends', models.PositiveIntegerField(default=0, editable=False)),
                ('attempts', models.PositiveSmallIntegerField(default=0, editable=False)),
                ('claimed', models.BooleanField(default=False, editable=False)),
                ('file', models.FileField(upload_to=crokodil.enrichment.models._stored_name)),
                ('name', models.CharField(max_length=255)),
                ('size', models.PositiveBigIntegerField()),
                ('digest', models.CharField(db_index=True, max_length=64)),
                ('error', models.TextField(blank=True)),
                ('post', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='upload', to='library.post')),
            ],
            options={
                'abstract': False,
            },
        ),
    ]
