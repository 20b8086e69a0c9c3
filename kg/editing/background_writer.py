"""Gets edits applied: by whoever holds the library's lock, or else by a thread that takes it."""

from __future__ import annotations

import atexit
import logging
import threading
import time
from collections.abc import Callable

from kg.errors import LibraryBusy, StorageError
from kg.reader import Reader
from kg.views.status import config_state
from kg.writer import Writer
from ontology.errors import SourceError

_POLL_SECONDS = 0.02
_RETRY_SECONDS = 0.25

_log = logging.getLogger(__name__)


class BackgroundWriter:
    """A thread that applies waiting edits, and ends when there are none."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._asked = False
        self._closing = threading.Event()
        self._failure: Exception | None = None

    def apply(self, done: Callable[[], bool], patience: float) -> bool:
        """Waits up to `patience` seconds for `done`. The work goes on afterwards."""
        with self._lock:
            self._asked, self._failure = True, None
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="triptych-writer", daemon=True)
                self._thread.start()
                atexit.register(self.close)
        deadline = time.monotonic() + patience
        while not (finished := done()) and time.monotonic() < deadline:
            if self._failure:
                raise self._failure
            time.sleep(_POLL_SECONDS)
        return finished

    def publish(self, change: int, patience: float) -> bool:
        """Waits until searches show a change to the record. It is saved already, so a full disk is no failure."""

        def published() -> bool:
            with self._reader.view() as view:
                return view.checkpoint.change >= change

        try:
            return self.apply(published, patience)
        except StorageError as error:
            _log.warning("The correction is saved, and searches will show it later. %s", error)
            return False

    def settled(self) -> bool:
        with self._reader.view() as view:
            return not config_state(self._reader.layout, view)["needs_reason"]

    def close(self) -> None:
        """What is left undone is on disk, for the next writer."""
        self._closing.set()
        if thread := self._thread:
            thread.join()
        self._closing.clear()

    def _run(self) -> None:
        while True:
            with self._lock:
                if not self._asked or self._closing.is_set():
                    self._thread = None
                    atexit.unregister(self.close)
                    return
                self._asked = False
            try:
                self._write()
            except SourceError:
                continue  # The writer has recorded it, and every photo is as it was.
            except Exception as error:
                _log.info("Writing in the background failed", exc_info=True)
                self._failure = error

    def _write(self) -> None:
        while not self._closing.is_set():
            try:
                with Writer(self._reader.layout.root, self._reader.encoder, wait=0) as writer:
                    writer.in_a_hurry = self._closing.is_set
                    if writer.outdated:
                        writer.reason(stop=self._closing.is_set)
                return
            except LibraryBusy:
                if self.settled():
                    return
                self._closing.wait(_RETRY_SECONDS)
