"""Backups and whole databases, as the tests look at them."""

import io
import json
import tarfile
from zipfile import ZipFile

from django.apps import apps
from django.core.management import call_command
from django.db.models import BooleanField, ExpressionWrapper, Q

from scripts.store_release import STORED

RELEASES = sorted(folder for folder in STORED.iterdir() if folder.is_dir())


def run(*arguments):
    """What the command printed, progress first."""
    out, err = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=err)
    return err.getvalue() + out.getvalue()


def unpack(release, folder, settings):
    """A stored site's files, in place of this one's."""
    with tarfile.open(release / "site.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    settings.MEDIA_ROOT = folder / "files"
    on_disk = {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    settings.STORAGES = {**settings.STORAGES, "default": on_disk}


def tables():
    models = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if not model._meta.proxy}


def all_rows():
    """Read by the ORM, with content types by name, and of jobs only whether they are done."""
    return {
        name: list(model._base_manager.order_by("pk").values_list(*map(_column, model._meta.concrete_fields)))
        for name, model in tables().items()
        if name != "django_content_type"
    }


def _column(field):
    if field.name == "due_at":
        return ExpressionWrapper(Q(due_at=None), BooleanField())
    return "content_type__model" if field.name == "content_type" else field.attname


def members(backup):
    with ZipFile(backup) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def manifest_of(backup):
    return json.loads(members(backup)["manifest.json"])


def rewrite(backup, changed=None, **stated):
    """With other members, or none where one is None, and other entries in its manifest."""
    manifest = json.dumps(manifest_of(backup) | stated)
    contents = members(backup) | {"manifest.json": manifest} | (changed or {})
    with ZipFile(backup, "w") as archive:
        for name, content in contents.items():
            if content is not None:
                archive.writestr(name, content)
