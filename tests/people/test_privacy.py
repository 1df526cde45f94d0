import io
import json
import zipfile

import pytest
from django.contrib.admin.models import LogEntry
from django.core.exceptions import ValidationError
from django.urls import reverse

from crokodil.accounts.friends import befriend
from crokodil.accounts.memberships import join_group, make_manager, manages
from crokodil.accounts.models import Group, User
from crokodil.curation import reports, rulings
from crokodil.curation.models import Deed, Report
from crokodil.library.activities import add_activity, may_change, share_activity
from crokodil.library.groups import create_group
from crokodil.library.identities import resources_for
from crokodil.library.models import Activity, Post, Ruling
from crokodil.library.posts import delete_post
from crokodil.privacy import blocks
from crokodil.privacy.archive import tables
from crokodil.privacy.closing import close_account
from crokodil.privacy.models import Erasure
from crokodil.recommendations import lists
from crokodil.recommendations.corpus import snapshots
from crokodil.teaching import student_view
from crokodil.teaching.comments import add_comment
from crokodil.teaching.copying import copy_class
from tests.exchange.helpers import import_file
from tests.school import CAPTIONS, titles


def told(school, user):
    return [line.text for line in school.browser(user).get("/notices/").context["lines"]]


def test_notices_tell_of_requests_shares_and_comments_once_and_only_while_they_hold(school):
    ana, dee = school.ana, school.dee
    group, trip = school.klass(dee), add_activity(user=ana, name="Trip")
    befriend(user=ana, other=dee)
    assert school.browser(dee).get("/").context["unread"]() == 1
    assert told(school, dee) == ["Ana wants to be friends."]
    assert school.browser(dee).get("/").context["unread"]() == 0

    befriend(user=dee, other=ana)
    share = share_activity(user=ana, activity=trip, recipient=dee)
    post = school.post(dee, "Lava", into=[group.root])
    for text in ("Good", "Very good"):
        add_comment(author=school.tess, post=post, text=text)

    assert told(school, dee) == ["Tess commented on “Lava”.", "Ana shared “Trip” with you."]
    assert told(school, ana)[0] == "You and Dee are friends."
    share.delete()
    assert "Trip" not in str(told(school, dee))


def test_a_blocked_person_shapes_nothing_and_can_send_nothing(school):
    ana, ben = school.ana, school.ben
    school.post(ana, "Lava flows", tags="lava")
    school.publish("Lava lakes", tags="lava")

    def seen():
        return [(str(card.face.post), card.score) for card in lists.for_you(ana)], school.found(ana, "lava")

    before, his = seen(), add_activity(user=ben, name="His")
    school.befriend(ana, ben)
    share_activity(user=ben, activity=his, recipient=ana)
    for audience in ("activity", "everyone"):
        school.post(ben, "Rude lava", tags="lava", into=[school.project], audience=audience)
    snapshots.rebuild()

    school.browser(ana).post(reverse("block", args=[ben.pk]))

    assert seen() == before
    assert ben not in ana.friends()
    assert ana not in ben.acquaintances()
    assert his not in Activity.objects.visible_to(ana)
    with pytest.raises(ValidationError):
        befriend(user=ben, other=ana)
    share_activity(user=ben, activity=his, recipient=school.team)
    assert "Ben" not in str(told(school, ana))
    school.browser(ana).post(reverse("unblock", args=[ben.pk]))
    assert "Rude lava" in titles(lists.for_you(ana))


def test_no_block_stands_between_a_learner_and_their_teacher(school):
    group = school.klass(school.ana)
    for user, other in ((school.ana, school.tess), (school.tess, school.ana)):
        with pytest.raises(ValidationError):
            blocks.block(user=user, other=other)

    blocks.block(user=school.ben, other=school.tess)
    school.browser(school.ben).post(reverse("join", args=[group.join_code]))

    assert not school.ben.blocks.exists()


def test_the_download_has_everything_about_me_and_nothing_private_of_others(school):
    ana, group = school.ana, school.klass(school.ana)
    post = school.post(ana, "Basalt", note="Dark", tags="rock", into=[group.root])
    school.upload(ana, "talk.srt", CAPTIONS)
    school.post(school.ben, "His secret", url=post.url, audience="private")
    add_comment(author=school.tess, post=post, text="Well found")
    school.publish("Lava lakes")
    school.rate(school.explore(ana, topic="lava"), {"Lava lakes": 4}, more=False)
    blocks.block(user=school.dee, other=ana)

    answer = school.browser(ana).post(reverse("my_data"))

    with zipfile.ZipFile(io.BytesIO(answer.getvalue())) as zipped:
        files = {name: zipped.read(name) for name in zipped.namelist()}
    lists_ = {name[:-5]: json.loads(content) for name, content in files.items() if name.endswith(".json")}
    assert lists_["account"][0]["username"] == "ana"
    assert {event["text"] for event in lists_["events"]} >= {"lava", "rock"}
    assert [(row["text"], row["by"]) for row in lists_["comments-received"]] == [("Well found", "tess")]
    assert [row["stars"] for row in lists_["ratings"]] == [4]
    assert not any(word in b"".join(files.values()) for word in (b"His secret", b'"dee"', b'password"'))
    assert import_file(school.cy, files["library.json"]).added == 2


def test_every_table_that_points_to_a_person_is_in_the_download_or_left_out_on_purpose(school):
    pointing = {
        relation.related_model._meta.label
        for relation in User._meta.get_fields(include_hidden=True)
        if relation.auto_created and not relation.concrete and not relation.related_model._meta.auto_created
    }
    secrets = {"authtoken.Token", "lms.StatementKey", "rosters.Issue"}
    unused_or_passing = {"account.EmailAddress", "privacy.Erasure"}

    included = {rows.model._meta.label for rows in tables(school.ana).values()}

    assert pointing - included == secrets | unused_or_passing


def test_shared_activities_and_teammates_work_stay_and_nobody_new_sees_them(school):
    ana, ben, cy = school.ana, school.ben, school.cy
    mine = add_activity(user=ana, name="Mine")
    for_cy, for_team = (add_activity(user=ana, name=name, parent=mine) for name in ("Trip", "Project"))
    add_activity(user=cy, name="trip")
    share_activity(user=ana, activity=for_cy, recipient=cy)
    share_activity(user=ana, activity=for_team, recipient=school.team)
    kept = [
        school.post(cy, into=[for_cy]),
        school.post(ben, into=[for_team]),
        school.post(ben, into=[school.project]),
    ]
    school.post(ana, "Hers", into=[school.project], audience="everyone")
    create_group(user=ana, name="Alone")

    close_account(ana)
    assert school.found(ben, "hers") == []
    school.work()

    def names(viewer):
        return sorted(Activity.objects.visible_to(viewer).values_list("name", flat=True))

    assert (names(ben), names(cy)) == (["Project", "Project (2)", "Team"], ["Trip (2)", "trip"])
    assert list(Post.objects.filter(filings__isnull=False).order_by("pk")) == kept
    assert manages(ben, school.team)
    assert list(Group.objects.all()) == [school.team]
    assert not User.objects.filter(pk=ana.pk).exists()
    assert not Activity.objects.filter(name="Mine").exists()


def test_deleting_needs_the_password_and_leaves_no_class_or_site_without_a_head(school):
    sam, root = school.user("sam", password="a long enough one"), school.user("root", admin=True)
    school.klass(school.ana)

    def close(user, proof):
        return school.browser(user).post(reverse("account_close"), {"proof": proof}, follow=True).text

    assert "not your present password" in close(sam, "sam")
    assert "has no other teacher" in close(school.tess, "tess")
    assert "only admin" in close(root, "root")
    assert User.objects.people().count() == 7
    assert "Your account is deleted" in close(sam, "a long enough one")
    assert not User.objects.named("sam").exists()

    school.browser(root).post(reverse("admin:accounts_user_delete", args=[school.ana.pk]), {"post": "yes"})
    assert manages(school.ben, school.team)


def test_a_groups_shares_neither_widen_a_handed_over_branch_nor_end_with_its_last_member(school):
    ana, ben, cy = school.ana, school.ben, school.cy
    hers, alone = add_activity(user=ana, name="Hers"), create_group(user=ana, name="Alone")
    for activity, recipient in ((hers, school.team), (school.team.root, cy), (alone.root, cy)):
        share_activity(user=ana, activity=activity, recipient=recipient)
    school.post(ben, "Bens", into=[hers])
    cys = school.post(cy, into=[add_activity(user=cy, name="Cy’s part", parent=alone.root)])

    close_account(ana)
    school.work()

    assert school.found(cy, "bens") == []
    assert hers in Activity.objects.visible_to(ben)
    assert cys.filings.get().activity in Activity.objects.visible_to(cy)


def test_a_teachers_activities_stay_a_teachers_and_their_student_view_goes(school):
    group, tom = school.klass(school.dee), school.user("tom", teacher=True)
    blocks.block(user=school.dee, other=tom)
    make_manager(user=school.tess, membership=group.memberships.create(user=tom))
    lava = add_activity(user=school.tess, name="Lava", parent=group.root)
    student_view.begin(teacher=school.tess, group=group)

    close_account(school.tess)
    close_account(school.cy)
    school.work()

    lava.refresh_from_db()
    assert not may_change(school.dee, lava)
    assert copy_class(teacher=tom, source=group, name="Next").target.root.children.get().name == "Lava"
    assert not group.guests.exists()
    assert not school.dee.blocks.exists()
    assert not Erasure.objects.exists()


def test_a_copy_gives_no_colleagues_note_the_audience_of_the_copiers_post(school):
    group, tom = school.klass(), school.user("tom", teacher=True)
    make_manager(user=school.tess, membership=group.memberships.create(user=tom))
    public = school.post(school.tess, audience="everyone")
    school.post(tom, url=public.url, note="For this class", into=[group.root])

    copy = copy_class(teacher=school.tess, source=group, name="Next").target

    assert (copy.root.filings.get().post, school.tess.posts.get().note) == (public, "")


def test_moderators_hear_of_a_report_and_an_owner_of_a_withholding(school):
    post, root = school.publish("Spam"), school.user("root", admin=True)

    reports.report_post(reporter=school.ana, post=post, reason="spam")
    assert (told(school, root), told(school, school.dee)) == (["A post has been reported."], [])

    reports.withhold(actor=root, posts=[post.pk])
    assert told(school, school.dee) == ["An admin keeps “Spam” from everybody else."]


def test_an_admin_deletes_a_teacher_together_with_a_colleague_who_sits_in_their_class(school):
    host, colleague = school.user("host", teacher=True), school.user("colleague", teacher=True)
    join_group(user=colleague, group=create_group(user=host, name="Staff training"))
    chosen = {"action": "delete_selected", "_selected_action": [host.pk, colleague.pk], "post": "yes"}

    school.browser(school.user("root", admin=True)).post(reverse("admin:accounts_user_changelist"), chosen)

    assert not User.objects.filter(pk__in=[host.pk, colleague.pk], is_active=True).exists()
    assert not Group.objects.live().filter(name="Staff training").exists()


def erase(school, user):
    close_account(user)
    school.work()


def test_an_erasure_leaves_other_peoples_ratings_dismissals_and_events(school):
    ana, leaver = school.ana, school.user("leaver")
    purged = school.publish("Lava lakes", url="https://e.org/purged")
    theirs = school.post(leaver, "Lava tubes", url="https://e.org/leaver", audience="everyone")
    school.rate(school.explore(ana, topic="lava"), {"Lava lakes": 4, "Lava tubes": 5}, more=False)
    for post in (purged, theirs):
        ana.dismissals.create(resource=post.resource)
    delete_post(purged)
    purged.delete()
    events = ana.events.count()

    erase(school, leaver)

    ratings = tables(ana)["ratings"].order_by("stars")
    assert [(row["stars"], row["address"]) for row in ratings] == [(4, "e.org/purged"), (5, "")]
    assert (ana.dismissals.count(), ana.events.count()) == (2, events)
    again = school.publish("Lava tubes", url="https://e.org/leaver")
    assert (again.resource_id, again.resource.key) == (theirs.resource_id, "e.org/leaver")


def test_an_erased_persons_open_reports_stay_and_reports_of_their_posts_go(school):
    leaver, root = school.user("leaver"), school.user("root", admin=True)
    for details in ("Settled", "Open"):
        reports.report_post(reporter=leaver, post=school.publish(), reason="other", details=details)
    reports.dismiss(actor=root, reports=Report.objects.filter(details="Settled"))
    theirs = school.post(leaver, "Rude", audience="everyone")
    reports.report_post(reporter=school.ana, post=theirs, reason="spam")
    delete_post(theirs)
    theirs.delete()

    erase(school, leaver)

    left = Report.objects.order_by("pk")
    assert list(left.values_list("reporter", "state", "details")) == [
        (None, "dismissed", ""),
        (None, "open", "Open"),
    ]
    reports.dismiss(actor=root, reports=left.filter(state="open"))
    assert not left.exclude(details="").exists()


def test_the_logs_still_say_who_did_what_after_an_erasure(school):
    mo, root = school.user("mo", admin=True), school.user("root", admin=True)
    rulings.rule(actor=mo, kind="block", resources=resources_for(["bad.org/a"]).values())
    rulings.lift(actor=mo, kind="block", rulings=Ruling.objects.all())
    browser = school.browser(root)
    browser.post(reverse("admin:library_post_delete", args=[school.publish().pk]), {"post": "yes"})

    browser.post(reverse("admin:accounts_user_delete", args=[mo.pk]), {"post": "yes"})
    school.work()

    log = browser.get(reverse("admin:curation_deed_changelist"), {"q": "bad.org"})
    assert log.text.count('field-who">mo<') == 2
    assert Deed.objects.filter(actor=root, action="delete_accounts").exists()
    assert LogEntry.objects.filter(user=root).count() == 2


def test_parts_of_shared_trees_that_only_the_erased_person_used_go(school):
    ana, ben = school.ana, school.ben
    names = ("Her worries", "Filed by Ben", "Above Ben’s part")
    hers, filed, above = (add_activity(user=ana, name=name, parent=school.project) for name in names)
    school.post(ana, into=[add_activity(user=ana, name="Her details", parent=hers), filed])
    school.post(ben, into=[filed], audience="private")
    add_activity(user=ben, name="Ben’s part", parent=above)
    share_activity(user=ana, activity=add_activity(user=ana, name="Never used"), recipient=ben)

    erase(school, ana)

    left = set(Activity.objects.values_list("name", flat=True))
    assert left == {"Team", "Project", "Filed by Ben", "Above Ben’s part", "Ben’s part"}
