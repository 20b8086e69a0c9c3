"""Finds changes: by events where the system sends them, and by a rescan now and then where it does not."""

from __future__ import annotations

import logging
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import closing, suppress

from ingest.files.scan import ScannedFile, Scanner
from ingest.watch.events import FolderEvents, Tree
from ingest.watch.listing import Listing
from ingest.watch.pending import PendingChanges
from ingest.watch.reach import Reach

RESCAN_SECONDS = 60.0
_CPU_SHARE, _TIME_SHARE = 1 / 300, 1 / 20
"""The most that rescans take of one core, and of the time of a slow share. Larger folders are rescanned less often."""
_DRIVE_SECONDS = 2.0
_SHARE_QUIET_SECONDS = 5.0
"""A share says late that a file has grown."""
_CLOSING_SECONDS = 2

_log = logging.getLogger(__name__)


class FolderMonitor:
    """Fills `pending` from a thread of its own, since a share that has gone can hang whoever asks about it."""

    def __init__(self, reach: Reach, rescan: float | None, announce: Callable[[str], None]) -> None:
        """`rescan` is the seconds between rescans. By default it suits the folders' size."""
        self._reach, self._interval, self._announce = reach, rescan, announce
        self.pending = PendingChanges(reach)
        self._listed, self._closing, self._rescan_asked = threading.Event(), threading.Event(), threading.Event()
        self._ended: Future[None] = Future()
        self._next_rescan = 0.0
        self._branches: set[str] = set()
        self._reported: set[str] = set()
        """The files of the last scan whose change an event had reported already."""
        self._absent: set[str] = set()
        self._thread = threading.Thread(target=self._run, name="folder-monitor", daemon=True)
        self._thread.start()

    def is_ready(self) -> bool:
        """Whether any change from now on will be found. Raises what has ended the thread, if anything has."""
        if self._ended.done():
            self._ended.result()
        return self._listed.is_set()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_CLOSING_SECONDS)

    def _run(self) -> None:
        try:
            events = FolderEvents(self._reach, self.pending, self._rescan_asked.set, self._announce)
            with closing(events), suppress(CancelledError):
                self._follow(events)
        except Exception as error:
            self._ended.set_exception(error)

    def _follow(self, events: FolderEvents) -> None:
        events.watch(self._trees())
        listing = self._scan()
        self._listed.set()
        while not self._closing.wait(min(_DRIVE_SECONDS, self._interval or _DRIVE_SECONDS)):
            prompted = events.watch(self._trees()) or self._rescan_asked.is_set()
            if prompted or time.monotonic() >= self._next_rescan:
                unreported = self.pending.changed_since_taken()
                earlier, listing = listing, self._scan()
                changes = (path for path in listing.changes_since(earlier) if path not in self._reported)
                news = [path for path in changes if not self.pending.was_taken(path, None)]
                self.pending.note_all({*news, *unreported}, quiet=0 if prompted else _SHARE_QUIET_SECONDS)

    def _scan(self) -> Listing:
        self._rescan_asked.clear()
        started, cpu_started = time.monotonic(), time.thread_time()
        listing = Listing(self._files())
        self._branches = self._branches_among(listing.folders)
        seconds, cpu_seconds = time.monotonic() - started, time.thread_time() - cpu_started
        interval = self._interval or max(RESCAN_SECONDS, cpu_seconds / _CPU_SHARE, seconds / _TIME_SHARE)
        self._next_rescan = time.monotonic() + interval
        _log.debug("Listed %d folders in %.1f s, and will again in %.0f s", len(listing.folders), seconds, interval)
        return listing

    def _files(self) -> Iterator[ScannedFile]:
        self._reported.clear()
        for found in Scanner(self._reach.exclude, self._check_open).scan(sorted(self._reach.roots)):
            if self.pending.was_taken(found.path, (found.size, found.modified_ns)) and not found.sidecars:
                self._reported.add(found.path)
            yield found

    def _check_open(self) -> None:
        if self._closing.is_set():
            raise CancelledError

    def _branches_among(self, folders: Iterable[str]) -> set[str]:
        """The links and mount points on the way to these folders, which need watches of their own."""
        passed = set(self._reach.roots)
        for folder in folders:
            if not self._reach.has_folder(folder):  # It only holds a file that was named outright.
                continue
            while folder not in passed:
                passed.add(folder)
                folder = os.path.dirname(folder)
        found = {step for step in passed - self._reach.roots if os.path.islink(step) or os.path.ismount(step)}
        return self._branches | found  # One that is gone stays, so that its return is noticed.

    def _trees(self) -> dict[str, Tree]:
        trees: dict[str, Tree] = {}
        for path in (*self._reach.roots, *self._branches):
            with suppress(OSError):
                if os.path.isdir(path):
                    trees[path] = Tree(_identity(path), recursive=True)
                elif os.path.exists(path):
                    trees.setdefault(os.path.dirname(path), Tree(_identity(os.path.dirname(path)), recursive=False))
        absent = {root for root in self._reach.roots if not os.path.exists(root)}
        for root in sorted(absent - self._absent):
            self._announce(f"{root} is not there. Its photos stay in the library, marked missing, until it is back.")
        for root in sorted(self._absent - absent):
            self._announce(f"{root} is back.")
        self._absent = absent
        return trees


def _identity(folder: str) -> tuple[int, int]:
    status = os.stat(folder)
    return status.st_dev, status.st_ino
