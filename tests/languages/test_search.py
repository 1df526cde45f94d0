"""German, Chinese and English posts in one library. These run on SQLite and on PostgreSQL."""

import pytest

from benchmarks.languages import read_subjects, recall_and_precision, search_results
from crokodil.library.search.snippets import Highlighter
from crokodil.library.search.syntax import parse
from crokodil.library.search.terms import terms_said

CELL, DIVISION, HOUSES, ERUPTION = "Die Zelle", "Zellteilung", "Häuser an der Straße", "Vulkanausbruch"
APART, LIGHT, DNA, SPLITTING = (
    "Ausbruch eines Vulkans",
    "植物的光合作用",
    "DNA复制与细胞分裂",
    "细胞是怎样分裂的",
)
LIBRARY = {
    CELL: {},
    DIVISION: {},
    HOUSES: {},
    ERUPTION: {},
    APART: {},
    "Photosynthese": {},
    "Kurt Goedel": {},
    "Spiele für Kinder": {},
    LIGHT: {"tags": "生物, person:牛顿"},
    DNA: {},
    SPLITTING: {},
    "細胞的結構": {},
    "光合成とは": {},
    "The cold war": {},
    "A cold corner": {},
    "Information": {},
}


def test_what_each_search_finds_in_order(school):
    for title, fields in LIBRARY.items():
        school.post(school.ana, title, **fields)
    expected = {
        "Zellen": [CELL, DIVISION],
        "Teilung": [DIVISION],
        "Zellen -Teilung": [CELL],
        "Haus": [HOUSES],
        "Haeusern": [HOUSES],
        "hauser": [HOUSES],
        "STRASSEN": [HOUSES],
        '"Haus an der Strasse"': [HOUSES],
        '"Zelle Teilung"': [],
        "Kind": ["Spiele für Kinder"],
        "Gödel": ["Kurt Goedel"],
        "Vulkane": [APART, ERUPTION],
        "Vulkanausbrüche": [ERUPTION, APART],
        "Was ist die Photosynthese?": ["Photosynthese"],
        "Wie hat man Häuser": [HOUSES],
        "Zelltei": [DIVISION],
        # English is not read as German.
        "cold war": ["The cold war"],
        "why did the cold man die": [],
        '"corn"': [],
        "formation": [],
        "什么是光合作用？": [LIGHT],
        "光合作用，植物": [LIGHT],
        "物": [LIGHT],
        "\uff24\uff2e\uff21的复制": [DNA],
        "细胞分裂": [DNA, SPLITTING],
        "「细胞分裂」": [DNA],
        "细胞 \uff0d复制": [SPLITTING],
        "\uff03生物": [LIGHT],
        "person\uff1a牛顿": [LIGHT],
        "細胞有什麼結構": ["細胞的結構"],
        "什么是火山": [],
        "合成と": ["光合成とは"],
    }

    assert {typed: school.found(school.ana, typed) for typed in expected} == expected


def test_the_subject_of_a_question_counts_more_than_its_wording(school):
    school.post(school.ana, "光合作用")
    school.post(school.ana, "什么是叶绿体", note="光合作用的场所")
    school.post(school.ana, "Photosynthese")
    school.post(school.ana, "Was ist die Atmung", note="Das Gegenteil der Photosynthese")

    assert school.found(school.ana, "什么是光合作用") == ["光合作用", "什么是叶绿体"]
    assert school.found(school.ana, "Was ist die Photosynthese") == ["Photosynthese", "Was ist die Atmung"]


def test_a_chinese_text_that_repeats_a_word_comes_before_one_that_mentions_it(school):
    school.post(school.ana, "甲", text="火山很高。火山会喷发。")
    school.post(school.ana, "乙", text="冰岛有冰川，冰川旁边有火山。")

    assert school.found(school.ana, "火山") == ["甲", "乙"]


@pytest.mark.parametrize(
    ("typed", "text", "marked"),
    [
        ("Was ist ein Haus", "Das ist groß: Häuser, Haeuser", "Das ist groß: [Häuser], [Haeuser]"),
        ("Teilung", "Über die Zellteilungen", "Über die [Zellteilungen]"),
        ("植物是怎样进行光合作用的", "这是植物的光合作用。", "这是[植物]的[光合作用]。"),
        ("dna复制", "\uff24\uff2e\uff21的复制", "[\uff24\uff2e\uff21]的[复制]"),
    ],
)
def test_hits_are_marked_deep_in_a_text(school, typed, text, marked):
    post = school.post(school.ana, text=f"{'Nichts. 没有。' * 500} {text}")

    [snippet] = Highlighter(parse(typed)).snippets([post]).values()

    assert "".join(f"[{piece}]" if is_hit else piece for piece, is_hit in snippet.pieces).endswith(marked)


def test_a_text_names_a_tag_by_a_form_or_a_part_but_not_by_scattered_characters():
    assert terms_said("Vulkane") <= terms_said("Der Vulkanausbruch")
    assert terms_said("化学") <= terms_said("初中化学实验")
    assert not terms_said("化学") <= terms_said("学习中国文化")


@pytest.mark.long
def test_the_searches_of_the_benchmark(db):
    subjects = list(read_subjects())

    recall, precision = recall_and_precision(subjects, search_results(subjects))

    assert recall > 0.9
    assert precision > 0.9
