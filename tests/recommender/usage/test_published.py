"""The worked examples of the methods, and their definitions on random sessions."""

from itertools import product
from random import Random

import numpy as np
import pytest
from scipy.sparse import csr_array

from recommender.usage import conductance, conjoint, cooccurrence, embedding, profiles
from recommender.usage.nearest import nearest
from recommender.usage.succession import PLAIN, Succession
from tests.recommender.usage.logs import by_letters, log_of, sessions_of, spelled

THREE = sessions_of("ABC", "ADC", "AEBF")
TRIANGLES = sessions_of("ABC", "ABC", "DEF", "DEF", "CD")


def about(expected):
    return pytest.approx(expected, abs=1e-6)


def whole(method, sessions):
    return by_letters(sessions, method(sessions)(slice(0, sessions.size)))


def of(cells, letter):
    return {pair[1]: value for pair, value in cells.items() if pair[0] == letter}


def test_profiles_relate_resources_that_never_meet():
    before, after = (by_letters(THREE, matrix) for matrix in profiles.profiles(THREE))

    assert of(before, "B") == about({"A": 0.853553, "E": 0.353553})
    assert of(after, "B") == about({"C": 0.5, "F": 0.5})
    assert (of(before, "D"), of(after, "D")) == ({"A": 1}, {"C": 1})
    assert whole(profiles.literal, THREE)["BD"] == about(0.676777)
    assert whole(profiles.literal, THREE)["BE"] == about(0.603553)
    assert whole(profiles.unit, THREE)["BD"] == about(0.822664)


@pytest.mark.parametrize("seed", range(3))
def test_factorised_profiles_equal_the_mean_over_pairs_of_occurrences(seed, monkeypatch):
    monkeypatch.setattr(profiles, "_BATCH", 7)
    random = Random(seed)
    sittings = [
        "".join(random.sample("ABC", 2) + random.sample("DE", 2)) * random.randint(1, 2) for _ in range(5)
    ]

    def unit(text):
        counts = np.array([text.count(letter) for letter in "ABCDE"])
        return counts / (np.linalg.norm(counts) or 1)

    def contexts(letter):
        return [
            (unit(s[:at]), unit(s[at + 1 :])) for s in sittings for at in range(len(s)) if s[at] == letter
        ]

    found = whole(profiles.literal, sessions_of(*sittings))
    for first, second in product(set("".join(sittings)), repeat=2):
        direct = [(a @ c + b @ d) / 2 for (a, b), (c, d) in product(contexts(first), contexts(second))]
        assert found.get(first + second, 0) == about(np.mean(direct))


def test_conjoint_weights_and_the_cheapest_cut():
    weights, graph = whole(conjoint.weights, TRIANGLES), conjoint.graph(TRIANGLES)
    phi, sides = conductance.best_cut(graph)

    assert [weights[pair] for pair in ("AB", "AC", "CD")] == about([1, 0.816497, 0.333333])
    assert phi == about(0.059531)
    assert sorted(side.tolist() for side in sides) == [[0, 1, 2], [3, 4, 5]]
    assert conductance.best_cut(graph[:3, :3])[0] == about(1)


@pytest.mark.parametrize(("alpha", "expected"), [(0.2, ["ABC", "DEF"]), (0.05, ["ABCDEF"])])
def test_a_set_is_split_while_a_cut_is_cheaper_than_alpha(alpha, expected):
    groups = conductance.cut_up(conjoint.graph(TRIANGLES), alpha)

    assert [spelled(TRIANGLES.resources[group]) for group in groups] == expected


def test_cutting_finds_planted_groups_in_a_large_graph_and_leaves_a_lone_node_alone():
    random = np.random.default_rng(0)
    planted = random.permutation(np.arange(300) % 12)
    edges = np.triu(random.random((300, 300)) < np.where(planted[:, None] == planted, 0.6, 0.003), 1)

    groups = conductance.cut_up(csr_array(np.pad(edges | edges.T, (0, 1))))

    expected = [*(np.flatnonzero(planted == label).tolist() for label in range(12)), [300]]
    assert [group.tolist() for group in groups] == sorted(expected)


def test_the_second_order_links_resources_that_share_no_session():
    sessions = sessions_of(*["AX", "AY", "BX", "BY"] * 4, *["PQ"] * 48)

    first, second = (by_letters(sessions, order) for order in cooccurrence.orders(sessions))

    linked = dict.fromkeys(["AX", "AY", "BX", "BY", "XA", "XB", "YA", "YB"], 1.004610)
    assert first == about(linked | {"PQ": 1.121699, "QP": 1.121699})
    assert second == about(dict.fromkeys(["AB", "BA", "XY", "YX"], 1.211515))


def test_classes_are_shown_largest_first_without_small_ones_or_near_repeats():
    order = np.zeros((9, 9))
    for resource, members in {0: [1, 2], 1: [0, 2, 3], 4: [5], 6: [3, 7]}.items():
        order[resource, members] = 1

    assert [group.tolist() for group in cooccurrence.shown(csr_array(order))] == [[0, 1, 2, 3], [3, 6, 7]]


def test_ppmi():
    counts = embedding.closeness(THREE)
    cells = by_letters(THREE, embedding.ppmi(counts))

    assert [counts[1, 0], *counts.sum(axis=1)[:2]] == about([1.5, 4.833333, 4.5])
    assert cells["BA"] == about(0.349783)
    assert of(cells, "D") == about({"A": 0.755248, "C": 1.112941})
    assert whole(embedding.ppmi_rows, THREE)["BD"] == about(0.482170)


def test_the_chain_falls_back_on_what_is_in_use():
    sittings = "AB", "AB", "AB", "AC"
    fitted = Succession.fit(log_of(*sittings), sessions_of(*sittings), PLAIN)
    recent = PLAIN.recent * np.array([0.4, 0.1, 0.5])

    others, scores, moves = Succession(fitted.moves, fitted.weights, fitted.walk, recent).after(0, 5)

    assert (others.tolist(), moves.tolist()) == ([2, 1], [1, 3])
    assert scores == about([0.428571, 0.285714])


def test_a_visit_counts_half_after_three_days():
    sittings = "A", ".", ".", "B"

    recent = Succession.fit(log_of(*sittings), sessions_of(*sittings), PLAIN).recent

    assert recent / PLAIN.recent == about([1 / 3, 2 / 3])


@pytest.mark.parametrize("size", [3, 40, 1003])
def test_the_nearest_are_those_of_a_full_sort(size, monkeypatch):
    monkeypatch.setattr("recommender.usage.nearest._CELLS", 100_000)
    values = np.random.default_rng(size).random((size, size)) + 1

    found = nearest(lambda rows: values[rows].copy(), size, 5).toarray()

    np.fill_diagonal(values, 0)
    assert np.array_equal(found, values * (values >= np.sort(values)[:, -min(5, size), None]))
