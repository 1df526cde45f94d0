"""What the site's workers would find the posts of a data set to be about."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from crokodil.core.commands import Progress
from recommender.about import About
from recommender.content.reading import Reader
from recommender.corpus import Post

_REPORTED_EVERY = 500


class PostReader:
    """Reads each distinct text once, on all cores."""

    def __init__(self, reader: Reader | None = None, progress: Progress = lambda _: None) -> None:
        self.reader, self._progress = reader or Reader(), progress
        self._read: dict[str, About] = {}

    def __call__(self, posts: Sequence[Post]) -> list[Post]:
        if self.reader.model is None and self.reader.pack is None:
            return list(posts)
        new = [text for text in dict.fromkeys(post.text for post in posts) if text not in self._read]
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            for done, (text, about) in enumerate(zip(new, pool.map(self._about, new), strict=True)):
                if done % max(_REPORTED_EVERY, len(new) // 10) == 0:
                    self._progress(f"Reading texts: {done:,} of {len(new):,}")
                self._read[text] = about
        finally:
            pool.shutdown(cancel_futures=True)
        return [replace(post, about=self._read[post.text]) for post in posts]

    def _about(self, text: str) -> About:
        title, _, rest = text.partition("\n")
        return self.reader.read(title, rest.strip())
