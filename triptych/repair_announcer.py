"""Says how a library's upgrade or rebuild is getting on. Any command may have to wait for one."""

from __future__ import annotations

import time
from collections.abc import Callable

from kg.storage.progress import Progress

_INTERVAL_SECONDS = 5
_TASKS = {
    "upgrade": "Upgrading the library's format",
    "verify": "Checking the upgraded library",
    "rebuild": "Building the graph and the search index",
}


class RepairAnnouncer:
    """Turns progress into a line when a task begins, and another every few seconds."""

    def __init__(self, announce: Callable[[str], None]) -> None:
        self._announce = announce
        self._announced = 0.0

    def __call__(self, progress: Progress) -> None:
        if progress.done == 1 or time.monotonic() - self._announced >= _INTERVAL_SECONDS:
            self._announced = time.monotonic()
            self._announce(f"{_TASKS[progress.task]}: photo {progress.done:,} of {progress.total:,}.")
