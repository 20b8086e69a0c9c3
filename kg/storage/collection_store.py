"""The part of the record that holds albums, saved searches, marks and near-duplicates. Each is one document."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Set
from typing import Any

from kg.errors import RecordDamaged
from kg.model.collections import MARKS, Collection, Mark
from kg.model.stacks import Duplicates
from kg.storage.change_log import ChangeLog
from kg.storage.record_database import RecordDatabase
from kg.storage.serialisation import convert, dump, load

COLLECTIONS_CHANGED = "collections"
"""Stands in the log of changes where a photo's id would. No photo is built again for it, however many it touches."""
DUPLICATES = "duplicates"

_KIND = "collection"


def check_document(kind: str, name: str, value: object) -> None:
    """For one that comes from a file. It raises ValueError for what would otherwise fail at every start."""
    if kind == _KIND:
        collection: Collection = convert(value, Collection)
        photo_ids = [*collection.photos, *filter(None, [collection.cover])]
        named = name in MARKS or (re.fullmatch("[0-9a-f]{12}", name) and collection.name)
        sound = named and collection.id == name and all(0 < rank < 1 << 63 for rank in collection.photos.values())
    elif kind == DUPLICATES:
        duplicates: Duplicates = convert(value, Duplicates)
        photo_ids = list(duplicates.qualities)
        sound = name == DUPLICATES and all(photo in duplicates.qualities for pair in duplicates.pairs for photo in pair)
    else:
        return
    if not (sound and all(re.fullmatch("[0-9a-f]{16}", photo_id) for photo_id in photo_ids)):
        raise ValueError(f"the {kind} {name[:40]!r}")


class CollectionStore:
    """Any thread or process may write. Read and write within one `database.writing()`, so that no edit is lost."""

    def __init__(self, database: RecordDatabase, log: ChangeLog) -> None:
        self._database, self._log = database, log

    def get(self, collection_id: str) -> Collection | None:
        return self._read(_KIND, collection_id, Collection)

    def marked(self, mark: Mark) -> Collection:
        return self.get(mark) or Collection(str(mark))

    def all(self) -> list[Collection]:
        with self._database.reading() as db:
            ids = db.execute("SELECT id FROM documents WHERE kind = ? ORDER BY id", (_KIND,)).fetchall()
            return [self._read(_KIND, collection_id, Collection) for (collection_id,) in ids]

    def names(self) -> dict[str, str]:
        """Of the albums and the saved searches, by id."""
        with self._database.reading() as db:
            rows = db.execute("SELECT id, json_extract(value, '$.name') FROM documents WHERE kind = ?", (_KIND,))
            return {collection_id: name for collection_id, name in rows if collection_id not in MARKS}

    def digests(self) -> dict[str, str]:
        """Of each collection by its id, and of the near-duplicates. Far quicker than reading them."""
        with self._database.reading() as db:
            rows = db.execute("SELECT id, value FROM documents WHERE kind IN (?, ?)", (_KIND, DUPLICATES))
            return {name: hashlib.sha256(text.encode()).hexdigest()[:16] for name, text in rows}

    def count_by_photo(self) -> Counter[str]:
        """How many albums and marks each photo has."""
        return Counter(photo_id for collection in self.all() for photo_id in collection.photos)

    def put(self, collection: Collection) -> None:
        self._write(_KIND, collection.id, collection)

    def delete(self, collection_id: str) -> None:
        with self._database.writing() as db:
            db.execute("DELETE FROM documents WHERE kind = ? AND id = ?", (_KIND, collection_id))
            self._log.add([COLLECTIONS_CHANGED])

    def duplicates(self) -> Duplicates:
        return self._read(DUPLICATES, DUPLICATES, Duplicates) or Duplicates()

    def put_duplicates(self, duplicates: Duplicates) -> None:
        self._write(DUPLICATES, DUPLICATES, duplicates)

    def copy_marks(self, from_id: str, to_id: str) -> None:
        """An edit of a hidden photo is hidden too, and likewise with favourites."""
        with self._database.writing():
            for marked in map(self.marked, (Mark.HIDDEN, Mark.FAVOURITE, Mark.NOT_FAVOURITE)):
                if from_id in marked.photos:
                    self.put(marked.with_photos([to_id]))

    def remove_photos(self, photo_ids: Set[str]) -> None:
        with self._database.writing():
            for collection in self.all():
                if (kept := collection.without(photo_ids)) != collection:
                    self.put(kept)
            if not photo_ids.isdisjoint((duplicates := self.duplicates()).qualities):
                self.put_duplicates(duplicates.bridging(photo_ids))

    def _read(self, kind: str, name: str, value_type: type) -> Any:
        with self._database.reading() as db:
            row = db.execute("SELECT value FROM documents WHERE kind = ? AND id = ?", (kind, name)).fetchone()
        try:
            return row and load(row[0], value_type)
        except (ValueError, TypeError) as error:
            raise RecordDamaged(self._database.path, f"a value cannot be read: {error}") from error

    def _write(self, kind: str, name: str, value: object) -> None:
        with self._database.writing() as db:
            db.execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", (kind, name, dump(value)))
            self._log.add([COLLECTIONS_CHANGED])
