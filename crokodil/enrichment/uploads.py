"""Files that learners upload: checking, storing, reading and handing them out."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q, Sum
from django.http import FileResponse, Http404
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.core import files
from crokodil.core.text import one_line
from crokodil.enrichment import findings, readers
from crokodil.enrichment.gaps import gaps_of
from crokodil.enrichment.models import UPLOADS, Upload
from crokodil.library import links, posts, writer
from crokodil.library.changes import Text
from crokodil.library.links import Kind
from crokodil.library.models import Post, PostText

MAX_BYTES = 100 * 2**20
_MAX_NAME = 150


@dataclass(frozen=True)
class File:
    """A file that is of a kind which we take."""

    name: str
    kind: str
    content: bytes

    @classmethod
    def of(cls, name: str, content: bytes) -> "File":
        """Its name gets the ending of what it holds, so that no text is ever downloaded as a program."""
        _check_size(len(content))
        name = "".join(filter(str.isprintable, one_line(name))).replace("\\", "/").rpartition("/")[2]
        kind = readers.recognise_file(content, name=name)
        endings, ending = _endings(kind, content), PurePosixPath(name).suffix
        if ending.lower() in (".pdf", ".pptx", ".docx") and ".txt" in endings:
            raise ValidationError(_("The file is damaged: it is not what its name says."))
        if ending.lower() not in endings:
            name, ending = name + endings[0], endings[0]
        return cls((name.removesuffix(ending)[:_MAX_NAME] or "file") + ending, kind, content)

    @classmethod
    def sent(cls, file: UploadedFile) -> "File":
        _check_size(file.size or 0)
        return cls.of(file.name or "", file.read())

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def url(self) -> str:
        return links.file_url(self.digest, self.name)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValidationError(_("The file is larger than %d MB.") % (MAX_BYTES >> 20))


def _endings(kind: str, content: bytes) -> tuple[str, ...]:
    if kind == Kind.CAPTIONS:
        return (".vtt", ".srt") if b"WEBVTT" in content[:100] else (".srt", ".vtt")
    if kind == Kind.DOCUMENT:
        return (".docx",) if content.startswith(b"PK\x03\x04") else (".txt", ".md", ".markdown")
    return (".pdf",) if kind == Kind.PDF else (".pptx",)


def _check(post: Post, file: File) -> None:
    if post.is_file and links.match_key(post.url) != links.match_key(file.url):
        raise ValidationError(_("This post is another file. Upload the new one as a post of its own."))
    if not post.is_file and file.kind != Kind.CAPTIONS:
        raise ValidationError(_("Only captions, as a .vtt or .srt file, can be attached to a link."))
    if not post.is_file and post.kind not in (Kind.PAGE, Kind.VIDEO, Kind.AUDIO):
        raise ValidationError(_("Captions go with a link to a video or a recording."))
    others = Upload.objects.filter(post__owner=post.owner).exclude(post=post)
    used = others.aggregate(
        kept=Sum("size", filter=Q(post__deleted_at=None), default=0), all=Sum("size", default=0)
    )
    room, megabytes = settings.UPLOAD_QUOTA - len(file.content), settings.UPLOAD_QUOTA >> 20
    if used["kept"] > room:
        raise ValidationError(_("Your uploads would take more than %d MB. Delete some first.") % megabytes)
    if used["all"] > room + settings.UPLOAD_QUOTA:
        raise ValidationError(
            _("The uploads that you deleted take too much room until they are removed for good.")
        )


@transaction.atomic
def attach(post: Post, file: File, *, by_owner: bool = True) -> None:
    """Store the file that the post is, or its video's captions in place of any earlier ones."""
    writer.lock(post.owner)
    if Upload.objects.filter(post=post, digest=file.digest).exists():
        return
    with posts.changing(post, by_owner=by_owner) as change:
        _check(change.post, file)
        Upload.objects.filter(post=post).delete()
        content = ContentFile(file.content, name=file.name)
        Upload(post=post, file=content, name=file.name, size=content.size, digest=file.digest).enqueue()
        change.texts[PostText.Origin.FILE] = Text()
        if post.is_file:
            change.post.found_kind = file.kind
        elif change.post.kind != Kind.AUDIO:
            change.post.found_kind = Kind.VIDEO


@transaction.atomic
def remove_captions(post: Post) -> None:
    if post.is_file:
        raise ValidationError(_("This post is the file. Delete the post to remove it."))
    writer.lock(post.owner)
    if Upload.objects.filter(post=post).delete()[0]:
        with posts.changing(post) as change:
            change.texts[PostText.Origin.FILE] = Text()
            change.post.found_kind, change.post.minutes, change.post.unread = "", 0, True


def read(upload: Upload) -> None:
    """A file that cannot be read is kept all the same, and can be downloaded."""
    document, reason = None, ""
    try:
        with upload.file.open("rb") as file:
            document = readers.read_file(file.read(), name=upload.name)
    except ValidationError as error:
        if error.code == "busy":
            return  # It stays due.
        reason = " ".join(error.messages)
    gaps = gaps_of(document) if document else []
    with transaction.atomic():
        writer.lock(upload.post.owner)
        if upload.leased_row().update(due_at=None, error=reason, gaps=gaps) and document:
            with posts.changing(upload.post, by_owner=False) as change:
                findings.take_file(change, document)


def digest_behind(post: Post) -> str:
    """Of the file that it is, or points to, or has as captions. Empty if there is none."""
    attached = Upload.objects.filter(post=post).values_list("digest", flat=True).first()
    return attached or (post.url.split("/")[2] if links.is_file(post.url) else "")


def download(viewer: User, digest: str) -> FileResponse:
    """A file, if the viewer may see a post with which it was uploaded. It is saved, never shown or run."""
    post = Post.objects.visible_to(viewer).filter(upload__digest=digest).order_by("pk").first()
    if post is None or not default_storage.exists(post.upload.file.name):
        raise Http404
    upload = post.upload
    headers = {"Content-Security-Policy": "sandbox; default-src 'none'", "Cache-Control": "private, no-store"}
    return FileResponse(upload.file.open("rb"), as_attachment=True, filename=upload.name, headers=headers)


def remove_orphans() -> None:
    files.remove_orphans(UPLOADS, Upload.objects.values_list("file", flat=True))
