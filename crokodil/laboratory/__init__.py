"""Ranking and evaluating outside the pages: on a folder of data, or on what the site holds."""
