"""Switching methods off, counting how they fare, and relearning their weights."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from crokodil.recommendations import lists, relearning
from crokodil.recommendations.exploring import outcomes
from crokodil.recommendations.models import Trial
from crokodil.recommendations.recipe import SWITCHABLE, current_recipe, use_methods
from crokodil.recommendations.tasks import relearn_weights
from recommender import learning, methods
from recommender.methods import BLENDED
from tests.school import notices

PAGE = reverse("admin:recommendations_tuning_changelist")
WINNER = learning.Trial({"ease": 2.0}, users=300, shipped=0.1, learned=0.2, standard_error=0.01)
LOSER = learning.Trial({"ease": 3.0}, users=300, shipped=0.1, learned=0.11, standard_error=0.01)


@pytest.fixture
def root(school):
    school.post(school.ana, "Lava", tags="volcano")
    school.publish("Lava lakes", tags="volcano")
    school.publish("Lava flows")
    return school.browser(school.user("root", admin=True))


def test_a_method_that_is_off_gives_no_score_share_or_reason(school, root):
    before = lists.for_you(school.ana)

    root.post(PAGE, {"on": [name for name in BLENDED if name != "content"]})

    after = lists.for_you(school.ana)
    assert all("content" in card.shares for card in before)
    assert after[0].shares
    assert not any("content" in card.shares or "word" in " ".join(card.reasons) for card in after)
    assert school.api(school.ana).get("/api/v1/recommendations/?method=content").status_code == 400
    root.post(PAGE, {"on": BLENDED})
    assert lists.for_you(school.ana) == before


def test_not_all_methods_can_be_off(root):
    assert notices(root.post(PAGE, {"on": "magic"}, follow=True)) == [
        "Leave at least one method switched on that works for topics and activities."
    ]
    assert not current_recipe().switched_off


@pytest.mark.parametrize("name", methods.FOR_A_SUBJECT)
def test_a_list_can_come_from_any_one_method(school, name):
    shared = school.post(school.ana, "Basalt", tags="basalt")
    school.publish("Basalt", url=shared.url), school.publish("Basalt columns", tags="basalt")

    use_methods([name])

    assert lists.for_you(school.ana)[0].shares == {name: 1}
    with pytest.raises(ValidationError, match="topics"):
        use_methods(["friends", "trend"])


def test_staff_need_a_permission_to_look_and_another_to_switch(school):
    school.ana.is_staff = True
    school.ana.save()
    browser = school.browser(school.ana)

    assert browser.get(PAGE).status_code == 403
    school.ana.user_permissions.add(Permission.objects.get(codename="view_tuning"))
    assert browser.get(PAGE).status_code == 200
    assert browser.post(PAGE, {"on": "ease"}).status_code == 403


@pytest.mark.usefixtures("root")
def test_a_list_reads_the_recipe_once(school):
    with CaptureQueriesContext(connection) as queries:
        assert len(lists.on_request(school.ana, tag="lakes")) == 1

    assert sum("recommendations_tuning" in query["sql"] for query in queries) == 1


def test_an_item_counts_for_each_method_by_its_share(school, root):
    lakes, flows = (school.dee.posts.get(title=title) for title in ("Lava lakes", "Lava flows"))
    current = school.explore(school.ana)
    school.rate(current, {"Lava lakes": 3, "Lava flows": 2}, more=False)
    school.post(school.ana, url=flows.url)
    school.post(school.ana, url=lakes.url, saved_at=current.created_at - timedelta(days=1))
    school.post(school.ben, url=lakes.url)
    school.explore(school.cy)
    current.items.filter(resource=lakes.resource).update(shares={"content": 0.75, "tags": 0.25})
    current.items.filter(resource=flows.resource).update(shares={"content": 0.5, "ease": 0.5})

    assert {name: tally for name, tally in outcomes.tallies().items() if tally.shown} == {
        "content": (1.25, 0.75, 0.5),
        "tags": (0.25, 0.25, 0),
        "ease": (0.5, 0, 0.5),
        outcomes.NO_METHOD: (2, 0, 0),
    }
    assert "0.8 (60%)" in root.get(PAGE).text


@pytest.fixture
def trials(school, monkeypatch):
    """A crowd of two with twenty public posts. Append the results of trials; their data is kept in `seen`."""

    class Results(list):
        seen = None

    def relearn(data):
        results.seen = data
        if isinstance(result := results.pop(0), Exception):
            raise result
        return result

    results = Results()
    monkeypatch.setattr(methods, "CROWD", 2)
    monkeypatch.setattr(learning, "relearn", relearn)
    for owner in [school.ana, school.cy] * 10:
        school.post(owner, audience="everyone")
    return results


def a_day_passes():
    Trial.objects.update(started_at=F("started_at") - timedelta(days=1))


def test_a_site_without_a_crowd_is_not_tried(school, trials, monkeypatch):
    monkeypatch.setattr(methods, "CROWD", 3)
    school.post(school.ben, audience="friends")

    relearn_weights()

    assert not Trial.objects.exists()


def test_only_public_posts_are_learned_from(school, trials):
    school.post(school.ana, into=[school.project])
    trials.append(WINNER)

    call_command("catch_up")

    assert len(trials.seen.posts) == 20
    assert not trials.seen.friends


@pytest.mark.parametrize(("second", "outcome"), [(LOSER, "lost"), (None, "too_small")])
def test_weights_are_used_only_while_they_win(school, trials, second, outcome):
    trials += [WINNER, second]
    use_methods(SWITCHABLE[1:])

    relearn_weights()
    assert current_recipe() == methods.Recipe(WINNER.weights, BLENDED[:1])
    assert "0.2000 learned" in school.browser(school.user("root", admin=True)).get(PAGE).text
    school.publish(), school.publish()
    a_day_passes()
    relearn_weights()

    assert current_recipe().learned is None
    assert list(Trial.objects.order_by("number").values_list("outcome", flat=True)) == ["won", outcome]


@pytest.mark.parametrize(
    ("more", "waited", "count"), [(2, False, 1), (1, True, 1), (2, True, 2), (-2, True, 2)]
)
def test_another_trial_needs_a_day_and_a_tenth_more_or_fewer_posts(school, trials, more, waited, count):
    trials += [LOSER, LOSER]
    relearn_weights()
    for _ in range(more):
        school.publish()
    for post in school.ana.posts.all()[: max(0, -more)]:
        school.edit(post, audience="private")
    if waited:
        a_day_passes()

    relearn_weights()

    assert Trial.objects.count() == count


def test_a_crash_is_not_repeated(trials):
    trials.append(MemoryError())
    with pytest.raises(MemoryError):
        relearn_weights()

    relearn_weights()

    assert Trial.objects.get().outcome == "unfinished"


def test_of_two_workers_that_find_it_due_only_one_runs(trials, monkeypatch):
    trials += [WINNER, LOSER]
    relearn_weights()
    monkeypatch.setattr(relearning, "last_trial", lambda: None)  # What the second read just before.

    relearn_weights()

    assert trials == [LOSER]


def test_a_real_trial_is_stored(school, monkeypatch):
    for module, name in [(methods, "CROWD"), (learning, "CROWD"), (learning, "LEAST_USERS")]:
        monkeypatch.setattr(module, name, 4)
    for number in range(6):
        user = school.user(f"user{number}")
        for page in range(10):
            school.post(user, "Lava", url=f"https://e.org/{(3 * number + page) % 18}", audience="everyone")

    relearn_weights()

    trial = Trial.objects.get()
    assert (trial.posts, trial.users, set(trial.weights)) == (60, 6, set(BLENDED))


def test_learned_weights_do_not_outlive_the_posts_behind_them(school, trials, monkeypatch):
    trials += [WINNER, WINNER]
    relearn_weights()
    Trial.objects.update(started_at=timezone.now() - timedelta(days=7))
    relearn_weights()
    assert (Trial.objects.count(), current_recipe().learned) == (2, WINNER.weights)

    monkeypatch.setattr(methods, "CROWD", 1000)
    Trial.objects.update(started_at=timezone.now() - timedelta(days=7))
    relearn_weights()

    assert current_recipe().learned is None
