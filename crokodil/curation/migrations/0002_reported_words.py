from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.db.models import Count, OuterRef, Q, Subquery

CATALOGUE = "(catalogue)"


def shared_posts(apps: Any) -> Any:
    """As `library.sharing`, with those that are deleted."""
    Activity, Share = apps.get_model("library", "Activity"), apps.get_model("library", "Share")
    members = apps.get_model("accounts", "Membership").objects.filter(group__deleted_at=None).values("group")
    groups = members.annotate(size=Count("pk")).filter(size__gt=1).values("group")
    shares = Share.objects.filter(Q(user__isnull=False) | Q(group__in=groups)).values("activity")
    level = set(Activity.objects.filter(Q(group__in=groups) | Q(pk__in=shares)).values_list("pk", flat=True))
    shared: set[int] = set()
    while level:
        shared |= level
        level = set(Activity.objects.filter(parent__id__among=level).values_list("pk", flat=True)) - shared
    filings = apps.get_model("library", "Filing").objects
    filed = filings.filter(activity__id__among=shared, activity__deleted_at=None).values("post")
    friends = apps.get_model("accounts", "Friendship").objects.filter(accepted=True)
    has_friends = Q(owner__in=friends.values("requester")) | Q(owner__in=friends.values("addressee"))

    def chosen(*audiences: str) -> Q:
        return Q(audience__in=audiences) | Q(held_audience__in=audiences)

    return apps.get_model("library", "Post").objects.filter(
        chosen("everyone") | chosen("friends") & has_friends | chosen("activity", "friends") & Q(pk__in=filed)
    )


def copy_words(apps: Any, schema_editor: Any) -> None:
    """What a report was about is lost. The post as it is comes nearest, unless it is private by now."""
    Report, Post = apps.get_model("curation", "Report"), apps.get_model("library", "Post")
    Report.objects.update(owner=Subquery(Post.objects.filter(pk=OuterRef("post")).values("owner")))
    for post in shared_posts(apps).filter(pk__in=Report.objects.values("post")):
        tags = ", ".join(sorted(post.taggings.values_list("label", flat=True)))
        texts = post.texts.exclude(origin="page").order_by("origin").values_list("text", flat=True)
        words = {"url": post.url, "title": post.title, "note": post.note, "text": "\n".join(texts)[:10_000]}
        Report.objects.filter(post=post).update(tags=tags, **words)


def mend_logs(apps: Any, schema_editor: Any) -> None:
    """Admins could act on private links and tags, and Django's log named each post and activity."""
    apps.get_model("admin", "LogEntry").objects.update(object_repr="")
    Deed, Post = apps.get_model("curation", "Deed"), apps.get_model("library", "Post")
    deeds = list(Deed.objects.select_related("actor"))
    if not deeds:
        return
    posts = Post.objects.filter(
        Q(pk__in=shared_posts(apps).filter(deleted_at=None)) | Q(owner__username=CATALOGUE)
    )
    resources = set(posts.values_list("resource", flat=True))
    resources.update(apps.get_model("library", "Ruling").objects.values_list("resource", flat=True))
    tags = set(apps.get_model("library", "Tagging").objects.filter(post__in=posts).values_list("tag", flat=True))
    for deed in deeds:
        deed.actor_name = deed.actor.username if deed.actor else ""
        deed.resources = [pk for pk in deed.resources if pk in resources]
        deed.tags = [pk for pk in deed.tags if pk in tags]
    Deed.objects.bulk_update(deeds, ["actor_name", "resources", "tags"], batch_size=200)


def check_keys(apps: Any, schema_editor: Any) -> None:
    """PostgreSQL alters no table while checks of its keys are pending."""
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):

    dependencies = [
        ('admin', '0003_logentry_add_action_flag_choices'),
        ('curation', '0001_initial'),
        ('library', '0007_withdrawals'),
        ('lms', '0004_withdraw_site_statements'),  # So that no report copies what that takes out of posts.
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name='report',
            name='one_report_per_person',
        ),
        migrations.AddField(
            model_name='deed',
            name='actor_name',
            field=models.CharField(blank=True, max_length=150, verbose_name='who'),
        ),
        migrations.AddField(
            model_name='report',
            name='note',
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name='report',
            name='owner',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='report',
            name='tags',
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name='report',
            name='text',
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name='report',
            name='title',
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name='report',
            name='url',
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name='deed',
            name='action',
            field=models.CharField(choices=[('merge_links', 'Merged links'), ('merge_tags', 'Merged tags'), ('retype_tags', 'Changed the type of tags'), ('feature', 'Featured'), ('unfeature', 'Stopped featuring'), ('block', 'Blocked'), ('unblock', 'Unblocked'), ('add', 'Added to the catalogue'), ('adopt', 'Adopted into the catalogue'), ('import', 'Began an import into the catalogue'), ('undo_import', 'Undid an import into the catalogue'), ('edit', 'Edited the catalogue'), ('remove', 'Removed from the catalogue'), ('readdress', 'Replaced addresses in the catalogue'), ('check', 'Had links checked again'), ('dismiss', 'Dismissed reports'), ('withhold', 'Withheld posts'), ('release', 'Released posts'), ('edit_post', 'Edited a post'), ('delete_posts', 'Deleted posts'), ('unfile_posts', 'Deleted activities in which posts were filed'), ('delete_accounts', 'Deleted accounts')], max_length=20, verbose_name='action'),
        ),
        migrations.AlterField(
            model_name='report',
            name='post',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='reports', to='library.post'),
        ),
        migrations.AlterField(
            model_name='report',
            name='reporter',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AlterField(
            model_name='report',
            name='state',
            field=models.CharField(choices=[('open', 'Open'), ('dismissed', 'Dismissed'), ('withheld', 'Post withheld'), ('blocked', 'Link or domain blocked'), ('deleted', 'Post deleted')], default='open', max_length=10, verbose_name='state'),
        ),
        migrations.RunPython(copy_words, migrations.RunPython.noop),
        migrations.RunPython(mend_logs, migrations.RunPython.noop),
        migrations.RunPython(check_keys, migrations.RunPython.noop),
        migrations.AlterField(
            model_name='report',
            name='owner',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
    ]
