"""The operating system's reports of changed files, through watchdog."""

from __future__ import annotations

import errno
import os
import sys
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from ingest.watch.pending import PendingChanges
from ingest.watch.reach import Reach

_WANTED: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileAttribEvent, events.FileClosedEvent),
    *(events.FileMovedEvent, events.FileDeletedEvent, events.EventsLostEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent),
]
_REPORTS_CLOSING = sys.platform == "linux"
_JUST_NOW_SECONDS = 5


class Tree(NamedTuple):
    """A folder to watch. Where one of these differs from before, as on a drive that came back, it is watched anew."""

    identity: tuple[int, int]
    recursive: bool


class FolderEvents:
    """Notes each change below some folders as pending. One thread at a time may say which folders."""

    def __init__(
        self, reach: Reach, pending: PendingChanges, rescan: Callable[[], None], announce: Callable[[str], None]
    ) -> None:
        """`rescan` is called where events cannot tell what has changed."""
        self._reach, self._pending, self._rescan, self._announce = reach, pending, rescan, announce
        self._observer = Observer()
        self._observer.start()
        self._watches: dict[str, tuple[Tree, ObservedWatch | None, _Handler]] = {}

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()

    def watch(self, trees: Mapping[str, Tree]) -> bool:
        """Watches these folders and no others. Says whether that is a change."""
        stale = [
            folder for folder, (tree, _, handler) in self._watches.items() if trees.get(folder) != tree or handler.ended
        ]
        for folder in stale:
            if watch := self._watches.pop(folder)[1]:
                self._observer.unschedule(watch)
        new = [folder for folder in trees if folder not in self._watches]
        for folder in new:
            handler = _Handler(folder, self._reach, self._pending, self._rescan)
            self._watches[folder] = trees[folder], self._schedule(handler, trees[folder]), handler
        return bool(stale or new)

    def _schedule(self, handler: _Handler, tree: Tree) -> ObservedWatch | None:
        try:
            return self._observer.schedule(handler, handler.real, recursive=tree.recursive, event_filter=_WANTED)
        except OSError as error:
            limit = {errno.ENOSPC: "max_user_watches", errno.EMFILE: "max_user_instances"}.get(error.errno or 0)
            advice = (
                f" To have them found at once, raise fs.inotify.{limit}." if limit and sys.platform == "linux" else ""
            )
            self._announce(
                f"The system will not report changes in {handler.folder} ({error.strerror}), "
                f"so they are found by rescanning.{advice}"
            )
            return None


class _Handler(events.FileSystemEventHandler):
    def __init__(self, folder: str, reach: Reach, pending: PendingChanges, rescan: Callable[[], None]) -> None:
        self.folder, self._reach, self._pending, self._rescan = folder, reach, pending, rescan
        self.real = os.path.realpath(folder)
        """Events name files by this, and the library by `folder`."""
        self.ended = False

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._rescan()
        elif event.src_path == self.real:
            self.ended = True
        elif not event.is_synthetic:  # Those list what is in a folder that has its own event.
            for path in filter(None, (event.src_path, event.dest_path)):
                self._note(os.path.join(self.folder, os.path.relpath(os.fsdecode(path), self.real)), event)

    def _note(self, path: str, event: events.FileSystemEvent) -> None:
        if event.is_directory or os.path.isdir(path):
            if not self._reach.has_folder(path):
                return
            if os.path.islink(path):  # Only a whole scan can tell whether it leads to a folder that is read anyway.
                self._rescan()
            else:
                self._pending.note(path)
        elif self._reach.has_file(path):
            self._pending.note(path, is_open=_is_open(path, event))


def _is_open(path: str, event: events.FileSystemEvent) -> bool | None:
    if not _REPORTS_CLOSING or isinstance(event, events.FileAttribEvent):
        return None
    if not isinstance(event, events.FileModifiedEvent):
        return False
    try:  # Setting a file's time is reported as a write too, and no closing follows.
        return abs(time.time() - os.stat(path).st_mtime) < _JUST_NOW_SECONDS or None
    except OSError:
        return False
