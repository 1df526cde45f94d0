import numpy as np

from recommender.usage import space
from recommender.usage.index import approximate
from recommender.usage.relations import Relations
from recommender.usage.sessions import Log, Sessions


def clustered(size, seed=0):
    chance = np.random.default_rng(seed)
    vectors = (
        chance.normal(size=(40, 16))[chance.integers(40, size=size)] + chance.normal(size=(size, 16)) / 2
    )
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def test_the_index_finds_nearly_all_of_the_nearest_within_a_part_with_their_true_cosines():
    vectors, parts = clustered(3000), np.arange(3000) % 2
    vectors[7] = 0
    exact = vectors @ vectors.T * (parts[:, None] == parts) * (1 - np.eye(3000))

    found = approximate(vectors, parts, 10)

    cells = found.tocoo()
    assert np.allclose(cells.data, exact[cells.row, cells.col], atol=1e-5)
    assert np.diff(found.indptr).tolist() == [0 if row == 7 else 10 for row in range(3000)]
    assert np.mean(cells.data >= np.sort(exact)[cells.row, -10] - 1e-5) > 0.98


def test_the_index_takes_vectors_that_are_all_zero():
    assert approximate(np.zeros((5, 4), np.float32), np.arange(5), 3).nnz == 0


def wandering():
    chance = np.random.default_rng(1)
    resources = (chance.integers(600, size=(2000, 1)) + chance.integers(12, size=(2000, 5))).ravel()
    return Log(np.repeat(np.arange(2000), 5), resources, np.arange(10_000))


def test_a_large_site_gets_the_neighbours_and_scores_that_comparing_all_pairs_gives(monkeypatch):
    fitted = space.Space(Sessions.of(wandering()))
    exact, indexed = fitted.exact(), fitted.indexed()
    both = exact.astype(bool).multiply(indexed.astype(bool))

    assert both.nnz > 0.97 * exact.nnz > 0
    assert abs((exact - indexed).multiply(both)).max() < 1e-5

    monkeypatch.setattr(space, "INDEXED_FROM", 100)
    monkeypatch.delattr(space.Space, "exact")
    assert all(abs(other - 300) < 15 for other, _score in Relations.fit(wandering()).used_with(300)[:5])
