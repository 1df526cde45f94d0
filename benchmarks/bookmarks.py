"""A made-up browser export of any size, with words, tags and sites as unevenly used as real ones are."""

import itertools
import random
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

COMMON_WORD, COMMON_TAG = "learning", "reading"
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_ENDINGS = ["", "", "", "s", "ing", "ed", "tion", "n", "r"]


def _zipf(rng: random.Random, size: int, first: str) -> Callable[[int], list[str]]:
    """Draws from `size` made-up words, the nth of them with weight 1/n."""
    made_up = (
        "".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4))) + rng.choice(_ENDINGS) for _ in range(size)
    )
    words, weights = [first, *made_up], list(itertools.accumulate(1 / n for n in range(1, size + 2)))
    return lambda count: rng.choices(words, cum_weights=weights, k=count)


def write_bookmarks(path: Path, links: int, seed: int = 1) -> None:
    """Seven words to a title, three tags, a note on every other link, and 400 folders in 20."""
    rng = random.Random(seed)
    words, tags, sites = (
        _zipf(rng, 50_000, COMMON_WORD),
        _zipf(rng, 2000, COMMON_TAG),
        _zipf(rng, 5000, "wiki"),
    )
    folders: dict[int, list[str]] = defaultdict(list)
    for number in range(links):
        title = words(7)
        url = f"https://{sites(1)[0]}.example.org/{number}/{'-'.join(title[:3])}"
        url += rng.choices(["", f"?id={number}&utm_source=feed", "#top", "/caf%C3%A9"], [80, 10, 5, 5])[0]
        note = f"<DD>{' '.join(words(15)).capitalize()}.\n" if number % 2 else ""
        folders[rng.randrange(400)].append(
            f'<DT><A HREF="{url}" ADD_DATE="{rng.randrange(1_300_000_000, 1_790_000_000)}"'
            f' TAGS="{",".join(tags(3))}">{" ".join(title).title()}</A>\n{note}'
        )
    with path.open("w", encoding="utf-8") as file:
        file.write("<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n")
        for subject in range(20):
            file.write(f"<DT><H3>Subject {subject}</H3>\n<DL><p>\n")
            for week in range(20):
                file.write(
                    f"<DT><H3>Week {week}</H3>\n<DL><p>\n{''.join(folders[20 * subject + week])}</DL><p>\n"
                )
            file.write("</DL><p>\n")
        file.write("</DL><p>\n")
