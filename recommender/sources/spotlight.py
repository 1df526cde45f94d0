"""DBpedia Spotlight as an annotator.

It has no PageRank. A concept weighs the sum of its mentions' similarity scores instead, which is about how
often it is mentioned, and the weights of a chunk are scaled to sum to 1.
"""

import math
from collections import defaultdict

from recommender.knowledge.annotation import Annotator, Ranks
from recommender.knowledge.titles import Edition, normal_title
from recommender.sources.service import ServiceError
from recommender.sources.transport import PROBE_TEXT, host_of, post_form, probe_line

DEFAULT_URL = "https://api.dbpedia-spotlight.org/en/annotate"
CONFIDENCE = 0.5


class Spotlight(Annotator):
    chunk_length = 5_000

    def __init__(self, url: str, *, edition: Edition = Edition(), contact: str = "") -> None:  # noqa: B008
        """An address serves one language. The default one is changed to the edition's."""
        self.url = url.replace("/en/", f"/{edition.language}/") if url == DEFAULT_URL else url
        self.edition, self.contact = edition, contact

    def annotate_chunk(self, text: str) -> Ranks:
        answer = post_form(self.url, {"text": text, "confidence": str(CONFIDENCE)}, self.contact)
        unexpected = ServiceError(f"{host_of(self.url)} did not answer as Spotlight does.")
        if "Resources" not in answer and "@text" not in answer:
            raise unexpected
        weights = defaultdict[str, float](float)
        try:
            for mention in answer.get("Resources") or ():
                title = normal_title(self.edition.title(mention["@URI"]) or "")
                score = float(mention.get("@similarityScore", 1))
                if title and 0 < score < math.inf:
                    weights[title] += min(score, 1)
        except (KeyError, TypeError, AttributeError, ValueError, OverflowError):
            raise unexpected from None
        total = sum(weights.values())
        return {title: weight / total for title, weight in weights.items()}

    def probe(self) -> str:
        return probe_line(host_of(self.url), self.annotate(PROBE_TEXT))
