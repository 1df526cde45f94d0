"""The people and posts that inputs meet. Nothing is committed, so no job starts and nothing is fetched."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from crokodil.accounts.people import create_user
from crokodil.library.drafts import Draft
from crokodil.library.groups import create_group
from crokodil.library.posts import save_posts
from crokodil.library.tags import parse_tags
from crokodil.lms.models import StatementKey
from crokodil.lms.xapi.keys import issue_key

TEXTS = [
    "How a cell divides: mitosis and the cell wall, in C++ and C#.",
    "Die Zellteilung und das Wasserkraftwerk: Größe, Übung, Kürbis. İstanbul, ﬁn, cafe\u0301, ½.",
    "细胞分裂是生物学的基础。ひらがなとカタカナー ภาษาไทย 한국어 😀",
]


class World:
    def __init__(self) -> None:
        self.teacher = create_user("tess", teacher=True)
        self.ana, self.ben = create_user("ana"), create_user("ben")
        self.group = create_group(user=self.teacher, name="9b")
        issue_key(teacher=self.teacher, group=self.group)
        self.key = StatementKey.objects.get(group=self.group)
        tags = parse_tags("cells, person:Marie Curie")
        drafts = [
            Draft.of(f"https://example.org/{n}", title=text[:20], note=text, text=text * 40, tags=tags)
            for n, text in enumerate(TEXTS)
        ]
        self.posts = [saved.post for saved in save_posts(owner=self.teacher, drafts=drafts)]


@contextmanager
def rolled_back() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@contextmanager
def scratch_world() -> Iterator[World]:
    with rolled_back():
        yield World()
