"""Feeds, sitemaps and repositories that fill the catalogue."""
