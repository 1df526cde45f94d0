"""Making the search index of the pack in use: first its words, then the vectors, some seconds at a time."""

import time

from django.utils.translation import gettext as _

from crokodil.knowledge.models import IndexRun
from crokodil.knowledge.tools import Tools

_SECONDS_PER_RUN = 10  # Then the posts that wait to be studied get their turn.


def backlog(tools: Tools) -> int:
    """Count the articles that cannot be searched yet by their words, or else by the model in use."""
    if (index := tools.index) is None:
        return 0
    if (words := index.words) is None:
        return len(index.pack) or 1
    return len(words.concepts) - index.embedded(tools.versions.model) if tools.versions.model else 0


def run(job: IndexRun) -> None:
    tools, until = Tools(), time.monotonic() + _SECONDS_PER_RUN
    if (index := tools.index) is None:
        return job.end()
    try:
        index.index_words()
        while (model := tools.reader.model) and index.embed_more(model):
            if not job.keep_alive() or time.monotonic() > until:
                break
    except OSError as error:
        return job.end(_("The pack’s search index cannot be written: %s.") % (error.strerror or error))
    return job.end(tools.lack)
