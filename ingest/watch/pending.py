"""The paths that have changed, from the first sign of it until they are ready to be ingested."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass

from ingest.watch import arrival
from ingest.watch.reach import Reach

MOST_PENDING = 10_000
"""More than so many are remembered by their folders."""
_GONE_SECONDS = 3.0
"""A file that is gone may be about to turn up elsewhere, or to be saved again."""
_OPEN_SECONDS = 600.0
"""How long a program may hold a file open without writing to it, before the file is taken as it is."""

_Stamp = tuple[int, int] | None


@dataclass(eq=False)
class _Change:
    since: float
    quiet: float
    stamp: _Stamp
    open_until: float


class PendingChanges:
    """Any thread may note a change, and one takes those that have settled."""

    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        self._lock = threading.Lock()
        self._changes: dict[str, _Change] = {}
        self._taken: dict[str, _Stamp] = {}
        self.begun = 0.0
        """When a change last came while none was pending."""

    def note(self, path: str, *, is_open: bool | None = None, quiet: float = 0) -> None:
        """`is_open` says whether a program now has the file open for writing, if that is known."""
        stamp, now = _stamp(path), time.monotonic()
        with self._lock:
            if not self._changes:
                self.begun = now
            open_until = now + _OPEN_SECONDS if is_open else 0
            if is_open is None and (before := self._changes.get(path)):
                open_until = before.open_until
            self._changes[path] = _Change(now, max(quiet, arrival.QUIET_SECONDS), stamp, open_until)
            if len(self._changes) > MOST_PENDING:
                self._coarsen(now)

    def note_all(self, paths: Iterable[str], *, quiet: float = 0) -> None:
        for path in self._reach.coarser(list(paths), MOST_PENDING // 10):
            self.note(path, quiet=quiet)

    def open_files(self) -> frozenset[str]:
        now = time.monotonic()
        with self._lock:
            return frozenset(path for path, change in self._changes.items() if change.open_until > now)

    def take_settled(self) -> set[str]:
        """What is gone goes along with whatever else is ready, so that both ends of a move are seen together."""
        now = time.monotonic()
        with self._lock:
            changes = dict(self._changes)
        ready = {path for path, change in changes.items() if self._has_settled(path, change, now)}
        if ready:
            ready.update(path for path, change in changes.items() if change.stamp is None)
        with self._lock:
            ready = {path for path in ready if self._changes.get(path) is changes[path]}
            if len(self._taken) > MOST_PENDING:
                self._taken.clear()
            self._taken.update((path, self._changes.pop(path).stamp) for path in ready)
        return ready

    def was_taken(self, path: str, stamp: _Stamp) -> bool:
        """Whether the path was last taken with this size and time, or as gone. It says so only once."""
        return self._taken.pop(path, ()) == stamp

    def changed_since_taken(self) -> list[str]:
        """Two listings may agree and still hide this, as where a file came after one and went before the next."""
        with self._lock:
            taken = [(path, stamp) for path, stamp in self._taken.items() if path not in self._changes]
        return [path for path, stamp in taken if _stamp(path) != stamp]

    @staticmethod
    def _has_settled(path: str, change: _Change, now: float) -> bool:
        if now - change.since < (change.quiet if change.stamp else _GONE_SECONDS):
            return False
        before, change.stamp, change.since = change.stamp, _stamp(path), now
        if change.stamp != before:
            return False
        return before is None or not (change.open_until > now or arrival.is_arriving(path))

    def _coarsen(self, now: float) -> None:
        written = sorted(self._changes.items(), key=lambda item: item[1].open_until)[-MOST_PENDING // 10 :]
        folders = self._reach.coarser(self._changes, MOST_PENDING // 10)
        self._changes = {path: _Change(now, arrival.QUIET_SECONDS, _stamp(path), 0) for path in folders}
        self._changes.update((path, change) for path, change in written if change.open_until > now)


def _stamp(path: str) -> _Stamp:
    """A folder counts as still: each file in it is judged by itself."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return (0, 0) if os.path.isdir(path) else (status.st_size, status.st_mtime_ns)
