import pytest
from django.urls import reverse
from django.utils import timezone

from crokodil.curation import reports
from crokodil.curation.models import Deed, Report
from crokodil.library.models import Post
from crokodil.library.posts import delete_post
from crokodil.usage.actions import amend_post
from tests.school import notices


@pytest.fixture
def report(school):
    def report(by, post, **data):
        url = reverse("post_report", args=[post.pk])
        return school.browser(by).post(url, {"reason": "spam", "next": "/library/"} | data)

    return report


def ids():
    return list(Report.objects.values_list("pk", flat=True))


def test_only_those_who_see_a_post_report_it_and_only_once(school, report):
    post = school.post(school.ana, into=[school.project])

    assert [report(by, post).status_code for by in (school.dee, school.ana)] == [404, 404]
    assert report(school.ben, post, reason="whim").context["form"].errors
    assert [report(school.ben, post, details=text).url for text in ("first", "second")] == ["/library/"] * 2

    assert Report.objects.get().details == "first"


def test_reports_are_limited_and_what_was_typed_is_kept(school, report, monkeypatch):
    monkeypatch.setattr(reports, "PER_HOUR", 1)
    report(school.ana, first := school.publish())

    refused = report(school.ana, school.publish(), details="My words")
    report(school.ben, first)

    assert "in an hour" in refused.text
    assert "My words" in refused.text
    assert Report.objects.count() == 2


def test_an_admin_reads_the_post_as_text_but_never_the_reporter(school, desk, report):
    post = school.publish("<b>Buy</b>", note="<i>now</i>", tags="<u>x")
    report(school.user("zelda"), post, details="<script>")

    for page in (desk.get("report"), desk.get("report", "change", *ids())):
        assert "&lt;b&gt;Buy" in page.text
        assert not any(
            text in page.text.lower() for text in ("zelda", "<b>buy", "<i>now", "<u>x", "<q><script")
        )
    assert desk.get("report", reporter__id__exact=1).status_code == 400


def make_private(post):
    amend_post(post, title="Diary", note="", tags=[], url="https://e.org/diary", audience="private")


def purge(post):
    delete_post(post)
    post.delete()


@pytest.mark.parametrize("hide", [make_private, purge])
def test_a_report_keeps_the_post_as_it_was_and_shows_nothing_that_became_private(school, desk, report, hide):
    post = school.publish("Rude", note="Mean", tags="nasty", text="Cruel", url="https://bad.org/a")
    report(school.ana, post)

    hide(post)

    page = desk.get("report").text
    assert all(word in page for word in ("Rude", "Mean", "nasty", "Cruel", "bad.org/a", "private or deleted"))
    assert "diary" not in page.lower()
    assert [len(desk.rows("report", q=word)) for word in ("rude", "diary")] == [1, 0]
    desk.act("report", "block_domain", ids())
    assert (desk.rows("blocking")[0].domain, Report.objects.get().state) == ("bad.org", "blocked")


def test_a_changed_post_is_reported_again_and_each_version_gets_its_own_look(school, desk, report):
    post = school.publish("Harmless")
    report(school.ana, post)
    amend_post(post, title="Rude")
    assert "changed since" in desk.get("report").text

    for _twice in range(2):
        report(school.ana, post)
    desk.act("report", "dismiss", [min(ids())])

    assert [row.title for row in desk.rows("report")] == ["Rude"]


def test_a_post_that_was_deleted_after_its_report_is_withheld_when_it_is_saved_again(school, desk, report):
    report(school.ana, post := school.publish(url="https://e.org/a"))
    purge(post)

    desk.act("report", "withhold", ids())

    assert school.publish(url="https://e.org/a").restriction == "withheld"
    assert not desk.rows("report")


def test_only_settled_reports_of_posts_that_are_gone_expire(school, desk, report):
    posts = [school.publish(title) for title in ("Settled and gone", "Open and gone", "Settled")]
    for post in posts:
        report(school.ana, post)
    reports.dismiss(actor=desk.user, reports=Report.objects.filter(title__startswith="Settled"))
    purge(posts[0]), purge(posts[1])
    Report.objects.update(at=timezone.now() - reports.KEPT_FOR)

    reports.remove_expired()

    assert sorted(Report.objects.values_list("title", flat=True)) == ["Open and gone", "Settled"]


def test_dismissing_settles_all_reports_of_a_post(school, desk, report):
    post = school.publish()
    for by in (school.ana, school.ben):
        report(by, post)

    desk.act("report", "dismiss", ids()[:1])

    assert (len(desk.rows("report")), len(desk.rows("report", state="dismissed"))) == (0, 2)
    assert post in Post.objects.visible_to(school.ana)


def test_a_withheld_post_stays_so_whatever_its_owner_does_until_it_is_released(school, desk, report):
    post = school.publish(url="https://e.org/a")
    other = school.post(school.cy, url="https://e.org/a", audience="everyone")
    report(school.ana, post)

    assert desk.act("report", "withhold", ids()) == ["Withheld posts: 1. Posts affected: 1."]
    amend_post(post, url="https://e.org/a?again=1", audience="everyone")
    again = school.publish(url="https://e.org/a")
    assert list(Post.objects.visible_to(school.ana)) == [other]
    assert (post.restriction, again.restriction) == ("withheld", "withheld")
    delete_post(post)
    post.delete()

    desk.act("withheldpost", "release", [row.pk for row in desk.rows("withheldpost")])
    assert set(Post.objects.visible_to(school.ana)) == {other, again}


@pytest.mark.parametrize(("action", "left"), [("block_link", 1), ("block_domain", 0)])
def test_a_reported_link_or_domain_is_blocked(school, desk, report, action, left):
    report(school.ana, school.publish(url="https://www.bad.org/a"))
    school.publish(url="https://bad.org/b")

    desk.act("report", action, ids())

    assert (Post.objects.public().count(), Report.objects.get().state) == (left, "blocked")


def test_a_report_that_arrives_before_confirming_all_is_not_swept_along(school, desk, report):
    report(school.ana, school.publish())
    question = desk.ask("report", "withhold", ids(), select_across=1)
    report(school.ana, school.publish())

    again = desk.agree(question)

    assert "changed meanwhile" in notices(again)[0]
    assert Post.objects.public().count() == 2
    desk.agree(again)
    assert not Post.objects.public().exists()


def test_accounts_can_go_and_the_log_keeps_nothing_of_a_learner(school, desk, report):
    report(school.ana, school.publish("Dee's title", note="Dee's note", url="https://e.org/dee"))
    desk.act("report", "withhold", ids())

    for user in (school.dee, desk.user):
        user.delete()

    assert not Report.objects.exists()
    assert list(Deed.objects.values_list("actor", "action", "count", "resources", "tags", "domains")) == [
        (None, "withhold", 1, [], [], [])
    ]
