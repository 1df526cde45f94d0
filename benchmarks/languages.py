"""Search and similarity on a few model-written German and Chinese texts, all in one library.

    python -m benchmarks.languages [TEXT_MODEL…]

Similarity is the nDCG@10 of the five other texts on a subject in the same language. Their
counterparts in the other language are neither right nor wrong, and are left out of the lists.
"""

import sys
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks.offline import ndcg_at_10, set_up_django
from recommender.content.reading import Reader
from recommender.content.sentences import SentenceModel
from recommender.corpus import Post
from recommender.model import Model
from recommender.query import Query
from recommender.sources.models import model_folder

TEXTS = Path(__file__).parent.parent / "tests" / "languages" / "texts.toml"


class Subject(NamedTuple):
    name: str
    language: str
    is_unseen: bool
    texts: dict[int, tuple[str, str]]
    """Titles and notes, by number."""
    searches: dict[str, set[int]]


def read_subjects() -> Iterator[Subject]:
    first = 0
    for name, subject in tomllib.loads(TEXTS.read_text(encoding="utf-8")).items():
        for language in ("de", "zh"):
            given = subject[language]
            texts = {first + n: tuple(text.split(" | ")) for n, text in enumerate(given["texts"], 1)}
            searches = {typed: {first + n for n in wanted} for typed, wanted in given["searches"].items()}
            yield Subject(name, language, subject.get("unseen", False), texts, searches)
            first += len(texts)


def search_results(subjects: Sequence[Subject]) -> dict[str, set[int]]:
    """Needs a database."""
    from crokodil.accounts.people import create_user
    from crokodil.library import models
    from crokodil.library.drafts import Draft
    from crokodil.library.search.results import search
    from crokodil.usage.actions import save_post

    owner, numbers = create_user("reader"), {}
    for subject in subjects:
        for number, (title, note) in subject.texts.items():
            draft = Draft.of(f"https://example.org/{number}", title=title, note=note)
            numbers[save_post(owner=owner, draft=draft).post.pk] = number
    return {
        typed: {numbers[pk] for pk in search(owner, models.Post.objects.all(), typed).listing.first}
        for subject in subjects
        for typed in subject.searches
    }


def recall_and_precision(subjects: Sequence[Subject], found: dict[str, set[int]]) -> tuple[float, float]:
    pairs = [(wanted, found[typed]) for subject in subjects for typed, wanted in subject.searches.items()]
    right = sum(len(wanted & got) for wanted, got in pairs)
    return right / sum(len(wanted) for wanted, _ in pairs), right / (sum(len(got) for _, got in pairs) or 1)


def similarities(subjects: Sequence[Subject], reader: Reader) -> dict[int, float]:
    """By text."""
    posts = [
        Post(number, None, number, text="\n".join(text), about=reader.read(*text))
        for subject in subjects
        for number, text in subject.texts.items()
    ]
    recommender, scores = Model.fit(posts).recommender(), {}
    for subject in subjects:
        others = {n for each in subjects if each.name == subject.name and each != subject for n in each.texts}
        for number in subject.texts:
            found = recommender.recommend(Query(seeds={number: 1}), exclude=others, method="content")
            scores[number] = ndcg_at_10([item.resource for item in found], subject.texts.keys() - {number})
    return scores


def main(models: Sequence[str]) -> None:
    from django.core.management import call_command

    subjects = list(read_subjects())
    with tempfile.TemporaryDirectory() as scratch:
        set_up_django(Path(scratch))
        call_command("migrate", verbosity=0)
        found = search_results(subjects)
    readers = {"words": Reader(), **{name: Reader(SentenceModel(model_folder(name))) for name in models}}
    scores = {name: similarities(subjects, reader) for name, reader in readers.items()}
    for half in sorted({(subject.is_unseen, subject.language) for subject in subjects}):
        own = [subject for subject in subjects if (subject.is_unseen, subject.language) == half]
        recall, precision = recall_and_precision(own, found)
        print(f"{half[1]}, {'unseen' if half[0] else 'seen'}: recall {recall:.2f}, precision {precision:.2f}")
        for name, score in scores.items():
            print(f"  similar by {name}: {mean(score[n] for subject in own for n in subject.texts):.3f}")


if __name__ == "__main__":
    main(sys.argv[1:])
