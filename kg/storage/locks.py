"""Asking about a lock file without waiting for it."""

from __future__ import annotations

from pathlib import Path

from filelock import FileLock, Timeout


def is_locked(path: Path) -> bool:
    """Whether something holds the lock now. A killed process holds none, though its file stays."""
    try:
        FileLock(path).acquire(blocking=False).lock.release()
    except Timeout:
        return True
    return False
