import gzip
import json
import random

import pytest
from django.core.management import call_command

from crokodil.accounts.models import User
from crokodil.recommendations import lists
from tests.school import rolled_back


@pytest.fixture
def sections(school, data):
    file = data / "openstax" / "sections.jsonl.gz"
    call_command("import_library", file, user="dee", audience="everyone")
    call_command("catch_up")
    with gzip.open(file, "rt") as lines:
        return {section["url"]: section for section in map(json.loads, lines)}


@pytest.mark.long
def test_openstax_gives_a_new_learner_their_subject_and_then_follows_their_ratings(school, sections):
    books = {section["course"]: [] for section in sections.values()}
    for section in sections.values():
        books[section["course"]].append(section)
    choose = random.Random(0)

    def of(cards, field):
        return [sections[card.face.post.url][field] for card in cards]

    for book in books.values():
        with rolled_back():
            for section in choose.sample(book, 2):
                school.post(school.cy, url=section["url"])
            cards = lists.for_you(school.cy)
            assert len(cards) == 10
            assert of(cards, "subject").count(book[0]["subject"]) >= 7, book[0]["course"]

    for book in ("Astronomy 2e", "Principles of Economics 3e"):
        school.post(school.cy, url=books[book][30]["url"])
    for liked in ("Astronomy 2e", "Principles of Economics 3e"):
        with rolled_back():
            first = school.explore(school.cy)
            cards = school.cards(first)
            courses = dict(zip(cards, of(cards.values(), "course"), strict=True))
            assert 0 < list(courses.values()).count(liked) < 9
            second = school.rate(
                first, {title: 5 if course == liked else 1 for title, course in courses.items()}
            )
            assert of(school.cards(second).values(), "course").count(liked) >= 9


@pytest.mark.long
def test_lastfm_loads_and_its_users_get_lists(db, data):
    call_command("load_dataset", data / "lastfm")
    call_command("catch_up")

    users = list(User.objects.people().order_by("pk"))
    assert len(users) == 1892
    for user in users[::60]:
        cards = lists.for_you(user)
        assert len(cards) == 10
        assert not user.posts.filter(resource__in=[card.resource for card in cards])
        assert not any("withdrawn" in reason for card in cards for reason in card.reasons)
