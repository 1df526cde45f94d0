import pytest

from crokodil.core.jobs import run_unfinished
from crokodil.curation import duplicates, retagging
from crokodil.curation.models import Deed, Retagging
from crokodil.library.models import PublicChange, Tag
from crokodil.library.tags import format_tags, tags_of
from crokodil.recommendations.corpus import snapshots


def tag(key, type="topic"):
    return Tag.objects.get(key=key, type=type)


def test_merged_tags_reach_search_revisions_and_the_snapshot(school, desk):
    public = school.publish("Etna", tags="vulkane, Italy")
    both = school.post(school.ana, tags="VOLCANO, vulkane", audience="private")
    school.post(school.ben, tags="Volcano", into=[school.project])
    snapshots.rebuild()
    revision, edited_at = public.revision, public.edited_at

    question = desk.ask("usedtag", "merge", [tag("vulkane").pk, tag("volcano").pk])
    [(group, _warnings)] = question.context["groups"]
    desk.browser.post(question.wsgi_request.get_full_path(), {f"keep-{group.value}": tag("volcano").pk})

    public.refresh_from_db()
    assert format_tags(tags_of(public)) == "volcano, Italy"  # Not as the private post spells it.
    assert format_tags(tags_of(both)) == "VOLCANO"
    assert (school.found(school.cy, "volcano"), school.found(school.cy, "vulkane")) == (["Etna"], [])
    assert (public.revision != revision, public.edited_at) == (True, edited_at)
    assert PublicChange.objects.filter(post_id=public.pk).exists()


def test_retyping_keeps_spellings_and_joins_the_tag_of_that_type(school, desk):
    first, second = (
        school.publish(tags="Rome"),
        school.post(school.ana, tags="location:ROME, rome", into=[school.project]),
    )

    said = desk.act("usedtag", "retype", [tag("rome").pk], type="location")

    assert said == ["Changed the type of tags: 1. Posts affected: 2."]
    assert [format_tags(tags_of(post)) for post in (first, second)] == ["location:Rome", "location:ROME"]
    assert [str(row) for row in desk.rows("usedtag", q="ROME")] == ["location:rome"]


def test_a_large_change_is_a_job_that_goes_on_after_a_crash(school, root, monkeypatch):
    monkeypatch.setattr(retagging, "AT_ONCE", 2)
    for _number in range(5):
        school.publish(tags="rome")
    retagging.retype_tags(actor=root, tags=[tag("rome")], type="location")
    assert (tag("rome").taggings.count(), Deed.objects.get().posts) == (5, 5)

    def one_batch_only(steps):
        yield next(steps)
        raise OSError

    with monkeypatch.context() as patch, pytest.raises(OSError):  # noqa: PT012, PT011
        patch.setattr(retagging, "taking_turns", one_batch_only)
        run_unfinished(Retagging)
    assert tag("rome").taggings.count() == 3

    run_unfinished(Retagging)
    assert (tag("rome", "location").taggings.count(), Retagging.objects.count()) == (5, 0)


def test_likely_duplicates(school):
    school.publish(
        tags="cell, cells, Gödel, person:godel, e-mail, email, city, cities, virus, c, c++, 1-2, 12, cs"
    )

    groups = {frozenset(str(Tag.objects.get(pk=pk)) for pk in ids) for ids in duplicates.similar_tags()}

    assert groups == {
        frozenset({"topic:cell", "topic:cells"}),
        frozenset({"topic:gödel", "person:godel"}),
        frozenset({"topic:e-mail", "topic:email"}),
        frozenset({"topic:city", "topic:cities"}),
    }
