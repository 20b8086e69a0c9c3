"""Reading a library, from any number of threads and processes, while a writer works on it."""

from __future__ import annotations

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

from pyoxigraph import Store

from kg.config.user_config import UserConfig
from kg.errors import LibraryBusy, NotFound, StorageError
from kg.layout import Layout
from kg.protocols import Gazetteer, TextEncoder
from kg.reasoning.knowledge_base import KnowledgeBase, knowledge_of
from kg.reasoning.reasoner import Derivation, Reasoner
from kg.storage import snapshots
from kg.storage.catalogue import Catalogue, connect, connect_without_room, delete_index, is_damage
from kg.storage.progress import Progress, read_progress
from kg.storage.record_store import StoredPhoto
from kg.storage.snapshots import Snapshot
from kg.views.photo_details import details_of
from kg.views.provenance import explain
from kg.views.status import list_corrections, status_of
from kg.writer import Writer
from ontology.vocabulary import Vocabulary

_REPAIR_WAIT_SECONDS = 15
_NO_ROOM = (sqlite3.SQLITE_IOERR_SHMSIZE, sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_FULL)
_config_of = lru_cache(maxsize=4)(UserConfig.from_json)


class View:
    """One published state of the library. Use it only inside the `with` that gave it."""

    def __init__(self, db: sqlite3.Connection, held: Snapshot) -> None:
        self.db = db
        self.catalogue = Catalogue(db)
        self.held = held
        self.revision = held.revision

    @property
    def store(self) -> Store:
        return self.held.graph

    @property
    def snapshot(self) -> Path:
        """Where `store` is, for a child process to open."""
        return self.held.path / "graph"

    @cached_property
    def config(self) -> UserConfig:
        return _config_of(self.catalogue.get("teachings"))

    @property
    def knowledge(self) -> KnowledgeBase:
        return knowledge_of(self.config)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.knowledge.vocabulary

    def record(self, photo_id: str) -> StoredPhoto:
        if (record := self.held.records.get(photo_id)) is None:
            raise NotFound(f"There is no photo with the id {photo_id[:40]!r}.")
        return record


class Reader:
    def __init__(
        self,
        root: str | os.PathLike[str],
        encoder: TextEncoder | None = None,
        gazetteer: Gazetteer | None = None,
        *,
        create: bool = False,
    ) -> None:
        self.layout = Layout(root)
        self.encoder, self.gazetteer = encoder, gazetteer
        if create and not self.layout.exists():
            self.layout.create()
        self.layout.check()
        self._lock, self._repairing, self._reasoning = threading.Lock(), threading.Lock(), threading.Lock()
        self._idle: list[sqlite3.Connection] = []
        self._index_file: int | None = None
        self._current: Snapshot | None = None
        self._reasoner: Reasoner | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._reasoning:
            if self._reasoner:
                self._reasoner.close()
        with self._lock:
            self._forget_index()

    @contextmanager
    def view(self) -> Iterator[View]:
        """An index that is missing, damaged or from another release is rebuilt first."""
        view, index_file = self._begin() or self._repair()
        damaged = False
        try:
            yield view
        except sqlite3.DatabaseError as error:
            if not (damaged := is_damage(error)):
                raise
            raise StorageError("The library's index was damaged. Try again, and it will be rebuilt.") from error
        except RuntimeError as error:  # Damage may show only in a query, or in the child that runs it.
            if "Corruption" not in str(error):
                raise
            records = view.held.path / "records"
            raise snapshots.damaged(records if str(records) in str(error) else view.snapshot, error) from error
        finally:
            self._end(view, index_file, damaged)

    def photo(self, photo_id: str) -> dict[str, Any]:
        """Everything about one photo, ready for JSON."""
        with self.view() as view:
            return details_of(
                self.derive(view, view.record(photo_id)), list_corrections(self.layout, view.catalogue, photo_id)
            )

    def why(self, photo_id: str, fact: str) -> dict[str, Any]:
        """Where a fact comes from, down to what was observed. `fact` is an id from `photo`."""
        with self.view() as view:
            record = view.record(photo_id)
            return explain(self.derive(view, record), record.corrections, fact)

    def scene(self, photo_id: str) -> StoredPhoto:
        """The photo as it was observed, with its corrections beside it."""
        with self.view() as view:
            return view.record(photo_id)

    def photo_ids_at(self, path: str) -> list[str]:
        """The photo that is at an absolute path, then any that were there before."""
        with self.view() as view:
            return view.catalogue.photos_at(path)

    def status(self) -> dict[str, Any]:
        with self.view() as view:
            return status_of(self.layout, view.catalogue, view.config)

    def progress(self) -> Progress | None:
        return read_progress(self.layout)

    def derive(self, view: View, record: StoredPhoto) -> Derivation:
        """Reasons are not stored. Building a graph again takes milliseconds, and gives them all."""
        with self._reasoning:
            if self._reasoner is None or self._reasoner.knowledge.config != view.config:
                if self._reasoner:
                    self._reasoner.close()
                self._reasoner = Reasoner(view.knowledge)
            return self._reasoner.derive_despite_faults(*record)[0]

    def _begin(self) -> tuple[View, int | None] | None:
        """A view, and the index file that its connection may serve again."""
        try:
            index_file = self.layout.index.stat().st_ino
            with self._lock:
                if index_file != self._index_file:
                    self._forget_index()
                    self._index_file = index_file
                try:
                    view = self._view_on(self._idle.pop() if self._idle else connect(self.layout))
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode not in _NO_ROOM or not (db := connect_without_room(self.layout)):
                        raise
                    return (view, None) if (view := self._view_on(db)) else None
                return (view, index_file) if view else None
        except (OSError, sqlite3.OperationalError) as error:
            if not self.layout.index.exists():
                return None
            raise StorageError(
                f"Could not open the library in {self.layout.root}: {error}. Is its disk full or read-only?"
            ) from error

    def _view_on(self, db: sqlite3.Connection) -> View | None:
        held = None
        try:
            if held := self._hold_current(Catalogue(db)):
                held.views += 1
            return View(db, held) if held else None
        finally:
            if not held:
                db.close()

    def _hold_current(self, catalogue: Catalogue) -> Snapshot | None:
        """Leaves a read transaction open, on an index that names the snapshot."""
        while True:
            catalogue.db.execute("BEGIN")
            if (revision := catalogue.published_revision()) is None:
                return None
            if self._current and self._current.revision == revision:
                return self._current if snapshots.is_whole(self.layout, revision) else None
            catalogue.db.execute("ROLLBACK")
            self._let_go()
            self._current = Snapshot(self.layout, revision)

    def _end(self, view: View, index_file: int | None, damaged: bool) -> None:
        with self._lock:
            view.held.views -= 1
            if view.held is not self._current and not view.held.views:
                self._release(view.held)
            if index_file is None or index_file != self._index_file or damaged:
                view.db.close()
            else:
                view.db.rollback()
                self._idle.append(view.db)
            if damaged and index_file == self._index_file:
                self._forget_index()
                delete_index(self.layout)

    def _forget_index(self) -> None:
        while self._idle:
            self._idle.pop().close()
        self._index_file = None
        self._let_go()

    def _let_go(self) -> None:
        held, self._current = self._current, None
        if held and not held.views:
            self._release(held)

    def _release(self, held: Snapshot) -> None:
        held.release()
        # The writer spared it for us. The newest may not be committed yet, so the one before that could be current.
        newer = [revision for revision in snapshots.revisions(self.layout) if revision > held.revision]
        if len(newer) > 1 or (newer and not (self.layout.store / "working").exists()):
            snapshots.remove_older(self.layout, held.revision + 1)

    def _repair(self) -> tuple[View, int | None]:
        deadline = time.monotonic() + _REPAIR_WAIT_SECONDS
        with self._repairing:
            while not (begun := self._begin()):
                self.layout.check()
                with self._lock:
                    self._forget_index()
                try:
                    with Writer(self.layout.root, self.encoder, wait=0.2):
                        pass
                except LibraryBusy:
                    if time.monotonic() > deadline:
                        raise LibraryBusy("The library's index is being rebuilt. Try again shortly.") from None
            return begun
