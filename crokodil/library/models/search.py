from django.db import models

from crokodil.library.models.posts import Post
from crokodil.library.models.tags import UNCHECKED

TITLE_INDEXED = 64
"""Characters. PostgreSQL would refuse to index the terms of a very long title."""
TITLE_START = models.Func(
    "title", template=f"substr(%(expressions)s, 1, {TITLE_INDEXED})", output_field=models.TextField()
)


class SearchEntry(models.Model):
    """A post's search terms, with spaces between. Each database's own index is built over this table.

    On SQLite, a migration that rebuilds the table must restore the triggers that feed that index.
    """

    post = models.OneToOneField(
        Post, models.CASCADE, primary_key=True, related_name="search_entry", **UNCHECKED
    )
    title = models.TextField()
    tags = models.TextField()
    notes = models.TextField(help_text="The note, the description and the address.")
    marks = models.TextField(help_text="What operators such as site: look for.")
    keywords = models.TextField(help_text="The stems that the body uses most, commonest first.")
    body = models.TextField(help_text="The full texts.")

    class Meta:
        verbose_name_plural = "search entries"
        indexes = [models.Index(TITLE_START, name="entries_by_title")]

    def __str__(self) -> str:
        return f"Post {self.post_id}"
