"""Checks a large file's SHA-256 once, and again only when the file has changed."""

from __future__ import annotations

import hashlib
import logging
import os
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

_log = logging.getLogger(__name__)


def has_sha256(path: Path, expected: str) -> bool:
    return _verified(path, expected, _receipt(path, expected))


def note_verified(path: Path, sha256: str) -> None:
    """Records that the file, as it is now, has this hash."""
    receipt = _receipt(path, sha256)
    try:
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.touch()
    except OSError as error:  # The next process hashes the file again, which costs only time.
        _log.debug("Could not record that %s is verified: %s", path, error)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _verified(path: Path, expected: str, receipt: Path) -> bool:
    if os.path.exists(receipt):
        return True
    _log.info("Checking the hash of %s", path)
    if (found := sha256_of(path)) != expected:
        _log.info("%s has SHA-256 %s, and should have %s", path, found, expected)
        return False
    note_verified(path, expected)
    return True


def _receipt(path: Path, sha256: str) -> Path:
    """An empty file named after the checked file's state. It is kept apart, since a models folder may be read-only."""
    status = path.stat()
    state = repr((str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns, sha256))
    return user_cache_path("triptych", appauthor=False) / "verified" / hashlib.sha256(state.encode()).hexdigest()
