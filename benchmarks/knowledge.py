"""The knowledge pack: building it, opening it, and annotating textbook sections with it.

python -m benchmarks.knowledge [--pack FOLDER] [--growth] [--stubs] [--sweep]
"""

import argparse
import bz2
import gzip
import json
import re
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from benchmarks.live_site import DATA
from recommender.content.embedder import embed
from recommender.knowledge.annotation import Ranks
from recommender.knowledge.pack import Pack
from recommender.knowledge.wikifier import LEAST_FIT, LocalWikifier, Settings

DUMP = DATA / "wikipedia" / "schoolswiki-2007-pages-articles.xml.bz2"
TRIPLES = sorted((DATA / "dbpedia").glob("*.nt.gz"))
COPIES = 10
STUBS, LINKS_PER_STUB = 270_000, 20

Section = dict[str, Any]
T = TypeVar("T")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pack", type=Path, help="measure this pack instead of building one")
    parser.add_argument("--growth", action="store_true", help="also build from ten times the dump")
    parser.add_argument("--stubs", action="store_true", help="also build from 270,000 short articles")
    parser.add_argument("--sweep", action="store_true", help="vary each of the annotator's settings")
    options, sections = parser.parse_args(), read_sections()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.pack or Path(scratch) / "pack"
        if not options.pack:
            print(alone(build, folder, DUMP, TRIPLES))
        measure(folder, sections)
        if options.sweep:
            sweep(Pack.open(folder), sections)
        for wanted, write in ((options.growth, write_copies), (options.stubs, write_stubs)):
            if wanted:
                dump, folder = Path(scratch) / "dump", Path(scratch) / write.__name__
                alone(write, dump)
                print(alone(build, folder, dump, TRIPLES if write is write_copies else []))
                print(alone(speed, folder))


def alone(work: Callable[..., T], *arguments: object) -> T:
    """In a new process, for its own peak of memory and with cold caches."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def build(folder: Path, dump: Path, triples: list[Path]) -> str:
    from recommender.knowledge.building import build_pack

    beats, start = [time.monotonic()], time.process_time()
    build_pack(folder, dump, triples=triples, progress=lambda message: beats.append(time.monotonic()))
    beats.append(time.monotonic())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    pack, size = Pack.open(folder), sum(path.stat().st_size for path in folder.rglob("*"))
    return (
        f"Built {pack.articles:,} articles, {len(pack):,} concepts: {time.process_time() - start:.0f} CPU s, "
        f"{beats[-1] - beats[0]:.0f} s in all, {peak / 1e6:,.0f} MB of memory, {size / 1e6:,.0f} MB on disk. "
        f"Longest time without progress: {max(b - a for a, b in pairwise(beats)):.1f} s."
    )


def speed(folder: Path) -> str:
    texts, start = [text_of(section) for section in read_sections()], time.perf_counter()
    pack = Pack.open(folder)
    opened = time.perf_counter()
    pack.store.query("ASK { ?s ?p ?o }")
    asked, wikifier, before = time.perf_counter(), LocalWikifier(pack), time.process_time()
    for text in texts:
        embed(wikifier.annotate(text), pack.vector)
    return (
        f"Opened in {1000 * (opened - start):.0f} ms, its triples in {1000 * (asked - opened):.0f} ms more. "
        f"Annotated and embedded {len(texts) / (time.process_time() - before):.0f} sections a CPU second."
    )


def write_copies(path: Path) -> None:
    """The dump and nine copies with titles, links and link texts of their own, as in a larger wiki."""
    with bz2.open(DUMP, "rt", encoding="utf-8") as file:
        head, _, rest = file.read().partition("<page>")
    pages = "<page>" + rest.rpartition("</mediawiki>")[0]
    with bz2.open(path, "wt", compresslevel=1, encoding="utf-8") as file:
        file.write(head + pages)
        for copy in range(1, COPIES):
            renamed = re.sub(r"</title>|\]\]|\|(?=[^\[\]]*\]\])", rf" x{copy}\g<0>", pages)
            file.write(renamed)
        file.write("</mediawiki>\n")


def write_stubs(path: Path) -> None:
    """As many articles as Simple English Wikipedia has: real paragraphs, made-up titles and skewed links."""
    with bz2.open(DUMP, "rt", encoding="utf-8") as file:
        paragraphs = [re.sub(r"[\[\]|]", "", line) for line in file if len(line) > 300 and "<" not in line]
    words = sorted(set(re.findall(r"\b[a-z]{4,}\b", " ".join(paragraphs[::5]))))
    random = np.random.default_rng(0)
    pairs = (f"{words[a]} {words[b]}" for a, b in random.integers(len(words), size=(STUBS, 2)))
    titles = list(dict.fromkeys([*words, *pairs]))[:STUBS]
    with bz2.open(path, "wt", compresslevel=1, encoding="utf-8") as file:
        file.write('<mediawiki xml:lang="en">')
        for number, title in enumerate(titles):
            targets = (STUBS * random.random(LINKS_PER_STUB) ** 4).astype(int)
            text = paragraphs[number % len(paragraphs)] + ", ".join(f"[[{titles[at]}]]" for at in targets)
            text += "".join(f"[[Category:{titles[at // 5]}]]" for at in targets[:3])
            file.write(f"<page><title>{title}</title><revision><text>{text}</text></revision></page>")
            if number % 3 == 0:
                file.write(f'<page><title>{title} (alias)</title><redirect title="{title}"/></page>')
        file.write("</mediawiki>")


def read_sections() -> list[Section]:
    with gzip.open(DATA / "openstax" / "sections.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def text_of(section: Section) -> str:
    return f"{section['title']}\n{section['text']}"


def halves(sections: list[Section]) -> dict[str, list[Section]]:
    """Every other book in alphabetical order. Settings were chosen on the first half alone."""
    tuning = sorted({section["course"] for section in sections})[::2]
    return {
        "tuning": [section for section in sections if section["course"] in tuning],
        "held out": [section for section in sections if section["course"] not in tuning],
        "all": sections,
    }


def measure(folder: Path, sections: list[Section]) -> None:
    print(alone(speed, folder))
    wikifier = LocalWikifier(Pack.open(folder))
    for name, half in halves(sections).items():
        print(f"{name} ({len(half)} sections): {quality(wikifier, half)}")


def sweep(pack: Pack, sections: list[Section]) -> None:
    nearest = Settings(
        restart=0.1, kept_squares=0.8, repetition=1, heading=0, linkedness=1, rarity=0, full_fit=LEAST_FIT
    )
    for name, half in halves(sections).items():
        print(f"The paper's settings, {name}: {quality(LocalWikifier(pack, nearest), half)}")
    for name, value in asdict(Settings()).items():
        for other in (value / 2, (value + 1) / 2 if value < 1 else value * 1.5):
            wikifier = LocalWikifier(pack, replace(Settings(), **{name: other}))
            print(f"{name} = {other:.3g}: {quality(wikifier, halves(sections)['tuning'])}")


def quality(wikifier: LocalWikifier, sections: list[Section]) -> str:
    from sklearn.feature_extraction import DictVectorizer

    pack, found = wikifier.pack, [wikifier.annotate(text_of(section)) for section in sections]
    embedded = [embed(ranks, pack.vector) for ranks in found]
    dense = np.array([np.zeros(pack.dimensions) if vector is None else vector for vector in embedded])
    return (
        f"{np.mean([len(ranks) for ranks in found]):.1f} concepts a section; "
        f"known key terms in the first ten {key_term_recall(pack, sections, found):.3f}; "
        f"nDCG@10 by concept weights {same_chapter(sections, DictVectorizer().fit_transform(found)):.3f}, "
        f"by EMBEDD-ER {same_chapter(sections, dense):.3f}"
    )


def key_term_recall(pack: Pack, sections: list[Section], found: Sequence[Ranks]) -> float:
    """Of the terms that the authors marked and the pack knows, the share with a sense among the first ten."""
    hits = [
        not set(list(ranks)[:10]).isdisjoint(senses)
        for section, ranks in zip(sections, found, strict=True)
        for term in section["key_terms"]
        if (senses := pack.senses(term))
    ]
    return float(np.mean(hits))


def same_chapter(sections: list[Section], vectors: Any) -> float:
    """nDCG@10, with each section as a query and the rest of its chapter as the answer."""
    from sklearn.metrics.pairwise import cosine_similarity

    chapters = np.array([f"{section['course']}/{section['chapter']}" for section in sections])
    cosines, relevant = cosine_similarity(vectors), chapters[:, None] == chapters
    np.fill_diagonal(cosines, -2)
    np.fill_diagonal(relevant, False)
    # Ties are broken at random, since the file is in the order of the chapters.
    best = np.argsort(1e-9 * np.random.default_rng(0).random(cosines.shape) - cosines)[:, :10]
    discounts, answers = 1 / np.log2(np.arange(2, 12)), np.minimum(relevant.sum(axis=1), 10)
    gains = np.take_along_axis(relevant, best, axis=1) @ discounts
    return float(np.mean(gains[answers > 0] / np.cumsum(discounts)[answers[answers > 0] - 1]))


if __name__ == "__main__":
    main()
