"""What the library's two SQLite files have in common."""

from __future__ import annotations

import sqlite3
from contextlib import suppress
from pathlib import Path

from ontology.errors import TriptychError

_BUSY_SECONDS = 60


def connect(path: Path, mode: str, *, immutable: bool = False) -> sqlite3.Connection:
    """`mode` is SQLite's: "ro", "rw", or "rwc" to create. The caller begins its own transactions."""
    if sqlite3.sqlite_version_info < (3, 35):  # For RETURNING.
        raise TriptychError(f"Triptych needs SQLite 3.35 or newer, and this Python has {sqlite3.sqlite_version}.")
    return sqlite3.connect(
        f"{without_authority(path.as_uri())}?mode={mode}&immutable={int(immutable)}",
        uri=True,
        isolation_level=None,
        check_same_thread=False,
        timeout=_BUSY_SECONDS,
    )


def without_authority(uri: str) -> str:
    """SQLite refuses the host in a Windows share's file://nas/photos, and takes it as a part of the path."""
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def keep_companion(path: Path) -> None:
    """Makes an empty journal or log where there is none, so that a backup's stale one gets overwritten."""
    with suppress(OSError):
        path.touch(0o600, exist_ok=False)


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
