"""Comparing usernames without regard to case. The databases' own folding differs, and SQLite's is ASCII."""

import unicodedata

from django.db import models

from crokodil.core.text import caseless


def fold(username: str) -> str:
    """Return what all spellings of a username have in common. Accents count; the dot on a Turkish i cannot,
    because "I" is the capital of two letters.
    """
    dotted = caseless(username).replace("\N{LATIN SMALL LETTER DOTLESS I}", "i")
    return unicodedata.normalize("NFKC", dotted.replace("i\N{COMBINING DOT ABOVE}", "i"))


class FoldedUsernameField(models.TextField):
    """Holds the row's folded username. It fills itself in whenever it is stored, in bulk too."""

    def pre_save(self, model_instance: models.Model, add: bool) -> str:
        folded = fold(model_instance.serializable_value("username"))
        setattr(model_instance, self.attname, folded)
        return folded
