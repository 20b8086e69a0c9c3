"""Decides when a long run gives way to other work, such as a watcher's new photos."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator

from ingest.workers.job import Job

_SHORTEST_TURN_SECONDS = 3
_WORK_FOR_EACH_START = 3


class Turn:
    """The time for which a run goes on although other work is waiting. It is made when the run starts."""

    def __init__(self, others_wait: Callable[[], bool]) -> None:
        self._others_wait = others_wait
        self._started = time.monotonic()
        self._ends: float | None = None
        self.gave_way = False

    def during(self, jobs: Iterator[Job]) -> Iterator[Job]:
        """The jobs, until the turn is over and other work is waiting."""
        for job in jobs:
            now = time.monotonic()
            if self._ends is None:  # All that came before the first job must be done again after giving way.
                self._ends = now + max(_SHORTEST_TURN_SECONDS, _WORK_FOR_EACH_START * (now - self._started))
            elif now > self._ends and self._others_wait():
                self.gave_way = True
                return
            yield job
