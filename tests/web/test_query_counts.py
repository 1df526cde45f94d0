"""A longer list takes no more queries."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from crokodil.accounts.friends import befriend
from crokodil.accounts.memberships import join_group
from crokodil.exchange.formats import WRITERS
from crokodil.library import activities, groups, posts
from crokodil.library.models import Tag
from crokodil.recommendations.corpus import viewpoints
from crokodil.recommendations.exploring import explorations


def grow(school, numbers):
    """Add one of everything that Ana's pages list, for each number."""
    ana = school.ana
    for n in numbers:
        mate = school.user(f"mate{n}")
        join_group(user=mate, group=school.team)
        school.befriend(ana, mate)
        befriend(user=school.user(f"asker{n}"), other=ana)
        befriend(user=ana, other=school.user(f"asked{n}"))
        groups.create_group(user=ana, name=f"Group {n}")
        activities.share_activity(user=ana, activity=school.project, recipient=mate)
        part = activities.add_activity(user=ana, name=f"Lava part {n}", parent=school.project)
        activities.delete_activity(user=ana, activity=activities.add_activity(user=ana, name=f"Gone {n}"))
        posts.delete_post(school.post(ana))
        for owner in (ana, mate, school.ben):
            school.post(owner, f"Lava {owner} {n}", tags=f"lava, person:P{n}", into=[part, school.project])
            school.post(owner, url="https://e.org/common", tags=f"lava, t{n}", into=[part])
        for kind in "abc":
            school.publish(f"Lava {kind}{n}", tags="lava")


def queries_by_page(school):
    ana, browser, api = school.ana, school.browser(school.ana), school.api(school.ana)
    rated = school.explore(ana, activity=school.project)
    explorations.rate_items(rated, {item.pk: 4 for item in rated.items.all()[1:]})
    common = ana.posts.get(url="https://e.org/common")
    pages = [
        "/",
        "/library/",
        "/library/?scope=all&q=lava&tag=lava",
        "/library/deleted/",
        "/library/export.json",
    ]
    pages += ["/tags/", "/activities/", "/people/", "/explore/", "/posts/new/", f"/posts/{common.pk}/edit/"]
    pages += [f"/library/export.{format}?activity={school.project.pk}" for format in WRITERS]
    pages += [f"/activities/{school.project.pk}/{page}/" for page in ("share", "move", "file")]
    things = [
        common,
        Tag.objects.get(key="lava"),
        school.project,
        school.team,
        school.ben,
        rated,
        rated.exploration,
    ]
    requests = [(browser, url) for url in pages + [thing.get_absolute_url() for thing in things]]
    requests += [(api, f"/api/v1/{path}/") for path in ("posts", "recommendations", f"rounds/{rated.pk}")]

    counts = []
    for client, url in requests:
        viewpoints._corrector.cache_clear()
        viewpoints._part.cache_clear()
        with CaptureQueriesContext(connection) as queries:
            response = client.get(url)
            size = len(response.getvalue())
        assert response.status_code == 200
        counts.append((url, len(queries), size))
    return counts


def test_query_counts_do_not_grow_with_lists(school, in_one_part):
    school.browser(school.ana).get("/")  # The first request makes the site's settings row.
    grow(school, range(2))
    short = queries_by_page(school)

    grow(school, range(2, 8))
    long = queries_by_page(school)

    for (url, few, small), (_, many, large) in zip(short, long, strict=True):
        assert large > small, url
        # A look-up for reasons is skipped when none needs it. A query a row would add four or more.
        assert many <= few + 1, url
