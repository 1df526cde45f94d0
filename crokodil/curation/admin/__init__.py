"""The Curation section of the admin site, one page a module."""

from crokodil.curation.admin import catalogue, links, log, posts, reports, rulings, tags

__all__ = ["catalogue", "links", "log", "posts", "reports", "rulings", "tags"]
