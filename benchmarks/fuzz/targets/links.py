"""An address is found in a text, cleaned, keyed, shown and saved."""

from django.core.exceptions import ValidationError

from benchmarks.fuzz.contract import Target, require, require_storable
from benchmarks.fuzz.world import World
from crokodil.library import links
from crokodil.library.drafts import Draft
from crokodil.library.posts import save_posts


def read(data: bytes) -> str:
    text = data.decode(errors="surrogateescape")
    links.find_links(text)
    url = links.clean_url(text)
    key = links.match_key(url)
    require(url.lower().startswith(("http://", "https://", "/files/")), "It is no web address.", url)
    require(_cleaned_again(url) == url, "An address changes when it is cleaned again.", url)
    if not links.is_file(url):
        # Capitals in the scheme take it past the shortcut for plain addresses.
        require(links.match_key("HTTP" + url[4:]) == key, "The key depends on the scheme's case.", url)
    require_storable([url, key, links.readable(url), links.kind_of(url), links.at_time(url, 7)])
    return url


def _cleaned_again(url: str) -> str | None:
    try:
        return links.clean_url(url)
    except ValidationError:
        return None


def store(world: World, url: str) -> None:
    first, second = save_posts(owner=world.ana, drafts=[Draft.of(url), Draft.of(url)])
    require(first.created and not second.created, "An address does not match itself.", url)


TARGET = Target(read, store)
