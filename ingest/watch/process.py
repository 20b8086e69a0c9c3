"""Ingests batches in a child process, since only a process that ends gives back all of the models' memory."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from logging.handlers import QueueHandler
from queue import SimpleQueue
from typing import Protocol

from ingest.failures import StageFailing
from ingest.watch.batch import Batch, BatchResult
from kg.child_process import ChildProcess, ChildStopped
from kg.errors import InvalidInput, LibraryBusy
from kg.storage.progress import Progress
from ontology.errors import TriptychError

_Note = Progress | str | logging.LogRecord
Ending = BatchResult | TriptychError | OSError

_POLL_SECONDS = 0.1
_STOP_SECONDS = 10
_log = logging.getLogger(__name__)


class Listener:
    """What a batch's ingest tells and asks, in the child."""

    def __init__(self) -> None:
        self.notes: SimpleQueue[_Note] = SimpleQueue()
        self.wanted, self.stopping = threading.Event(), threading.Event()

    def announce(self, message: str) -> None:
        self.notes.put(message)

    def on_progress(self, progress: Progress) -> None:
        if self.stopping.is_set():
            raise KeyboardInterrupt  # The ingest then ends as it does on Ctrl-C.
        self.notes.put(progress)


class BatchWork(Protocol):
    """Ingests a batch into one library. It is pickled."""

    def __call__(self, roots: list[str], batch: Batch, listener: Listener) -> BatchResult: ...


class IngestProcess:
    """The parent's end. The child starts when it is first needed, and keeps the models until `close`."""

    def __init__(
        self, work: BatchWork, announce: Callable[[str], None], on_progress: Callable[[Progress], None]
    ) -> None:
        self._work, self._on_progress = work, on_progress
        self._announce = cache(announce)  # Each batch would say again which device it runs on.
        self._child = ChildProcess()
        self._started = self._busy = False

    def start(self) -> None:
        """Has the child import the ingest, which it can do while a file is settling."""
        if not self._started:
            self._started = True
            with suppress(ChildStopped):  # The next call says so.
                self._child.call(_start, _log.getEffectiveLevel(), self._work)

    def run(
        self, roots: list[str], batch: Batch, is_wanted: Callable[[], bool], stop: threading.Event
    ) -> Ending | None:
        """Waits for the batch's end, and asks `is_wanted` meanwhile whether it should give way. None if stopped."""
        self.start()
        try:
            self._child.call(_begin, self._work, roots, batch)
            self._busy = True
            while not stop.is_set():
                if ending := self._poll(wanted=is_wanted()):
                    return ending
                time.sleep(_POLL_SECONDS)
        except ChildStopped:
            self._busy = self._started = False
            return TriptychError("The ingest's process ended abruptly. The machine may have run out of memory.")
        return None

    def close(self) -> None:
        """A batch that is running gets a while to save what it has finished. Cutting it short loses nothing either."""
        try:
            if self._busy:
                with suppress(ChildStopped):
                    self._child.call(_stop, seconds=_STOP_SECONDS)
        finally:
            self._child.close()
            self._busy = self._started = False

    def _poll(self, *, wanted: bool) -> Ending | None:
        notes, ending = self._child.call(_news, wanted)
        self._busy = ending is None
        for note in notes:
            if isinstance(note, logging.LogRecord):
                if (logger := logging.getLogger(note.name)).hasHandlers() or note.levelno >= logging.WARNING:
                    logger.handle(note)
            elif isinstance(note, str):
                self._announce(note)
            else:
                self._on_progress(note)
        return ending


class _Worker:
    """The child's state. Batches run in a second thread, so that the first can answer the parent."""

    def __init__(self) -> None:
        self.listener = Listener()
        self.thread = ThreadPoolExecutor(1, thread_name_prefix="batch")
        self.ending: Future[Ending] | None = None


_worker = cache(_Worker)


def _start(level: int, work: BatchWork) -> None:
    """Unpickling `work` has imported what it needs."""
    logging.basicConfig(level=level, format="%(message)s", handlers=[QueueHandler(_worker().listener.notes)])


def _begin(work: BatchWork, roots: list[str], batch: Batch) -> None:
    worker = _worker()
    worker.listener.wanted.clear()
    worker.ending = worker.thread.submit(_attempt, work, roots, batch, worker.listener)


def _attempt(work: BatchWork, roots: list[str], batch: Batch, listener: Listener) -> Ending:
    try:
        return work(roots, batch, listener)
    except Exception as error:
        _log.debug("The batch failed", exc_info=True)
        if isinstance(error, LibraryBusy | StageFailing | InvalidInput | OSError):
            return error
        # Not every error can be pickled.
        expected = isinstance(error, TriptychError)
        return TriptychError(str(error) if expected else f"The ingest failed: {error!r}. --verbose shows where.")


def _news(wanted: bool) -> tuple[list[_Note], Ending | None]:
    worker = _worker()
    if wanted:
        worker.listener.wanted.set()
    ending = worker.ending.result() if worker.ending and worker.ending.done() else None
    notes = worker.listener.notes
    return [notes.get() for _ in range(notes.qsize())], ending


def _stop() -> None:
    worker = _worker()
    worker.listener.stopping.set()
    if worker.ending:
        wait([worker.ending])
