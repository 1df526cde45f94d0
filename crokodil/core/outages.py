"""Errors that come from what the site runs on, and not from its code or its users."""

import errno
import sqlite3
from enum import Enum, auto

_FULL = (errno.ENOSPC, errno.EDQUOT)
_SQLITE_AWAY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
_POSTGRES_FULL, _POSTGRES_AWAY = "53100", ("08", "53", "57")  # Connections, resources, shutdowns.
_UNREACHABLE = {  # By name, since the settings use this module, and S3's client need not be installed.
    "botocore.exceptions.ConnectionError",
    "botocore.exceptions.HTTPClientError",
    "kombu.exceptions.OperationalError",
    "redis.exceptions.ConnectionError",
    "redis.exceptions.TimeoutError",
}


class Outage(Enum):
    DISK_FULL = auto()
    UNREACHABLE = auto()


def cause_of_outage(error: BaseException | None) -> BaseException | None:
    """The first in its chain. Django wraps the drivers' errors, and cleaning up can raise further ones."""
    if error is None:
        return None
    return cause_of_outage(error.__cause__ or error.__context__) or (error if _outage(error) else None)


def outage_behind(error: BaseException | None) -> Outage | None:
    return _outage(cause) if (cause := cause_of_outage(error)) else None


def _outage(error: BaseException) -> Outage | None:
    kinds = {f"{kind.__module__}.{kind.__name__}" for kind in type(error).__mro__}
    sqlite, postgres = getattr(error, "sqlite_errorcode", 0) & 0xFF, getattr(error, "sqlstate", None)
    if getattr(error, "errno", None) in _FULL or sqlite == sqlite3.SQLITE_FULL or postgres == _POSTGRES_FULL:
        return Outage.DISK_FULL
    lost_postgres = "psycopg.OperationalError" in kinds and (postgres or "08").startswith(_POSTGRES_AWAY)
    return Outage.UNREACHABLE if lost_postgres or sqlite in _SQLITE_AWAY or kinds & _UNREACHABLE else None
