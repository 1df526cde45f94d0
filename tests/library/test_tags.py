from hypothesis import given
from hypothesis import strategies as st

from crokodil.library.models import Tag, TagType
from crokodil.library.posts import delete_post
from crokodil.library.tags import TypedTag, distinct, format_tags, parse_tags, tags_of
from crokodil.recommendations.suggestions.common_tags import complete_tag


def test_typed_tags_are_read():
    assert parse_tags('cell wall, Person: Marie  Curie,, "location:Paris, Texas", ratio 1:2, CELL WALL') == (
        TypedTag("cell wall", "topic"),
        TypedTag("Marie Curie", "person"),
        TypedTag("Paris, Texas", "location"),
        TypedTag("ratio 1:2", "topic"),
    )


def test_hashtags_are_read_as_tags():
    assert parse_tags("#bio #cell wall, c#") == parse_tags("bio, cell wall, c#")


labels = st.text(max_size=8) | st.lists(
    st.sampled_from(['"', ",", " ", "person", ":", "a", "#"]), max_size=5
).map("".join)


@given(st.lists(st.builds(TypedTag.of, labels, st.sampled_from(TagType.values))).map(distinct))
def test_any_tags_survive_the_edit_form(tags):
    assert parse_tags(format_tags(tags)) == tags


def test_case_makes_no_new_tag_and_each_user_keeps_their_first_spelling(school):
    school.post(school.ana, tags="Ökonomie")

    later, others = school.post(school.ana, tags="ökonomie"), school.post(school.ben, tags="ÖKONOMIE")

    assert Tag.objects.count() == 1
    assert [tags_of(post)[0].label for post in (later, others)] == ["Ökonomie", "ÖKONOMIE"]


def test_punctuation_and_types_keep_tags_apart(school):
    school.post(school.ana, tags="c, c++, paris, location:paris")

    assert Tag.objects.count() == 4


def completions(user, typed):
    return [str(use.tag) for use in complete_tag(user, typed)]


def test_completion_offers_own_tags_then_those_that_may_be_seen(school):
    school.post(school.ana, tags="cookies")
    for _ in range(2):
        school.post(school.ben, tags="cooking, person:James Cook", into=[school.project])
    school.post(school.ben, tags="cool secret", audience="private")
    delete_post(school.post(school.ana, tags="coots"))

    assert completions(school.ana, "Coo") == ["cookies", "cooking", "person:James Cook"]
    assert completions(school.ana, "person:coo") == ["person:James Cook"]
    assert completions(school.ana, "%") == []
