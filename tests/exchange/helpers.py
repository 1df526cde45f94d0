import gzip
import json

from crokodil.exchange.formats import library_json, read_entries
from crokodil.exchange.importer import Importer, Summary, batches
from crokodil.exchange.scope import Scope

# Turning LaTeX into text is slow, so this takes minutes to read, and passes every check of its size.
SLOW_FILE = gzip.compress(b"@misc{a, url={https://e.org/}, abstract={%s}}\n" % (b"{a}" * 16_000) * 1000)


def bookmarks(body):
    return f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{body}\n</DL><p>".encode()


def folder(name, body):
    return f"<DT><H3>{name}</H3>\n<DL><p>\n{body}\n</DL><p>\n"


def link(url, title="", attributes=""):
    return f'<DT><A HREF="{url}" {attributes}>{title}</A>\n'


def import_file(user, content, audience=None):
    importer, summary = Importer(user, audience), Summary()
    for batch in batches(read_entries(content)):
        importer.store(batch, summary)
    return summary


def export(user):
    return json.loads("".join(library_json.write(Scope(user))))


def counts(summary):
    return summary.added, summary.merged, summary.skipped
