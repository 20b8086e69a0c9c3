"""Views of the published graph and index, for any number of threads, while a writer works on the next state."""

from __future__ import annotations

import sqlite3
import threading
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from pyoxigraph import Store

from kg.config.user_config import UserConfig
from kg.errors import NotFound, StorageError
from kg.layout import FORMAT, Layout
from kg.model.people import PeopleDirectory
from kg.reasoning.knowledge_base import KnowledgeBase, knowledge_of
from kg.storage import snapshots
from kg.storage.catalogue import Catalogue, close_index, delete_index
from kg.storage.change_log import Checkpoint
from kg.storage.individuals import directory_of
from kg.storage.record_store import RecordStore
from kg.storage.serialisation import StoredPhoto, load
from kg.storage.snapshots import Snapshot
from kg.storage.sqlite_files import connect
from ontology.vocabulary import Vocabulary

_CANNOT_WRITE = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


class View:
    """One published state of the graph and the index. Use it only inside the `with` that gave it."""

    def __init__(self, db: sqlite3.Connection, held: Snapshot, records: RecordStore, index_file: int | None) -> None:
        self.db = db
        self.catalogue = Catalogue(db)
        self.held = held
        self.checkpoint = held.checkpoint
        self.records = records
        """The record as it is now, which may be ahead of this view."""
        self.index_file = index_file
        """The inode that `db` has open, or None if the connection must not be used again."""

    @property
    def revision(self) -> int:
        return self.checkpoint.revision

    @property
    def store(self) -> Store:
        return self.held.graph

    @property
    def snapshot(self) -> Path:
        """Where `store` is, for a child process to open."""
        return self.held.path

    @cached_property
    def config(self) -> UserConfig:
        return _config_of(self.catalogue.get("config"))

    @cached_property
    def people(self) -> PeopleDirectory:
        return directory_of(self.catalogue.get("people"))

    @property
    def knowledge(self) -> KnowledgeBase:
        return knowledge_of(self.config)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.knowledge.vocabulary

    @property
    def is_behind(self) -> bool:
        """Whether the record has changes that a writer has yet to finish with."""
        return self.records.log.last() > self.checkpoint.change or bool(self.records.removed())

    def stored(self, photo_id: str) -> StoredPhoto:
        if (photo := self.records.get(photo_id)) is None:
            raise NotFound(f"There is no photo with the id {photo_id[:40]!r}.")
        return photo


class ViewPool:
    """Shares connections and one hold on the current snapshot between views."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._lock = threading.Lock()
        self._idle: list[sqlite3.Connection] = []
        self._index_file: int | None = None
        self._current: Snapshot | None = None
        self._records: RecordStore | None = None

    def close(self) -> None:
        with self._lock:
            self._forget_index()
            records, self._records = self._records, None
        if records:
            records.close()

    def begin(self) -> View | None:
        """None where a writer must first migrate the library, or rebuild its graph and index."""
        layout = self._layout
        with self._lock:
            if self._records is None or self._records.database.is_replaced():  # As by restoring a backup.
                self._records = None
                self._forget_index()
                if layout.format() != FORMAT:
                    return None
                self._records = RecordStore(layout.record)
            try:
                if (index_file := layout.index.stat().st_ino) != self._index_file:
                    self._forget_index()
                    self._index_file = index_file
                if (view := self._open_view(self._records)) is None:
                    self._forget_index()
                return view
            except (OSError, sqlite3.OperationalError) as error:
                if not layout.index.exists():
                    return None
                raise StorageError(f"Could not open {layout.index}: {error}. Is its disk full or read-only?") from error

    def end(self, view: View, *, damaged: bool = False) -> None:
        """After a `damaged` view, the next one finds no index, and so all that is derived gets rebuilt."""
        with self._lock:
            view.held.views -= 1
            if view.held is not self._current and not view.held.views:
                self._release(view.held)
            if view.index_file is None or view.index_file != self._index_file or damaged:
                close_index(self._layout, view.db)
            else:
                view.db.rollback()
                self._idle.append(view.db)
            if damaged and view.index_file == self._index_file:
                self._forget_index()
                with suppress(OSError):
                    delete_index(self._layout)

    def _open_view(self, records: RecordStore) -> View | None:
        layout = self._layout
        try:
            return self._view_on(self._idle.pop() if self._idle else connect(layout.index, "rw"), records, reuse=True)
        except sqlite3.OperationalError as error:
            # SQLite cannot make its shared-memory file. It can do without, as long as the log holds no commits.
            logged = layout.index_log.exists() and layout.index_log.stat().st_size
            if error.sqlite_errorcode & 0xFF not in _CANNOT_WRITE or logged:
                raise
            return self._view_on(connect(layout.index, "ro", immutable=True), records, reuse=False)

    def _view_on(self, db: sqlite3.Connection, records: RecordStore, *, reuse: bool) -> View | None:
        held = None
        try:
            if held := self._hold_current(Catalogue(db), records):
                held.views += 1
            return View(db, held, records, self._index_file if reuse else None) if held else None
        finally:
            if not held:
                close_index(self._layout, db)

    def _hold_current(self, catalogue: Catalogue, records: RecordStore) -> Snapshot | None:
        """Leaves a read transaction open, on an index that names the snapshot."""
        doubted: Checkpoint | None = None
        while True:
            catalogue.db.execute("BEGIN")
            if (checkpoint := catalogue.checkpoint()) in (None, doubted):
                return None
            assert checkpoint
            if (held := self._current) and held.checkpoint == checkpoint:
                if held.verified:
                    return held if held.path.is_dir() else None
                if records.log.knows(checkpoint) and snapshots.is_whole(held.path, catalogue.snapshot_files()):
                    held.verified = True
                    return held
                doubted = checkpoint  # The writer may have published again since this transaction began.
            else:
                self._let_go()
                self._current = Snapshot(self._layout, checkpoint)
            catalogue.db.execute("ROLLBACK")

    def _forget_index(self) -> None:
        while self._idle:
            close_index(self._layout, self._idle.pop())
        self._index_file = None
        self._let_go()

    def _let_go(self) -> None:
        held, self._current = self._current, None
        if held and not held.views:
            self._release(held)

    def _release(self, held: Snapshot) -> None:
        held.release()
        with suppress(StorageError):
            if held.verified and self._records and not self._records.log.knows(held.checkpoint):
                snapshots.remove(held.path)  # The writer spared it for this reader.


@lru_cache(maxsize=4)
def _config_of(text: str) -> UserConfig:
    return load(text, UserConfig)
