import pytest

from crokodil.library.drafts import Draft
from crokodil.library.tags import format_tags, parse_tags
from crokodil.recommendations.suggestions.saving import Unsaved
from crokodil.recommendations.suggestions.tags import suggest_tags


def test_chinese_commas_separate_tags_unless_quoted():
    tags = parse_tags('生物，细胞、 DNA, "你好，世界"、person:牛顿')

    assert [tag.label for tag in tags] == ["生物", "细胞", "DNA", "你好，世界", "牛顿"]
    assert parse_tags(format_tags(tags)) == tags


@pytest.mark.parametrize(
    ("title", "tag"), [("Was ist ein Vulkanausbruch", "Vulkane"), ("学习中国文化的历史", "历史")]
)
def test_a_tag_that_the_title_names_is_suggested(school, title, tag):
    for label in ("Vulkane", "Zellen", "历史", "化学"):
        school.publish(tags=label)

    unsaved = Unsaved.of(school.ana, Draft.of("https://example.org/", title=title))

    assert [use.tag.label for use in suggest_tags(unsaved)] == [tag]
