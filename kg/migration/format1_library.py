"""A format 1 library's folder, read without changing it."""

from __future__ import annotations

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from pyoxigraph import Literal, Store

from kg.config.user_config import UserConfig
from kg.corrections.actions import AnyCorrection
from kg.errors import StorageError
from kg.layout import Layout
from kg.migration.format1_records import config_in, correction_of, folders_of, photo_ids_in, photo_in
from kg.storage.locks import is_locked
from kg.storage.record_store import SkippedFile
from kg.storage.serialisation import StoredPhoto
from kg.storage.sqlite_files import connect
from ontology.namespaces import TR

PARTIAL_RECORD = "record.sqlite.partial"
_STALE_SECONDS = 60


def format1_leftovers(layout: Layout) -> list[Path]:
    """The files and folders in a library that only format 1, or the upgrade from it, had a use for."""
    names = ("inbox", "folders.json", "folders.tmp", PARTIAL_RECORD, f"{PARTIAL_RECORD}-journal")
    return [path for path in (*(layout.root / name for name in names), layout.format1_store) if path.exists()]


def refuse_while_in_use(layout: Layout) -> None:
    """An app of the old release would go on queueing corrections where nothing reads them."""
    if any(map(is_locked, layout.format1_store.glob("lease-*"))):
        raise StorageError(
            f"An older Triptych has the library in {layout.root} open. Stop it, and run this again to upgrade."
        )


class Format1Library:
    """Its current snapshot, with what a killed writer and the queue of corrections hold beyond it."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._revision = self._current_revision()
        self._path = self._records_path(self._revision)
        self._stores: dict[str, Store] = {}
        """The store that has each photo's latest record."""
        self.config: UserConfig | None = None
        with self._refusing_damage():
            if self._revision:
                published = Store.read_only(str(self._path))
                self._stores = dict.fromkeys(photo_ids_in(published), published)
                self.config = config_in(published)
            self._compare_with_index()
        self._add_unpublished()
        self._queued = self._read_queue()

    def __len__(self) -> int:
        return len(self._stores)

    def close(self) -> None:
        self._stores.clear()  # A store closes with its last reference.

    def photos(self) -> Iterator[StoredPhoto]:
        for photo_id in sorted(self._stores):
            with self._refusing_damage():
                photo = photo_in(self._stores[photo_id], photo_id)
                assert photo
            corrections = {correction.id: correction for correction in photo.corrections}
            for correction, undo in self._queued.get(photo_id, ()):
                if undo:
                    corrections.pop(correction.id, None)
                else:
                    corrections.setdefault(correction.id, correction)
            yield StoredPhoto(photo.record, tuple(corrections.values()))

    def folders(self) -> set[str]:
        path = self._layout.root / "folders.json"
        return folders_of(path.read_bytes()) if path.exists() else set()

    def skipped(self) -> list[SkippedFile]:
        """With no size, so that this release tries each of them once."""
        rows = self._from_index("SELECT path, reason FROM skipped") or []
        return [SkippedFile(path.decode("utf-8", "surrogatepass"), reason, size=-1) for path, reason in rows]

    def _records_path(self, revision: int) -> Path:
        return self._layout.format1_store / f"snapshot-{revision}" / "records"

    def _indexed_revision(self) -> int:
        rows = self._from_index("SELECT value FROM library WHERE key = 'revision'")
        return rows[0][0] if rows else 0

    def _current_revision(self) -> int:
        """A backup's folder may also hold snapshots of earlier copies, with higher numbers as well as lower."""
        names = (path.name.removeprefix("snapshot-") for path in self._layout.format1_store.glob("snapshot-*"))
        highest, indexed = max((int(name) for name in names if name.isdecimal()), default=0), self._indexed_revision()
        if indexed >= highest or not self._records_path(indexed).exists():
            return highest
        log = self._layout.index_log
        if not (log.exists() and log.stat().st_size):
            return indexed
        # The log may hold later commits than the index's own file, or be an earlier copy's.
        return max(highest, indexed, key=lambda revision: _modified(self._records_path(revision)))

    def _compare_with_index(self) -> None:
        """RocksDB opens some damaged stores without a word, as they were at an earlier time."""
        indexed = self._indexed_revision()
        if indexed > self._revision or (not self._revision and any(self._layout.thumbnails.glob("*/*.webp"))):
            raise LookupError("the newest snapshot is gone")
        if indexed != self._revision:
            return
        if any(
            photo_id not in self._stores for (photo_id,) in self._from_index("SELECT id FROM catalogue_photos") or ()
        ):
            raise LookupError("photos are missing")
        for photo_id, correction_id in self._from_index("SELECT photo, id FROM catalogue_corrections") or ():
            photo = photo_in(self._stores[photo_id], photo_id)
            if not photo or all(correction.id != correction_id for correction in photo.corrections):
                raise LookupError("corrections are missing")

    def _add_unpublished(self) -> None:
        """Only photos marked for the next revision count: in a copy, this store may be left from long ago."""
        # One that is torn lacks nothing that the user was shown, or that the queue does not hold.
        with suppress(OSError, RuntimeError, ValueError, LookupError):
            working = Store.read_only(str(self._layout.format1_store / "working"))
            for quad in working.quads_for_pattern(TR[f"revision:{self._revision + 1}"], TR.changed, None):
                if isinstance(quad.object, Literal) and photo_in(working, quad.object.value):
                    self._stores[quad.object.value] = working

    def _read_queue(self) -> dict[str, list[tuple[AnyCorrection, bool]]]:
        """By photo, oldest first: each waiting correction, and whether it is to be undone."""
        queued = defaultdict(list)
        for path in sorted((self._layout.root / "inbox").glob("[0-9]" * 20 + "-*.json")):
            if self._is_left_by_an_earlier_copy(path):
                continue
            with suppress(ValueError, LookupError, TypeError):  # Format 1 set such a file aside too.
                fields = json.loads(path.read_bytes())
                correction = correction_of(fields["corrections"][0])
                queued[correction.photo].append((correction, fields["undo"]))
        return queued

    def _is_left_by_an_earlier_copy(self, queued: Path) -> bool:
        """Both the queue and the records changed long after it. Where a copy has lost the files' times, it counts."""
        made = int(queued.name[:20]) / 1e9
        later = min(_modified(queued.parent), _modified(self._path))
        return abs(_modified(queued) - made) < _STALE_SECONDS < later - made

    def _from_index(self, query: str) -> list[Any] | None:
        """The index is derived, so it may be missing or damaged. Its log is ignored, since that may be stale."""
        try:
            with closing(connect(self._layout.index, "ro", immutable=True)) as db:
                return db.execute(query).fetchall()
        except sqlite3.DatabaseError:
            return None

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError, ValueError, LookupError, TypeError) as error:
            raise StorageError(
                f"The library's records in {self._layout.format1_store} are damaged ({error}). Nothing was changed. "
                "Restore the library from a backup."
            ) from error


def _modified(path: Path) -> float:
    return path.stat().st_mtime if path.exists() else 0.0
