"""Hidden posts change no suggested tag, activity or person."""

import random
from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone

from crokodil.library.activities import add_activity
from crokodil.library.identities import hashed_id
from crokodil.library.posts import delete_post
from crokodil.recommendations.corpus import snapshots
from tests.school import rolled_back

WORDS = ["lava", "magma", "cell", "rome", "senate"]
# Whose post, its audience, and whether it is filed in the team's project. Ana is the viewer.
SEEN = [
    ("ana", "private", True),
    ("ben", "activity", True),
    ("cy", "friends", False),
    ("dee", "everyone", False),
]
HIDDEN = [
    ("ben", "private", True),
    ("ben", "friends", False),
    ("ben", "withdrawn", True),
    ("ben", "deleted", True),
    ("cy", "activity", False),
    ("dee", "friends", False),
    ("dee", "withdrawn", False),
]


def invent(rng, kinds, pages, words):
    """Each takes one of its owner's `pages`, since nobody has two posts of one."""
    return [
        {
            "kind": kind,
            "url": f"https://e.org/{pages[kind[0]].pop()}",
            "title": " ".join(rng.sample(words, 2)),
            "tags": ",".join(rng.sample([*words, "location:Rome"], 2)) + ",news" * (days == 1),
            "saved_at": timezone.now() - timedelta(days=days),
            "turn": rng.random(),
        }
        for kind, days in zip(kinds, rng.choices([1, 1, 1, 1, 10, 20], k=len(kinds)), strict=True)
    ]


def add(school, kind, turn, tags, **fields):
    """Return what hides the post, if it begins as a public one."""
    username, audience, is_filed = kind
    hide = {"deleted": delete_post, "withdrawn": partial(school.edit, audience="private")}.get(audience)
    post = school.post(
        getattr(school, username),
        tags={"ben": str.upper, "cy": str.title}.get(username, str)(tags),
        audience="everyone" if hide else audience,
        into=[school.project] * is_filed,
        **fields,
    )
    return [partial(hide, post)] if hide else []


def suggestions(school):
    api = school.api(school.ana)
    links = [
        f"?url=https://e.org/{page}&title={title}" for page, title in enumerate(["", "lava", "secret rome"])
    ]
    paths = {
        "tags": [f"tags/suggest/{link}" for link in links],
        "activities": [f"tags/suggest/activities/{link}" for link in links],
        "related": [f"tags/{hashed_id(0, (word, 'topic'))}/related/" for word in ("lava", "rome", "secret")],
        "people": ["people/similar-to/me/"],
        "rising": [f"groups/{school.team.pk}/rising/"],
    }
    return {
        name: [api.get(f"/api/v1/{path}").json().get("results") for path in paths[name]] for name in paths
    }


def world(school, posts):
    """Half of the posts come before a rebuild, and some are hidden only after it."""
    with rolled_back():
        posts = sorted(posts, key=lambda post: post["turn"])
        hiders = [hide for post in posts if post["turn"] < 0.5 for hide in add(school, **post)]
        snapshots.rebuild()
        hiders += [hide for post in posts if post["turn"] >= 0.5 for hide in add(school, **post)]
        for hide in hiders:
            hide()
        return suggestions(school)


def seen_and_hidden(seed):
    rng = random.Random(seed)
    pages = {name: rng.sample(range(8), 8) for name in ("ana", "ben", "cy", "dee")}
    return invent(rng, SEEN * 3, pages, WORDS), invent(rng, HIDDEN, pages, [*WORDS, "secret"])


@pytest.mark.parametrize("seed", range(4))
def test_hidden_posts_change_no_suggestion(school, seed):
    add_activity(user=school.ana, name="Rome and its senate")
    seen, hidden = seen_and_hidden(seed)

    assert world(school, seen + hidden) == world(school, seen)


def test_the_same_posts_change_every_kind_of_suggestion_if_they_are_seen(school):
    changed = set()
    for seed in range(2):
        seen, hidden = seen_and_hidden(seed)
        shown = [{**post, "kind": (post["kind"][0], "everyone", post["kind"][2])} for post in hidden]
        before, after = world(school, seen), world(school, seen + shown)
        changed |= {name for name in before if before[name] != after[name]}

    assert changed == set(before)
