"""What the writer is busy with, for other processes to show."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass

from kg.atomic_files import write_text
from kg.errors import StorageError
from kg.layout import Layout
from kg.storage.locks import is_locked
from kg.storage.serialisation import dump, load

_INTERVAL_SECONDS = 0.5


@dataclass(frozen=True)
class Progress:
    """How far a long task has got."""

    task: str
    """Such as "ingest" or "reason"."""
    done: int
    total: int | None
    """None while it is still being counted."""
    rate: float | None = None
    """Photos a second."""
    stages: tuple[str, ...] = ()
    """Of an ingest, the stages that it has work for so far."""


class ProgressFile:
    """Writes the progress file, at most twice a second. A failure to is never a reason to stop the work."""

    def __init__(self, layout: Layout) -> None:
        self._path = layout.progress
        self._written = 0.0

    def write(self, progress: Progress) -> None:
        if (now := time.monotonic()) - self._written >= _INTERVAL_SECONDS or progress.done == progress.total:
            self._written = now
            with suppress(StorageError):
                write_text(self._path, dump(progress), sync=False)

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()


def read_progress(layout: Layout) -> Progress | None:
    try:
        progress: Progress = load(layout.progress.read_bytes(), Progress)
        # A killed writer leaves its file behind, and so does a backup of a library that was being written to.
        return progress if is_locked(layout.lock) else None
    except (OSError, ValueError):
        return None
