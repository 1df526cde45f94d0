"""Links and tags that are likely the same. They are only suggested: an admin decides."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from urllib.parse import parse_qs

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from crokodil.core.text import searchable
from crokodil.curation.merging import MAX_AT_ONCE
from crokodil.library.sharing import shared_posts, shared_resources, shared_tags

POSTS_COMPARED = 200_000
_SAME_TITLE = 4  # More pages of a site than that under one title have the site's name, or "Sign in".

_AMP_CACHE = re.compile(r"^(?:[\w-]+\.cdn\.ampproject\.org/[cv]|google\.com/amp)/(?:s/)?(?:www\.)?")
_MOBILE = re.compile(r"(?:^|(?<=\.))(?:m|mobile|amp|www\d)\.(?=[^.]+\.)")
_ENDING = re.compile(r"(?:[/.]amp|/(?:index|default))?(?:\.(?:html?|php|aspx?))?$")
_PRESENTATION = re.compile(r"amp(=.*)?|outputtype=amp|m=[01]|(ref|source|si|feature|share)=.*")
_YOUTUBE = re.compile(r"(?:youtu\.be|youtube(?:-nocookie)?\.com/(?:embed|shorts|live|v))/([\w-]+)")
_ARXIV = re.compile(r"arxiv\.org/(?:abs|pdf)/(.+?)(?:v\d+)?(?:\.pdf)?")
_PLURAL = re.compile(r"(?<=\w{2})(?:ies|ie|y)$|(?<=\w{3})(?:es|e|(?<!s)s)$")


def similar_links() -> list[list[int]]:
    """Groups of resources whose addresses are variants, or that have one title on one site."""
    posts = shared_posts().filter(resource__in=shared_resources()).exclude(url__startswith="/")
    posts = posts.order_by("-pk")[:POSTS_COMPARED]
    keys, titles = {}, set()
    for pk, key, title in posts.values_list("resource", "resource__key", "title"):
        if pk not in keys:
            keys[pk] = loose_key(key)
        if title:
            titles.add((pk, (keys[pk].partition("/")[0], searchable(title))))
    by_title = [group for group in _grouped(titles) if len(group) <= _SAME_TITLE]
    return _joined([*_grouped(keys.items()), *by_title])


def loose_key(key: str) -> str:
    """A match key without what mobile, AMP, embedded and index pages add."""
    address, _mark, query = _AMP_CACHE.sub("", key).partition("?")
    host, slash, path = address.partition("/")
    host = _MOBILE.sub("", host)
    address = host + slash + path
    if video := _YOUTUBE.fullmatch(address):
        return f"youtube.com/{video[1]}"
    if address == "youtube.com/watch" and (videos := parse_qs(query).get("v")):
        return f"youtube.com/{videos[0]}"
    if paper := _ARXIV.fullmatch(address):
        return f"arxiv.org/{paper[1]}"
    page = host + _ENDING.sub("", f"{slash}{path}".lower().replace("/amp/", "/"))
    fields = [field for field in query.split("&") if field and not _PRESENTATION.fullmatch(field.lower())]
    return "?".join([page, *fields])


def similar_tags() -> list[list[int]]:
    """Groups that differ only in type, accents, spaces, hyphens or an English plural."""
    return _joined(_grouped((pk, loose_label(key)) for pk, key in shared_tags().values_list("pk", "key")))


def loose_label(key: str) -> str:
    joined = re.sub(r"(?<!\d)[\s_-]+|[\s_-]+(?!\d)", "", searchable(key))
    return _PLURAL.sub("", joined) or key


def _grouped(pairs: Iterable[tuple[int, Hashable]]) -> list[list[int]]:
    groups = defaultdict(list)
    for pk, mark in pairs:
        groups[mark].append(pk)
    return [group for group in groups.values() if len(group) > 1]


def _joined(groups: list[list[int]]) -> list[list[int]]:
    """Groups that overlap become one. The largest come first."""
    if not groups:
        return []
    ids, ends = np.unique([(group[0], pk) for group in groups for pk in group], return_inverse=True)
    starts, stops = ends.reshape(-1, 2).T
    graph = coo_array((np.ones(len(starts)), (starts, stops)), shape=(len(ids), len(ids)))
    joined = _grouped(zip(ids.tolist(), connected_components(graph, directed=False)[1].tolist(), strict=True))
    return [group[:MAX_AT_ONCE] for group in sorted(joined, key=lambda group: (-len(group), group))]
