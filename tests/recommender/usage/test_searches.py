import csv
import gzip
from collections import Counter
from random import Random

import pytest

from recommender.usage.searches import is_correction, is_rewording, shared_searches, terms


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Uniforms in SCHOOLS?", "schoo unifo"),
        ("should the", ""),
        ("Фотосинтез растений", "фотос расте"),
        ("प्रकाश क्या", "प्रका क्या"),
        ("植物的光合作用", "植物 光合 合作 作用"),
        ("什么是光合作用？", "光合 合作 作用"),
        ("Was ist die Photosynthese", "photo"),
        ("Warum hat man Häuser aus Holz", "haus holz"),
        ("Why did the man die in the war", "why did man die war"),
        ("DNAの複製 水", "dna の複 複製 水"),
    ],
)
def test_terms(query, expected):
    assert terms(query) == set(expected.split())


def test_three_learners_with_overlapping_queries_make_a_topic():
    queries = ["school homework", "school uniform pros", "school uniforms", "uniforms in schools", "the"]

    assert shared_searches(list(enumerate(queries))) == [[2, 1, 3]]
    assert shared_searches(list(zip([1, 2, 3, 3, 4], queries, strict=True))) == []
    assert shared_searches([]) == shared_searches([(1, "a"), (2, "a"), (3, "")]) == []


@pytest.mark.parametrize("seed", range(10))
def test_each_topic_is_the_best_that_is_left_and_is_not_chained(seed):
    random = Random(seed)
    searches = [
        (random.randrange(9), " ".join(random.sample("bcdefghijk", random.randint(1, 4)))) for _ in range(40)
    ]
    sets, left = [terms(query) for _, query in searches], set(range(40))

    def matches(seed):
        return {at for at in left if len(sets[at] & sets[seed]) / len(sets[at] | sets[seed]) >= 0.4}

    def learners(seed):
        return len({searches[at][0] for at in matches(seed)})

    for topic in shared_searches(searches):
        assert set(topic) == matches(topic[0])
        assert learners(topic[0]) == max(map(learners, left)) >= 3
        left -= set(topic)
    assert max(map(learners, left), default=0) < 3


def test_it_finds_the_topics_that_real_students_were_given(data):
    def rows(name):
        with gzip.open(data / "lisp" / f"{name}.csv.gz", "rt", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    given = {row["task"]: row["topic"] for row in rows("labels")}
    searches = [row for row in rows("events") if row["action"] == "search"]

    found = shared_searches([(int(row["user"][1:]), row["query"]) for row in searches])

    topics = [{given[searches[at]["task"]] for at in topic} - {""} for topic in found]
    shared = {topic for topic, count in Counter(given.values()).items() if topic and count >= 3}
    assert len(shared & set().union(*topics)) >= 18
    assert sum(len(each) == 1 for each in topics) >= 0.85 * len(topics)


@pytest.mark.parametrize(
    ("first", "second", "corrects", "rewords"),
    [
        ("lvaa", "lava", True, True),
        ("self ham", "self harm help", True, True),
        ("photosyn", "Photosynthesis", True, True),
        ("sea level", "sealevel", True, True),
        ("lava", "lava flows in Iceland", False, True),
        ("world war 1", "world war 2", False, True),
        ("mitosis", "meiosis", False, False),
        ("black rocks", "light rocks", False, False),
        ("?", "lava", False, False),
    ],
)
def test_a_correction_respells_and_a_rewording_keeps_the_subject(first, second, corrects, rewords):
    assert (is_correction(first, second), is_rewording(first, second)) == (corrects, rewords)
