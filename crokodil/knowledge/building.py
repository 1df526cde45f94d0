"""Building a pack in the background. It gets a process of its own, for the memory and the time it takes."""

import logging
import os
import subprocess
import sys

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from crokodil.knowledge.models import PackBuild, Services
from crokodil.knowledge.outside import is_address
from crokodil.knowledge.starter_pack import starter_wiki
from crokodil.knowledge.tools import Tools, shelf
from recommender.knowledge.index import ArticleIndex
from recommender.knowledge.pack import PackError

logger = logging.getLogger(__name__)


def install_starter_pack() -> None:
    """Unless there is a pack, or one is being built. A site works without it."""
    try:
        if Tools().pack is None:
            ArticleIndex(shelf().install(starter_wiki())).index_words()
    except (PackError, OSError) as error:
        logger.warning("The starter pack was not installed: %s", error)


@transaction.atomic
def request_build(dump: str, vectors: str = "built-in") -> None:
    """It begins within seconds or, for an address while the site is offline, once it no longer is."""
    Services.locked()
    if PackBuild.current().is_running:
        raise ValidationError(_("A pack is being built. Wait for it, or stop it first."))
    PackBuild(pk=PackBuild.current().pk, dump=dump, vectors=vectors).save()


def waits_to_be_online(build: PackBuild) -> bool:
    return build.is_wanted and settings.OFFLINE and is_address(build.dump)


@transaction.atomic
def stop_build() -> bool:
    """Stop building a pack, and return whether one was being built."""
    Services.locked()
    was_running = PackBuild.current().is_wanted
    PackBuild.objects.all().delete()
    return was_running


def run(job: PackBuild) -> None:
    command = [sys.executable, "-m", "crokodil", "build_knowledge", f"--vectors={job.vectors}"]
    command += [f"--contact={Services.current().contact}", "--", job.dump]
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "crokodil.settings",
        "CROKODIL_DATA_DIR": str(settings.KNOWLEDGE_DIR.parent),
        "CROKODIL_OFFLINE": str(settings.OFFLINE),
        "PYTHONIOENCODING": "utf-8",
    }
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, encoding="utf-8", errors="replace", **pipes) as child:  # type: ignore[call-overload]
        said = ""
        for line in child.stderr:
            if not job.keep_alive(progress=(said := line.strip())):
                return  # Its next report finds the pipe closed, and it clears up and ends.
    if child.returncode < 0:
        said = _("The build was killed, perhaps for lack of memory.")
    job.end(said.removeprefix("CommandError: ") or _("The build failed.") if child.returncode else "")
