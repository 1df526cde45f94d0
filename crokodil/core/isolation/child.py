"""The process that a `Sandbox` starts. It answers requests until standard input closes."""

import faulthandler
import gc
import json
import os
import pickle
import signal
import sys
from contextlib import suppress
from typing import IO, Any

import django
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import translation
from django.utils.translation import gettext_noop

from crokodil.core.isolation import IDLE_SECONDS, Reader


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "wb", buffering=1 << 16)
    os.dup2(2, 1)  # What a library prints must not get into a reply.
    with suppress(EOFError, BrokenPipeError):
        while True:
            _end_in(2 * IDLE_SECONDS)
            told, language, seconds, memory = pickle.load(sys.stdin.buffer)
            _end_in(0)
            # In case the parent is killed, and its watch with it.
            faulthandler.dump_traceback_later(seconds + 5, exit=True)
            _limit_memory(memory)
            _configure(told, language)
            refusal = _answer(pickle.load(sys.stdin.buffer), replies)
            replies.write(b"\n" + json.dumps(refusal).encode() + b"\n")
            replies.flush()
            faulthandler.cancel_dump_traceback_later()


def _configure(told: dict[str, Any], language: str | None) -> None:
    if not settings.configured:
        settings.configure(IS_SANDBOX=True, USE_I18N=bool(told["INSTALLED_APPS"]))
    for name, value in told.items():
        setattr(settings, name, value)
    if settings.INSTALLED_APPS:
        if not apps.ready:
            django.setup(set_prefix=False)
        translation.activate(language or settings.LANGUAGE_CODE)


def _answer(reader: Reader, replies: IO[bytes]) -> dict[str, Any] | None:
    """Return the refusal, if there is one. The parent translates what is not yet translated."""
    try:
        replies.writelines(reader())
    except ValidationError as error:
        if not hasattr(error, "message"):
            return _refusal(" ".join(error.messages), None)
        return _refusal(str(error.message), error.code, error.params)
    except MemoryError:
        return _refusal(gettext_noop("The file needs too much memory to read."), "size")
    except BrokenPipeError:
        raise
    except Exception as error:
        print(f"Reading a file failed: {type(error).__name__}", file=sys.stderr)
        return _refusal(gettext_noop("The file is damaged or cut short."), "damaged")
    return None


def _refusal(message: str, code: str | None, params: object = None) -> dict[str, Any]:
    return {"message": message, "code": code, "params": params}


def _end_in(seconds: int) -> None:
    if sys.platform != "win32":
        signal.alarm(seconds)


def _limit_memory(limit: int) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # macOS refuses, and so does a system with a lower limit.
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_AS, (limit, resource.getrlimit(resource.RLIMIT_AS)[1]))


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the worker, which finishes its tasks.
    gc.set_threshold(100_000)  # Looking for cycles as often as usual would add a third to reading.
    _serve()
