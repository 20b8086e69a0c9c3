"""Decides what to ingest next: fresh changes first, then work that gave way to them, then what failed before."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from ingest.failures import StageFailing
from ingest.summary import Summary
from ingest.watch.batch import Batch, BatchResult
from ingest.watch.monitor import FolderMonitor
from ingest.watch.process import Ending, IngestProcess
from ingest.watch.reach import Reach
from kg.errors import LibraryBusy

IDLE_SECONDS = 30.0
"""How long the models stay loaded after their last batch."""
_TICK_SECONDS = 0.25
_MOST_PATHS = 1000
"""A batch of more is given by its folders."""
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 30.0, 3600.0


@dataclass(frozen=True)
class WatchOptions:
    """How to watch, and whom to tell."""

    exclude: Sequence[str]
    rescan: float | None
    stop: threading.Event
    announce: Callable[[str], None]
    on_ready: Callable[[], None]
    on_summary: Callable[[Summary], None]


class Watcher:
    """Ingests some roots, and then each change in them, until it is stopped. Between batches it holds no lock."""

    def __init__(self, roots: list[str], process: IngestProcess, options: WatchOptions) -> None:
        self._roots, self._process, self._options = roots, process, options
        self._fresh: set[str] = set()
        self._interrupted = Batch()
        self._failed = Batch()
        self._retry_at, self._retry_after = 0.0, _FIRST_RETRY_SECONDS

    def run(self) -> None:
        options = self._options
        with closing(self._process):
            if not (opened := self._attempt(Batch(), lambda: False)):
                return
            if not isinstance(opened, BatchResult):
                raise opened
            self._roots = opened.roots
            self._reach = Reach(self._roots, options.exclude)
            self._interrupted = Batch(frozenset(self._roots), whole=True)
            with closing(FolderMonitor(self._reach, options.rescan, options.announce)) as self._monitor:
                options.on_ready()
                self._keep_up()

    def _keep_up(self) -> None:
        worked = time.monotonic()
        while not self._options.stop.is_set():
            if self._monitor.is_ready() and (batch := self._next_batch()):
                self._ingest(batch)
                worked = time.monotonic()
                continue
            if time.monotonic() - max(worked, self._monitor.pending.begun) < IDLE_SECONDS:
                self._process.start()
            else:
                self._process.close()
            self._options.stop.wait(_TICK_SECONDS)

    def _has_fresh(self) -> bool:
        self._fresh = self._reach.coarser(self._fresh | self._monitor.pending.take_settled(), _MOST_PATHS)
        return bool(self._fresh)

    def _next_batch(self) -> Batch | None:
        if self._has_fresh():
            batch, self._fresh = Batch(frozenset(self._fresh)), set()
        elif self._interrupted.paths:
            batch, self._interrupted = self._interrupted, Batch()
        elif self._failed.paths and time.monotonic() >= self._retry_at:
            batch, self._failed = self._failed, Batch()
        else:
            return None
        return batch

    def _ingest(self, batch: Batch) -> None:
        ending = self._attempt(batch, self._has_fresh)
        if isinstance(ending, BatchResult):
            self._monitor.pending.note_all(ending.postponed)
            if not ending.finished:
                self._interrupted = self._merged(self._interrupted, batch)
            if not self._failed.paths:
                self._retry_after = _FIRST_RETRY_SECONDS
            self._options.on_summary(ending.summary)
        elif ending and batch.whole and not isinstance(ending, StageFailing):
            raise ending  # It ends as an ingest would, since it has never caught up.
        elif ending:
            self._failed = self._merged(self._failed, Batch(batch.paths))
            self._retry_at = time.monotonic() + self._retry_after
            warning = f"{ending} Trying again in {self._retry_after:,.0f} s."
            self._retry_after = min(4 * self._retry_after, _LAST_RETRY_SECONDS)
            self._options.on_summary(Summary(warnings=warning.splitlines()))

    def _attempt(self, batch: Batch, is_wanted: Callable[[], bool]) -> Ending | None:
        """Waits for as long as another command writes to the library. None if it was stopped."""
        announced = False
        while True:
            if batch.paths:
                batch = replace(batch, open_files=self._monitor.pending.open_files())
            ending = self._process.run(self._roots, batch, is_wanted, self._options.stop)
            if not isinstance(ending, LibraryBusy):
                return ending
            if not announced:
                self._options.announce("Waiting for another command to finish writing to the library.")
                announced = True

    def _merged(self, one: Batch, other: Batch) -> Batch:
        return Batch(frozenset(self._reach.coarser(one.paths | other.paths, _MOST_PATHS)), one.whole or other.whole)
