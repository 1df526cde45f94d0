import crokodil.library.models.posts
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Post',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('url', models.TextField()),
                ('title', models.TextField(blank=True)),
                ('note', models.TextField(blank=True)),
                ('audience', models.CharField(choices=[('private', 'Only me'), ('activity', 'Teammates'), ('friends', 'Teammates and friends'), ('everyone', 'Everyone')], default='activity', max_length=10)),
                ('saved_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('edited_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('deleted_at', models.DateTimeField(blank=True, editable=False, null=True)),
                ('excerpt', models.TextField(blank=True, editable=False)),
                ('revision', models.BigIntegerField(default=crokodil.library.models.posts.new_revision, editable=False)),
                ('unread', models.BooleanField(default=True, editable=False)),
                ('dead', models.BooleanField(default=False, editable=False)),
                ('title_found', models.BooleanField(default=False, editable=False)),
                ('description', models.TextField(blank=True, editable=False)),
                ('found_kind', models.CharField(blank=True, choices=[('page', 'Page'), ('pdf', 'PDF'), ('video', 'Video'), ('audio', 'Audio'), ('image', 'Image'), ('slides', 'Slides'), ('document', 'Document'), ('captions', 'Captions')], editable=False, max_length=10)),
                ('language', models.CharField(blank=True, editable=False, max_length=10)),
                ('minutes', models.PositiveIntegerField(default=0, editable=False)),
                ('owner', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='posts', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='PublicChange',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('post_id', models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name='Resource',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.TextField(help_text='The address without what does not identify the page.')),
            ],
        ),
        migrations.CreateModel(
            name='Activity',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=300, verbose_name='name')),
                ('description', models.TextField(blank=True, max_length=5000, verbose_name='description')),
                ('done', models.BooleanField(default=False)),
                ('deleted_at', models.DateTimeField(blank=True, editable=False, null=True)),
                ('created_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('deleted_by', models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('group', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='root', to='accounts.group')),
                ('owner', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('parent', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='children', to='library.activity')),
            ],
            options={
                'verbose_name_plural': 'activities',
            },
        ),
        migrations.CreateModel(
            name='SearchEntry',
            fields=[
                ('post', models.OneToOneField(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='search_entry', serialize=False, to='library.post')),
                ('title', models.TextField()),
                ('tags', models.TextField()),
                ('notes', models.TextField(help_text='The note, the description and the address.')),
                ('marks', models.TextField(help_text='What operators such as site: look for.')),
                ('keywords', models.TextField(help_text='The stems that the body uses most, commonest first.')),
                ('body', models.TextField(help_text='The full texts.')),
            ],
            options={
                'verbose_name_plural': 'search entries',
            },
        ),
        migrations.CreateModel(
            name='Filing',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('owner', models.BigIntegerField(editable=False, help_text="The post's owner again, for an index.")),
                ('filed_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('activity', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='filings', to='library.activity')),
                ('post', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='filings', to='library.post')),
            ],
        ),
        migrations.CreateModel(
            name='PostText',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('origin', models.CharField(choices=[('given', 'Text that was imported with it'), ('page', 'Text of the page, when it was saved'), ('file', 'Text of the uploaded file')], max_length=5)),
                ('gist', models.JSONField(default=dict, help_text='For recommendations: its commonest words, counted.')),
                ('cues', models.JSONField(default=list, help_text='For captions: where in the text each starts, and when.')),
                ('text', models.TextField()),
                ('post', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='texts', to='library.post')),
            ],
        ),
        migrations.AddField(
            model_name='post',
            name='resource',
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='posts', to='library.resource'),
        ),
        migrations.CreateModel(
            name='Share',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('activity', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='shares', to='library.activity')),
                ('group', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='shares', to='accounts.group')),
                ('user', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Tag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=200)),
                ('type', models.CharField(choices=[('topic', 'Topic'), ('person', 'Person'), ('location', 'Location'), ('event', 'Event'), ('genre', 'Genre'), ('other', 'Other')], default='topic', max_length=10)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('key', 'type'), name='one_tag_per_key_and_type')],
            },
        ),
        migrations.CreateModel(
            name='Tagging',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('owner', models.BigIntegerField(editable=False, help_text="The post's owner again, for an index.")),
                ('label', models.CharField(help_text="As the post's owner first spelt it.", max_length=200)),
                ('post', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='taggings', to='library.post')),
                ('tag', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='taggings', to='library.tag')),
            ],
        ),
        migrations.AddConstraint(
            model_name='activity',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('group', None), ('owner', None), ('parent__isnull', False)), models.Q(('group', None), ('owner__isnull', False), ('parent', None)), models.Q(('group__isnull', False), ('owner', None), ('parent', None)), _connector='OR'), name='activity_has_one_of_parent_owner_group'),
        ),
        migrations.AddIndex(
            model_name='filing',
            index=models.Index(fields=['activity', 'owner', 'post'], name='library_fil_activit_26df40_idx'),
        ),
        migrations.AddConstraint(
            model_name='filing',
            constraint=models.UniqueConstraint(fields=('post', 'activity'), name='one_filing_per_activity'),
        ),
        migrations.AddConstraint(
            model_name='posttext',
            constraint=models.UniqueConstraint(fields=('post', 'origin'), name='one_text_per_origin'),
        ),
        migrations.AddIndex(
            model_name='post',
            index=models.Index(fields=['owner', 'audience'], name='library_pos_owner_i_13b7c3_idx'),
        ),
        migrations.AddIndex(
            model_name='post',
            index=models.Index(condition=models.Q(('audience', 'everyone')), fields=['audience', 'saved_at', 'id', 'owner'], name='public_order'),
        ),
        migrations.AddIndex(
            model_name='post',
            index=models.Index(condition=models.Q(('deleted_at', None)), fields=['owner', 'saved_at', 'id', 'resource'], name='library_order'),
        ),
        migrations.AddIndex(
            model_name='post',
            index=models.Index(condition=models.Q(('deleted_at', None), ('unread', True)), fields=['id'], name='unread_posts'),
        ),
        migrations.AddConstraint(
            model_name='post',
            constraint=models.UniqueConstraint(condition=models.Q(('deleted_at', None)), fields=('resource', 'owner'), name='one_post_per_resource'),
        ),
        migrations.AddConstraint(
            model_name='share',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('group__isnull', False), ('user', None)), models.Q(('group', None), ('user__isnull', False)), _connector='OR'), name='share_has_a_user_or_a_group'),
        ),
        migrations.AddConstraint(
            model_name='share',
            constraint=models.UniqueConstraint(fields=('activity', 'user'), name='one_share_per_user'),
        ),
        migrations.AddConstraint(
            model_name='share',
            constraint=models.UniqueConstraint(fields=('activity', 'group'), name='one_share_per_group'),
        ),
        migrations.AddIndex(
            model_name='tagging',
            index=models.Index(fields=['tag', 'owner', 'post'], name='library_tag_tag_id_788acb_idx'),
        ),
        migrations.AddConstraint(
            model_name='tagging',
            constraint=models.UniqueConstraint(fields=('post', 'tag'), name='one_tagging_per_post'),
        ),
    ]
