import math

import numpy as np
import pytest

from recommender.evaluation import metrics
from recommender.evaluation.significance import compare, holm


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        (metrics.average_precision, (1 / 1 + 2 / 3 + 3 / 12) / 4),
        (metrics.normalised_precision, 2 / 4),
        (metrics.recall, 2 / 4),
        (metrics.ndcg, (1 + 0.5) / (1 + 0.630930 + 0.5 + 0.430677)),
    ],
)
def test_three_of_four_targets_are_ranked(measure, expected):
    assert measure([1, 3, 12], 4) == pytest.approx(expected)
    assert measure([], 4) == 0


def test_normalised_precision_is_perfect_where_recall_cannot_be():
    assert metrics.normalised_precision([1, 2], 5, k=2) == 1
    assert metrics.recall([1, 2], 5, k=2) == 0.4


def test_the_measures_of_a_round():
    assert metrics.f1(0.2, 0.6) == pytest.approx(0.3)
    assert metrics.f1(0, 0) == 0
    assert metrics.diversity([*map(frozenset, ["abc", "bcde", ""])]) == pytest.approx((0.6 + 1 + 1) / 3)
    assert metrics.novelty([0, 3], users=7) == pytest.approx((3 + 1) / 2)


def test_asking_one_user_twice_does_not_shrink_the_error():
    assert metrics.estimate([1, 2, 3, math.nan]) == pytest.approx((2, 1 / math.sqrt(3)))
    assert metrics.estimate([1, 1, 2, 2, 3, 3], [7, 7, 8, 8, 9, 9]) == pytest.approx((2, 1 / math.sqrt(3)))
    assert math.isnan(metrics.estimate([1]).error)


def test_coverage_counts_each_resource_once():
    # Without either list it is 0.1 or 0.3.
    assert metrics.coverage([[1, 2, 3], [3]], 10) == pytest.approx((0.3, 0.1))


def test_holm_multiplies_in_steps_and_keeps_the_order():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_a_method_that_is_better_for_all_eight_users_wins():
    verdicts = compare({"good": np.arange(1.0, 9), "bad": np.zeros(8), "same": np.zeros(8)})

    assert verdicts["good", "bad"].p == pytest.approx(3 * 2 / 2**8)
    assert [verdicts[pair].outcome for pair in [("good", "bad"), ("bad", "good"), ("bad", "same")]] == [
        1,
        -1,
        0,
    ]
