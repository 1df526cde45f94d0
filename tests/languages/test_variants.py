"""A word is found however it is written, and a code by its parts. These run on SQLite and on PostgreSQL."""

from importlib import import_module

import pytest
from django.apps import apps

from crokodil.library.models.search import SearchEntry
from crokodil.library.search.snippets import Highlighter
from crokodil.library.search.syntax import parse

AHMAD, SOLAR, HOSPITAL = "أحمد والبراكين", "الطاقة الشمسية", "مستشفى إسلام آباد ١٩٤٨"
COMPUTER, SERVER, ERUPTION, CAT = "コンピューターの歴史", "サーバの設定", "火山が噴火する", "ねこ"
SENSOR, APART = "Sensor MPU6050 wiring", "The MPU-6050"


def test_what_each_search_finds_in_order(school):
    for title in (
        AHMAD,
        SOLAR,
        HOSPITAL,
        COMPUTER,
        SERVER,
        ERUPTION,
        CAT,
        SENSOR,
        APART,
        "H2O",
        "a1b2c3d60e",
    ):
        school.post(school.ana, title)
    expected = {
        **{typed: [AHMAD] for typed in ["احمد", "أَحْمَد", "احـــمد", "وأحمد", "براكين", "البراكين", "البرا"]},
        **{typed: [SOLAR] for typed in ["طاقة", "طاقه", "بالطاقة", "للطاقة", "الشمس", '"طاقة شمسية"']},
        **{typed: [HOSPITAL] for typed in ["مستشفي", "الاسلام", "اباد", "1948"]},
        "طاقة -شمسية": [],
        "قمر": [],
        **{
            typed: [COMPUTER] for typed in ["コンピュータ", "ｺﾝﾋﾟｭｰﾀｰ", "こんぴゅーたー", "コンピュータの歴史"]
        },
        **{typed: [SERVER] for typed in ["サーバー", "さーば"]},
        **{typed: [ERUPTION] for typed in ["火山の噴火", "噴火した", "火山とは"]},
        "ネコ": [CAT],
        '"火山の噴火"': [],
        "火山の歴史": [],
        "6050": [APART, SENSOR],
        "mpu 6050": [APART, SENSOR],
        "MPU6050": [SENSOR, APART],
        '"mpu6050"': [SENSOR],
        "mpu9250": [],
        "050": [],
        "h2o": ["H2O"],
        '"60"': [],
    }

    assert {typed: school.found(school.ana, typed) for typed in expected} == expected


@pytest.mark.parametrize(
    ("typed", "title", "marked"),
    [
        ("6050", SENSOR, "MPU6050"),
        ("احمد", AHMAD, "أحمد"),
        ("طاقه", SOLAR, "الطاقة"),
        ("さーば", SERVER, "サーバ"),
    ],
)
def test_the_word_is_marked_as_it_is_written(typed, title, marked):
    assert [piece for piece, is_hit in Highlighter(parse(typed)).marked(title) if is_hit] == [marked]


def test_an_upgrade_indexes_such_posts_again_and_no_others(school):
    stored = {SENSOR: "sensor mpu6050 wire", SOLAR: SOLAR, "ネコ": "ネ コ", "Lava": "untouched"}
    for number, (title, terms) in enumerate(stored.items()):
        post = school.post(school.ana, title, url=f"https://e.org/{number}")
        SearchEntry.objects.filter(post=post).update(title=terms)

    def found():
        return [
            title
            for typed in ("6050", "طاقة", "ねこ", "untouched")
            for title in school.found(school.ana, typed)
        ]

    assert found() == ["Lava"]

    import_module("crokodil.operations.migrations.0004_word_variants").index_again(apps, None)

    assert found() == list(stored)
