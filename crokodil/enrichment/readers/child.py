"""The process that `isolation` starts. It answers requests until standard input closes."""

import faulthandler
import json
import os
import pickle
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.enrichment.readers.contract import Format, Source
from crokodil.enrichment.readers.tidying import tidy

MAX_MEMORY = 1_500_000_000


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not get into a reply.
    with suppress(EOFError, BrokenPipeError):
        while True:
            found, source = pickle.load(sys.stdin.buffer)
            # In case the parent is killed, and its timer with it.
            faulthandler.dump_traceback_later(found.seconds + 5, exit=True)
            replies.write(json.dumps(_reply(found, source)).encode() + b"\n")
            replies.flush()
            faulthandler.cancel_dump_traceback_later()


def _reply(found: Format, source: Source) -> dict[str, Any]:
    reader = import_module(found.module)
    try:
        return vars(tidy(reader.read(source)))
    except ValidationError as error:
        return {"refusal": error.message, "code": error.code, "params": error.params}
    except MemoryError:
        return {"refusal": _("The file needs too much memory to read."), "code": "size", "params": None}
    except Exception as error:
        print(f"{found.module} failed: {error!r:.200}", file=sys.stderr)
        return {"refusal": _("The file is damaged or cut short."), "code": "damaged", "params": None}


def _limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # macOS refuses, and so does a system with a lower limit.
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the worker, which finishes its tasks.
    settings.configure(USE_I18N=False)  # The parent translates.
    _limit_memory()
    _serve()
