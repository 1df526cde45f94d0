import bz2
import shutil
import sys

import numpy as np
import pytest

from recommender.content.embedder import embed
from recommender.knowledge.building import Wiki, build_pack, training
from recommender.knowledge.pack import Pack, PackError
from tests.knowledge.dumps import namesakes

PUBLISHED = """6 2
venus 9 9
ENTITY/Venus 2 0
ENTITY/Sun 0 4
ENTITY/Roma 5 5
ENTITY/Rome -1 0
ENTITY/Quicksilver 0 -3
"""


def built(folder, vectors, **options):
    build_pack(folder, (Wiki(), namesakes()), vectors=vectors, **options)
    return Pack.open(folder)


def test_the_papers_equation_on_a_worked_example():
    vectors = {"a": np.array([1.0, 0]), "b": np.array([0, 1.0]), "c": np.array([1.0, 1])}
    ranks = {"a": 0.0849, "b": 0.0328, "c": 0.0077, "without a vector": 0.5}

    assert embed(ranks, vectors.get) == pytest.approx([0.738437, 0.322967], abs=1e-6)
    assert embed(ranks, vectors.get, weighted=False) == pytest.approx([0.666667, 0.666667], abs=1e-6)
    assert embed({"without a vector": 1}, vectors.get) is None


def test_published_vectors_are_taken_as_they_are(tmp_path):
    (tmp_path / "vectors.txt.bz2").write_bytes(bz2.compress(PUBLISHED.encode()))

    pack = built(tmp_path / "pack", tmp_path / "vectors.txt.bz2")

    assert pack.vector_method == "published"
    assert pack.vector("Venus").tolist() == [2, 0]
    assert pack.vector("Rome").tolist() == [-1, 0]  # Its own, not its redirect's.
    assert pack.vector("Mercury (element)").tolist() == [0, -3]  # Renamed since.
    assert pack.vector("Crater").tolist() == [1, 2]  # The mean of its category.
    assert pack.vector("Prison") is None
    assert pack.nearest(np.array([1, 0]), 1) == [("Venus", 1)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PUBLISHED.partition("\n")[2], "not word2vec text"),
        (PUBLISHED.replace("6 2", "7 2"), "cut off: 1 of"),
        (PUBLISHED[:-4], "Line 7 of .* does not hold 2 numbers"),
        (PUBLISHED.replace("0 4", "0 nan"), "Line 4 of"),
        (PUBLISHED.replace("ENTITY/", ""), "no ENTITY/ vector"),
    ],
    ids=["no header", "short", "cut in a line", "not a number", "words only"],
)
def test_a_bad_vector_file_is_refused(tmp_path, content, cause):
    (tmp_path / "vectors.txt").write_text(content)

    with pytest.raises(PackError, match=cause):
        built(tmp_path / "pack", tmp_path / "vectors.txt")


def test_a_mistyped_method_or_a_missing_package_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "wikipedia2vec", None)

    with pytest.raises(PackError, match="built-in, wikipedia2vec or a file"):
        built(tmp_path / "pack", "builtin")
    with pytest.raises(PackError, match="pip install wikipedia2vec"):
        built(tmp_path / "pack", "wikipedia2vec")


def test_wikipedia2vec_trains_vectors_and_its_model_file_can_be_used_again(tmp_path, monkeypatch):
    pytest.importorskip("wikipedia2vec")
    monkeypatch.setattr(training, "ITERATIONS", 40)

    def keep_model(message):
        for model in tmp_path.glob("*.part/work/model.pkl"):
            shutil.copy(model, tmp_path)

    pack = built(tmp_path / "trained", "wikipedia2vec", progress=keep_model)
    again = built(tmp_path / "again", tmp_path / "model.pkl")

    cosines = dict(pack.nearest(pack.vector("Prison"), len(pack)))
    law, others = ("Guard", "Judge", "Crime"), ("Venus", "Metal", "Mitosis")
    assert min(cosines[title] for title in law) > max(cosines[title] for title in others)
    assert (pack.vector_method, pack.dimensions) == ("wikipedia2vec", training.DIMENSIONS)
    assert again.vector("Prison").tolist() == pack.vector("Prison").tolist()
