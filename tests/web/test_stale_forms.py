"""A form that has been open for a while overwrites nothing that was changed in the meantime."""

from datetime import timedelta

import pytest
from django.utils import timezone

from crokodil.accounts.friends import befriend, unfriend
from crokodil.accounts.models import Friendship, User
from crokodil.library.activities import add_activity, delete_activity
from crokodil.library.models import Post
from crokodil.library.posts import changing
from crokodil.library.tags import format_tags, tags_of
from crokodil.recommendations.recipe import current_recipe
from crokodil.teaching.models import Goal
from tests.races import race
from tests.school import notices
from tests.tabs import Tab


@pytest.fixture
def post(school):
    return school.post(school.ana, "Lava", note="Hot\nrock", tags="rock, draft", audience="everyone")


@pytest.fixture
def open_post(school, post):
    return lambda: Tab(school.browser(school.ana), f"/posts/{post.pk}/edit/", "note")


def stored(post):
    post.refresh_from_db()
    return post.title, post.note, format_tags(tags_of(post)), post.audience


def test_a_stale_form_stores_only_what_its_user_changed(post, open_post):
    stale = open_post()
    open_post().send(note="I am scared of it", audience="private")

    stale.send(title="Magma")

    assert stored(post) == ("Magma", "I am scared of it", "rock, draft", "private")


def test_tags_and_activities_from_two_tabs_are_joined(school, post, open_post):
    old, first, second = (add_activity(user=school.ana, name=name) for name in "ABC")
    open_post().send(activities=[old.pk])
    stale = open_post()
    open_post().send(tags="rock, person:Pliny", activities=[first.pk])

    stale.send(tags="Rock, draft, ash", activities=[old.pk, second.pk])

    assert stored(post)[2] == "Rock, ash, person:Pliny"
    assert {filing.activity for filing in post.filings.all()} == {first, second}


def test_an_activity_that_was_deleted_meanwhile_does_not_stop_an_edit(school, post, open_post):
    open_post().send(activities=[school.project.pk])
    stale = open_post()
    delete_activity(user=school.ana, activity=school.project)

    stale.send(title="Magma")

    assert stored(post)[0] == "Magma"


def test_two_notes_are_both_shown_and_saving_again_decides(post, open_post):
    stale = open_post()
    open_post().send(note="From the <b>phone</b>", title="Magma")

    stale.send(note="From the laptop", tags="ash")

    assert "From the <b>phone</b>" in stale.text
    assert "Saving again keeps only what is in the form" in stale.text
    assert (stale.fields["note"], stale.fields["title"]) == ("From the laptop", "Magma")
    assert stored(post) == ("Magma", "From the <b>phone</b>", "rock, draft", "everyone")
    stale.send(note="From both")
    assert stored(post) == ("Magma", "From both", "ash", "everyone")


def test_a_form_that_is_sent_twice_does_not_conflict_with_itself(post, open_post):
    first, second = open_post(), open_post()

    pages = [tab.send(note="One\nand  two ", title=" Hot   rock", tags="a,b") for tab in (first, second)]

    assert [notices(page) for page in pages] == [["Saved “Hot rock”."]] * 2


@pytest.mark.parametrize(
    ("meanwhile", "late"),
    [({"audience": "everyone"}, {"note": "A secret"}), ({"note": "A secret"}, {"audience": "everyone"})],
)
def test_words_written_for_oneself_are_not_shared_unseen_from_another_tab(post, open_post, meanwhile, late):
    open_post().send(audience="private")
    stale = open_post()
    open_post().send(**meanwhile)

    stale.send(**late)

    assert not Post.objects.public().filter(note="A secret")
    assert (stale.fields["note"], stale.fields["audience"]) == ("A secret", "private")
    stale.send(audience="everyone")
    assert Post.objects.public().filter(note="A secret")


@pytest.mark.parametrize(("typed", "title"), [({}, "The page's"), ({"title": "Mine"}, "Mine")])
def test_a_title_that_was_fetched_meanwhile_gives_way_only_to_a_typed_one(school, typed, title):
    post = school.post(school.ana)
    stale = Tab(school.browser(school.ana), f"/posts/{post.pk}/edit/", "note")
    with changing(post, by_owner=False) as change:
        change.post.title, change.post.title_found = "The page's", True

    stale.send(note="Good", **typed)

    assert stored(post)[:2] == (title, "Good")


@pytest.mark.parametrize("junk", ["", "[", "[1]", '{"note": [1], "tags": 3, "activities": "x"}', "[" * 5000])
def test_a_damaged_record_of_the_opened_form_is_no_server_error(post, open_post, junk):
    assert open_post().send(note="New", opened_with=junk).status_code == 200


def _activity_tabs(school):
    url = f"/activities/{school.project.pk}/edit/"
    return [Tab(school.browser(user), url, "description") for user in (school.ana, school.ben)]


def test_a_rename_keeps_a_teammates_description(school):
    ana, ben = _activity_tabs(school)
    ben.send(description="Why do they erupt?")

    ana.send(name="Volcanoes")

    school.project.refresh_from_db()
    assert (school.project.name, school.project.description) == ("Volcanoes", "Why do they erupt?")


@pytest.mark.django_db(transaction=True)
def test_of_two_descriptions_saved_at_once_one_is_stored_and_the_other_shown_beside_it(school):
    ana, ben = _activity_tabs(school)

    race(lambda: ana.send(description="By Ana"), lambda: ben.send(description="By Ben"))

    school.project.refresh_from_db()
    late = ben if school.project.description == "By Ana" else ana
    assert "By Ana" in late.text
    assert "By Ben" in late.text


def test_a_due_date_keeps_the_goal_that_a_colleague_wrote(school):
    group = school.klass(school.ana)
    url, day = f"/classes/{group.pk}/goals/{group.root.pk}/", timezone.localdate() + timedelta(days=3)
    stale, fresh = (Tab(school.browser(school.tess), url, "statement") for _ in range(2))
    fresh.send(statement="Explain it")

    stale.send(due_on=day.isoformat())

    assert Goal.objects.values_list("statement", "due_on").get() == ("Explain it", day)


def test_settings_from_two_tabs_are_both_kept(school):
    stale, fresh = (Tab(school.browser(school.ana), "/settings/", "time_zone") for _ in range(2))
    fresh.send(name="Ana B.")

    stale.send(time_zone="Europe/Berlin")

    school.ana.refresh_from_db()
    assert (school.ana.name, school.ana.time_zone) == ("Ana B.", "Europe/Berlin")


def test_a_stale_rename_of_a_group_names_both_names(school):
    stale, fresh = (Tab(school.browser(school.ana), school.team.get_absolute_url(), "Rename") for _ in "12")
    fresh.send(name="Etna")

    stale.send(name="Fuji")

    school.team.refresh_from_db()
    assert (school.team.name, "“Etna”" in stale.text, stale.fields["name"]) == ("Etna", True, "Fuji")
    stale.send()
    school.team.refresh_from_db()
    assert school.team.name == "Fuji"


def test_a_stale_admin_form_does_not_open_an_account_again(school):
    admin, url = (
        school.browser(school.user("root", admin=True)),
        f"/admin/accounts/user/{school.dee.pk}/change/",
    )
    stale, fresh = (Tab(admin, url, "is_active") for _ in range(2))
    fresh.send(is_active=None)

    stale.send(name="Dee D.")

    school.dee.refresh_from_db()
    assert (school.dee.name, school.dee.is_active) == ("Dee D.", False)


def test_a_stale_catalogue_form_keeps_another_admins_note(school):
    admin, entry = school.browser(school.user("root", admin=True)), school.post(User.objects.catalogue())
    Post.objects.update(audience="everyone")
    url = f"/admin/curation/catalogueentry/{entry.pk}/change/"
    stale, fresh = (Tab(admin, url, "note") for _ in range(2))
    fresh.send(note="For year 9")

    stale.send(title="Lava")

    assert stored(entry)[:2] == ("Lava", "For year 9")


def test_methods_switched_off_in_two_tabs_both_stay_off(school):
    admin = school.browser(school.user("root", admin=True))
    tabs = {name: Tab(admin, "/admin/recommendations/tuning/", "on") for name in ("ease", "trend")}

    for name, tab in tabs.items():
        was_on = tab.fields["on"]
        tab.send(on=[each for each in was_on if each != name], was_on=was_on)

    assert current_recipe().switched_off == ["ease", "trend"]


@pytest.mark.parametrize(("who", "button"), [("dee", "Decline"), ("ben", "Withdraw")])
def test_a_stale_answer_to_a_request_does_not_end_the_friendship(school, who, button):
    befriend(user=school.ben, other=school.dee)
    stale = Tab(school.browser(getattr(school, who)), "/people/", button)
    befriend(user=school.dee, other=school.ben)

    page = stale.send()

    assert list(school.dee.friends()) == [school.ben]
    assert "are friends" in notices(page)[0]


@pytest.mark.parametrize(("who", "button"), [("dee", "Decline"), ("ben", "Withdraw")])
def test_an_open_request_is_declined_or_withdrawn(school, who, button):
    befriend(user=school.ben, other=school.dee)

    Tab(school.browser(getattr(school, who)), "/people/", button).send()

    assert not Friendship.objects.of(school.dee)


def test_accepting_a_withdrawn_request_sends_none_in_return(school):
    befriend(user=school.ben, other=school.dee)
    stale = Tab(school.browser(school.dee), "/people/", "Accept")
    unfriend(user=school.ben, other=school.dee)

    page = stale.send()

    assert not Friendship.objects.of(school.dee)
    assert notices(page) == ["That request has been withdrawn."]
