"""What you get depends only on what you may see."""

import re
from functools import partial

import pytest
from django.urls import reverse
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from crokodil.accounts.models import User
from crokodil.library.activities import add_activity
from crokodil.library.models import Filing, Post, Resource, Tag
from crokodil.library.posts import delete_post
from crokodil.recommendations import lists
from crokodil.recommendations.corpus import snapshots
from crokodil.usage import relations
from crokodil.usage.models import Event
from recommender.methods import SCORERS
from tests.school import rolled_back

WORDS = ["lava", "magma", "cell", "rome", "senate"]
PAGES = 7
contents = st.fixed_dictionaries(
    {
        "url": st.builds("{}://e.org/{}".format, st.sampled_from(["http", "https"]), st.integers(1, PAGES)),
        "title": st.lists(st.sampled_from(WORDS), max_size=3).map(" ".join),
        "note": st.sampled_from(["", *WORDS]),
        "text": st.sampled_from(["", *WORDS]),
        "tags": st.lists(st.sampled_from([*WORDS, "location:Rome"]), max_size=3).map(",".join),
    }
)
# Whose post, its audience, and where it is filed. Ana is the viewer.
SEEN = [
    ("ana", "private", ""),
    ("ben", "activity", "project"),
    ("cy", "friends", ""),
    ("dee", "everyone", ""),
]
HIDDEN = [
    ("ben", "private", "project"),
    ("ben", "activity", "own"),
    ("ben", "friends", ""),
    ("cy", "private", ""),
    ("cy", "activity", "own"),
    ("dee", "friends", "own"),
    ("dee", "deleted", ""),
    ("dee", "withdrawn", ""),
    ("cy", "withdrawn", ""),
]
# Enough for every method to find something, on pages of their own.
FOUND_BY_ALL = [
    (SEEN[who], {"url": f"https://e.org/{PAGES + page}", "title": tags, "tags": tags}, page % 2 == 0)
    for who, page, tags in [
        (0, 1, "lava"),
        (1, 1, "lava,magma"),
        (1, 2, "lava,magma"),
        (2, 1, "lava,magma"),
        (2, 3, "magma"),
        (3, 1, "lava"),
        (3, 3, "lava,magma"),
    ]
]
# One of every kind, with the words of those above. Some are of the same pages, and some of others.
HIDDEN_IN_EVERY_WAY = [
    (kind, {"url": f"https://e.org/{page}", "title": "lava rome", "tags": "lava,magma,rome"}, page % 2 == 0)
    for kind, page in zip(HIDDEN, [PAGES + 3, 1, 2, PAGES + 2, 1, PAGES + 2, 2, 1, 3], strict=True)
]


def posts(kinds):
    return st.lists(st.tuples(st.sampled_from(kinds), contents, st.booleans()), min_size=3, max_size=8)


def add(school, username, audience, place, content):
    """Return what hides the post, if it begins as a public one."""
    owner = getattr(school, username)
    spell = {"ben": str.upper, "cy": str.title}.get(username, str)  # Each keeps their own spelling of a tag.
    content = {**content, "tags": spell(content["tags"])}
    into = {
        "project": lambda: [school.project],
        "own": lambda: [add_activity(user=owner, name="Own")],
        "": list,
    }
    hide = {"deleted": delete_post, "withdrawn": partial(school.edit, audience="private")}.get(audience)
    post = school.post(owner, audience="everyone" if hide else audience, into=into[place](), **content)
    return [partial(hide, post)] if hide else []


def resource_of(content):
    return content["url"].partition("://")[2]


def without_ids(text):
    """Rows get other ids when there are more rows, and each page has new tokens and times."""
    return re.sub(r'(?<=[/"-])\d+(?=[/"])|(?<=")[0-9a-zA-Z]{16,}(?=")|datetime="[^"]*"', "", text)


def read_by_a_crowd(school):
    """Five strangers open the same pages, so that usage relates them.

    Relations are the one aggregate: they count saves that Ana does not see, unless those are private.
    """
    counted = set(Post.objects.live().exclude(audience="private")) - set(Post.objects.visible_to(school.ana))
    Event.objects.filter(post__in=counted).delete()
    keys = [resource_of(content) for _, content, _ in FOUND_BY_ALL]
    pages = list(Resource.objects.filter(key__in=keys).order_by("key"))
    for number in range(5):
        reader = User.objects.named(f"reader{number}").first() or school.user(f"reader{number}")
        if not reader.events.exists():
            Event.objects.bulk_create(Event(user=reader, action="open", resource=page) for page in pages)
    relations.refresh()


def told(cards):
    return [
        (c.face.post.url, str(c.face.post), c.face.summary, c.face.savers, c.score, c.reasons, c.shares)
        for c in cards
    ]


def by_every_method(school):
    read_by_a_crowd(school)
    subjects = {"profile": {}, "activity": {"activity": school.project}, "tag": {"tag": "lava"}}
    return {
        (method, name): told(lists.on_request(school.ana, method=method, **subject))
        for method in SCORERS
        for name, subject in subjects.items()
    }


def everything_seen(school):
    ana, browser = school.ana, school.browser(school.ana)
    seen = {"for you": told(lists.for_you(ana)), "activity": told(lists.for_activity(ana, school.project))}
    pages = [
        "/",
        "/tags/",
        "/tags/complete/?q=l",
        "/library/?scope=all",
        "/library/?scope=all&q=lava",
        "/activities/",
    ]
    pages += [
        thing.get_absolute_url() for thing in (school.project, school.team, school.ben, school.cy, school.dee)
    ]
    named = {url: url for url in pages}
    for name, rows in {
        "resource": Resource.objects.filter(key="e.org/1"),
        "tag": Tag.objects.filter(key="lava"),
    }.items():
        named[name] = reverse(name, args=[rows.values_list("pk", flat=True).first() or 0])
    for name, url in named.items():
        page = browser.get(url)
        seen[name] = page.status_code, without_ids(page.text)

    for origin in ({}, {"topic": "lava"}, {"activity": school.project}):
        first = school.explore(ana, **origin)
        seen[f"round {origin}"] = told(school.cards(first).values())
        second = school.rate(first, dict(zip(school.cards(first), [5, 1], strict=False)))
        seen[f"next round {origin}"] = second and told(school.cards(second).values())
    return seen


@settings(max_examples=2, phases=[Phase.explicit, Phase.generate])  # Shrinking a failure would take minutes.
@example(seen=FOUND_BY_ALL, hidden=HIDDEN_IN_EVERY_WAY)
@given(seen=posts(SEEN), hidden=posts(HIDDEN))
def test_hidden_posts_change_no_list_score_reason_or_count(school, seen, hidden):
    compare(school, seen, hidden, everything_seen)


def concepts_seen(school):
    browser = school.browser(school.ana)
    pages = ["/concept/Lava", f"/activities/{school.project.pk}/topics/", "/library/?scope=all&q=molten+rock"]
    return everything_seen(school) | {url: without_ids(browser.get(url).text) for url in pages}


@pytest.mark.usefixtures("with_pack", "with_model")
def test_hidden_posts_change_no_concept_meaning_or_discovery(school):
    compare(school, FOUND_BY_ALL, HIDDEN_IN_EVERY_WAY, concepts_seen)


@pytest.mark.usefixtures("with_pack", "with_model")
def test_hidden_posts_and_filings_change_no_method(school):
    compare(school, FOUND_BY_ALL, HIDDEN_IN_EVERY_WAY, by_every_method)


@pytest.mark.long
@pytest.mark.parametrize(
    ("look", "worlds"), [(everything_seen, 20), (concepts_seen, 3), (by_every_method, 5)]
)
def test_the_same_holds_in_many_random_worlds(school, request, look, worlds):
    base = []
    if look is not everything_seen:
        base = FOUND_BY_ALL
        for fixture in ("with_pack", "with_model"):
            request.getfixturevalue(fixture)

    @settings(max_examples=worlds, phases=[Phase.generate])
    @given(seen=posts(SEEN), hidden=posts(HIDDEN))
    def holds(seen, hidden):
        compare(school, [*base, *seen], hidden, look)

    holds()


@pytest.mark.usefixtures("with_pack", "with_model")
def test_the_comparison_covers_every_method_and_notices_a_filing_that_is_not_hidden(school):
    for kind, content, _early in FOUND_BY_ALL:
        add(school, *kind, content)
    school.work()
    before = by_every_method(school)

    Filing.objects.create(post=school.dee.posts.last(), activity=school.project, owner=school.dee.pk)

    after = by_every_method(school)
    assert {method for (method, _subject), cards in before.items() if cards} == set(SCORERS)
    changed = {method for method in SCORERS if after[method, "tag"] != before[method, "tag"]}
    assert changed == {"gfolkrank", "ascore", "grank", "ainheritscore"}


def file_out_of_sight(school):
    """Each of the others files all their posts in a tree that Ana does not share."""
    for owner in (school.ben, school.cy, school.dee):
        secret = add_activity(user=owner, name="Part", parent=add_activity(user=owner, name="Secret"))
        Filing.objects.bulk_create(
            Filing(post=post, activity=secret, owner=owner.pk) for post in owner.posts.live()
        )


def compare(school, seen, hidden, look):
    """The hidden posts come among the others, before and after a rebuild; some are hidden only after it."""
    taken = {(kind[0], resource_of(content)) for kind, content, _ in seen}
    hidden = [post for post in hidden if (post[0][0], resource_of(post[1])) not in taken]
    hidden = list(
        {(kind[0], resource_of(content)): (kind, content, early) for kind, content, early in hidden}.values()
    )

    def world(extra):
        with rolled_back():
            hiders = []
            for early in (True, False):
                for kind, content, when in [*extra[::2], *seen, *extra[1::2]]:
                    if when is early:
                        hiders += add(school, *kind, content)
                school.work()
                if early:
                    snapshots.rebuild()
            for hide in hiders:
                hide()
            if extra:
                file_out_of_sight(school)
            return Post.objects.count(), look(school)

    (few, plain), (many, among_hidden) = world([]), world(hidden)

    assert many == few + len(hidden)
    assert among_hidden == plain


def test_the_comparison_notices_a_post_that_is_not_hidden(school):
    school.post(school.ana, "lava", tags="lava")
    school.publish("lava magma", tags="lava")
    with rolled_back():
        before = everything_seen(school)

    school.post(school.ben, "magma", tags="lava", into=[school.project])

    after = everything_seen(school)
    assert all(after[part] != before[part] for part in ("for you", "tag", "/tags/", "/", "round {}"))
