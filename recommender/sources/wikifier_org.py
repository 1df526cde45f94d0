"""The Wikifier of Brank et al. (2017) at wikifier.org, which EMBEDD-ER was published with."""

import math
from textwrap import shorten
from typing import Any
from urllib.parse import quote_plus

from recommender.knowledge.annotation import KEPT_SQUARES, Annotator, Ranks
from recommender.knowledge.titles import Edition, normal_title
from recommender.sources.service import ServiceError
from recommender.sources.transport import PROBE_TEXT, host_of, post_form, probe_line

DEFAULT_URL = "https://www.wikifier.org/annotate-article"

_SETTINGS = {
    "pageRankSqThreshold": str(KEPT_SQUARES),
    "applyPageRankSqThreshold": "true",
    "nTopDfValuesToIgnore": "200",
    "nWordsToIgnoreFromList": "200",
    "maxMentionEntropy": "3",
    "minLinkFrequency": "2",
} | dict.fromkeys(["support", "ranges", "includeCosines", "wikiDataClasses", "wikiDataClassIds"], "false")


class WikifierOrg(Annotator):
    chunk_length = 9_000

    def __init__(
        self,
        url: str,
        key: str,
        *,
        edition: Edition = Edition(),  # noqa: B008
        contact: str = "",
    ) -> None:
        self.url, self._key, self.edition, self.contact = url, key.strip(), edition, contact

    def annotate_chunk(self, text: str) -> Ranks:
        host = host_of(self.url)
        if not self._key:
            raise ServiceError(f"{host} needs a user key.")
        fields = _SETTINGS | {"userKey": self._key, "lang": self.edition.language, "text": text}
        answer = post_form(self.url, fields, self.contact)
        if answer.get("error"):
            raise ServiceError(f"{host} refused: {self._without_key(str(answer['error']))}")
        try:
            return _ranks(answer["annotations"])
        except (KeyError, TypeError, AttributeError, ValueError, OverflowError):
            raise ServiceError(f"{host} did not answer as Wikifier does.") from None

    def probe(self) -> str:
        return probe_line(host_of(self.url), self.annotate(PROBE_TEXT))

    def _without_key(self, message: str) -> str:
        for form in (self._key, quote_plus(self._key)):
            message = message.replace(form, "[key]")
        return shorten(message, 200, placeholder="…")


def _ranks(annotations: list[dict[str, Any]]) -> Ranks:
    pairs = (
        (normal_title(each.get("title") or ""), float(each.get("pageRank") or 0)) for each in annotations
    )
    return {title: rank for title, rank in pairs if title and 0 < rank < math.inf}
