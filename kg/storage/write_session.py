"""The library's lock, and recovery from an error while it is held."""

from __future__ import annotations

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from filelock import FileLock, Timeout

from kg.errors import LibraryBusy, StorageError
from kg.layout import Layout
from kg.protocols import TextEncoder
from kg.storage.catalogue import delete_index
from kg.storage.indexer import Indexer
from kg.storage.progress import Progress
from kg.storage.record_store import RecordStore
from kg.storage.snapshots import is_graph_damage
from kg.storage.sqlite_files import is_damage

Result = TypeVar("Result")

_log = logging.getLogger(__name__)


@contextmanager
def locked(layout: Layout, wait: float) -> Iterator[None]:
    """Holds the lock that makes a process the library's one writer."""
    lock = FileLock(layout.lock, thread_local=False)
    try:
        with write_errors(layout):
            lock.acquire(timeout=wait)
    except Timeout:
        raise LibraryBusy(
            f"Another ingest, or other work, is already writing to the library in {layout.root}. "
            "Try again when it has finished."
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def write_errors(layout: Layout) -> Iterator[None]:
    """Turns the system's refusal to write into a sentence."""
    try:
        yield
    except Timeout:
        raise
    except (OSError, sqlite3.OperationalError) as error:
        raise StorageError(
            f"Could not write to the library in {layout.root}: {error}. If the disk is full, free some space and run "
            "this again. If it is read-only, copy the library to another. Nothing that was saved is lost."
        ) from error


class WriteSession:
    """Runs work on an `Indexer`, and replaces one that an error may have left half changed."""

    def __init__(
        self, layout: Layout, records: RecordStore, encoder: TextEncoder | None, report: Callable[[Progress], None]
    ) -> None:
        self._layout, self._records, self._encoder, self._report = layout, records, encoder, report
        self._indexer: Indexer | None = None
        self.rebuilt = False
        """Whether the graph or the index was found missing, damaged or out of step with the record."""

    @property
    def is_open(self) -> bool:
        return self._indexer is not None

    def run(self, work: Callable[[Indexer], Result]) -> Result:
        """Where the graph or the index proves damaged, they are rebuilt and `work` runs again."""
        with write_errors(self._layout):
            try:
                return self._attempt(work)
            except Exception as error:
                if not (is_damage(error) or is_graph_damage(error)):
                    raise
                _log.debug("The index or the graph is damaged, and will be rebuilt.", exc_info=True)
            delete_index(self._layout)
            return self._attempt(work)

    def rebuild(self) -> None:
        """Builds the graph and the index anew. Readers see the old ones until the new are whole."""
        self.run(Indexer.publish)
        self.close()
        with write_errors(self._layout):
            self._attempt(Indexer.publish, rebuild=True)

    def close(self) -> None:
        """Drops what is unpublished. The record keeps it, for the next writer."""
        indexer, self._indexer = self._indexer, None
        if indexer:
            indexer.close()

    def _attempt(self, work: Callable[[Indexer], Result], *, rebuild: bool = False) -> Result:
        try:
            if not self._layout.index.exists():
                self.close()
            if self._indexer is None:
                self._indexer = Indexer(self._layout, self._records, self._encoder, self._report, rebuild=rebuild)
                self.rebuilt |= self._indexer.transaction.from_scratch and not rebuild
                self._indexer.reloader.refresh()
                self._indexer.catch_up()
            return work(self._indexer)
        except BaseException:
            self.close()
            raise
