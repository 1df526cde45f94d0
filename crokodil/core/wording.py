"""Numbers and stored messages in the reader's language."""

import re

from django.utils.formats import number_format
from django.utils.translation import gettext

_NUMBER = re.compile(r"\d+")


def grouped(number: int) -> str:
    """20,000 in English, and 20.000 in German."""
    return number_format(number, force_grouping=True)


def retold(stored: str) -> str:
    """Translate a message that was stored in English, with one number at most. Any other is left as it is."""
    if number := _NUMBER.search(stored):
        for placeholder in ("%d", "%g"):
            message = stored.replace(number[0], placeholder, 1)
            if (translated := gettext(message)) != message:
                return translated.replace(placeholder, number[0])
    return gettext(stored)
