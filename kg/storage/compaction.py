"""Lets the graph's store finish merging its files, which it gives up whenever it is closed.

Each publish adds small files. Merging them with large ones takes seconds, so a writer that only applies a correction
never gets through it, and at twenty unmerged files RocksDB makes the next write wait for all of it.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

MANY_PHOTOS = 200
"""A writer that has stored so many leaves more to merge than a correction gives time for."""
MOST_NEW_FILES = 50
"""About five for each of the store's tables."""

_POLL_SECONDS = 0.03
_STILL_POLLS = 10


def count_tables(names: Collection[str]) -> int:
    return sum(name.endswith(".sst") for name in names)


def wait_for_merging(store: Path, go_on: Callable[[], bool]) -> bool:
    """Oxigraph does not say when a compaction ends, so this waits until the files are still. False if cut short."""
    before, still = None, 0
    while still < _STILL_POLLS:
        if not go_on():
            return False
        time.sleep(_POLL_SECONDS)
        now = None
        with suppress(FileNotFoundError):
            now = {path.name: path.stat().st_size for path in store.glob("*.sst")}
        before, still = now, still + 1 if now is not None and now == before else 0
    return True
