"""What the classes study: the lists of learning links in the public data, each with its headings."""

import csv
import gzip
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.live_site import DATA


class Link(NamedTuple):
    url: str
    title: str
    tags: tuple[str, ...]
    heading: str

    def edition(self, number: int) -> str:
        """Another address with the same words. It stands for another page on that subject."""
        address = self.url.partition("#")[0]
        return f"{address}{'&' if '?' in address else '?'}edition={number}"


def subjects() -> list[list[Link]]:
    """Those with a hundred links or more."""
    activities = {row["activity"]: row for row in _rows("activities")}
    resources = {row["resource"]: row for row in _rows("resources")}
    tags = defaultdict[str, dict[str, None]](dict)
    for row in _rows("assignments"):
        tags[row["resource"]][row["tag"]] = None
    found = defaultdict[str, dict[str, Link]](dict)
    for row in _rows("activity_assignments"):
        lineage = [activities[row["activity"]]]
        while lineage[0]["parent"]:
            lineage.insert(0, activities[lineage[0]["parent"]])
        link, heading = resources[row["resource"]], lineage[:2][-1]["title"]
        found[lineage[0]["activity"]][link["url"]] = Link(
            link["url"], link["title"], tuple(tags[row["resource"]]), heading
        )
    return [list(links.values()) for links in found.values() if len(links) >= 100]


def _rows(table: str) -> Iterator[dict[str, str]]:
    with gzip.open(DATA / "learnlists" / f"{table}.csv.gz", "rt", encoding="utf-8") as file:
        yield from csv.DictReader(file)
