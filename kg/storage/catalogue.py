"""The index's own tables: which state of the record it holds, and how up to date each photo's graph is."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from kg.layout import Layout
from kg.search.index import writer as index
from kg.storage.change_log import Checkpoint
from kg.storage.sqlite_files import is_damage, keep_companion

VERSION = f"5.{index.VERSION}"

_TABLES = """
CREATE TABLE IF NOT EXISTS library (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
DROP TABLE IF EXISTS catalogue_photos;
CREATE TABLE catalogue_photos (
    id TEXT PRIMARY KEY, config_hash TEXT, photo_digest BLOB, things_digest BLOB, index_digest BLOB, models TEXT,
    places INTEGER);
CREATE INDEX catalogue_photos_by_config ON catalogue_photos (config_hash);
CREATE INDEX catalogue_photos_by_places ON catalogue_photos (places);
DROP TABLE IF EXISTS catalogue_places;
CREATE TABLE catalogue_places (number INTEGER PRIMARY KEY, chain TEXT UNIQUE);
DROP TABLE IF EXISTS catalogue_rejections;
CREATE TABLE catalogue_rejections (photo TEXT, relation TEXT);
CREATE INDEX catalogue_rejections_by_photo ON catalogue_rejections (photo);
DROP TABLE IF EXISTS catalogue_people;
CREATE TABLE catalogue_people (photo TEXT, key TEXT, name TEXT, PRIMARY KEY (photo, key)) WITHOUT ROWID;
CREATE INDEX catalogue_people_by_key ON catalogue_people (key, name);
DROP TABLE IF EXISTS catalogue_corrections;
CREATE TABLE catalogue_corrections (photo TEXT, id TEXT, unapplied TEXT, UNIQUE (photo, id))
"""

# Two ranges, since != would walk the whole index.
_OUTDATED = """SELECT id FROM catalogue_photos WHERE config_hash < :hash
UNION ALL SELECT id FROM catalogue_photos WHERE config_hash > :hash"""


class PhotoRow(NamedTuple):
    """What the catalogue knows of a photo. A part whose digest is unchanged is not written again."""

    config_hash: str
    """The hash of the rules, ontology and settings that its graph was built with."""
    photo_digest: bytes
    """The digest of the triples about the photo itself."""
    things_digest: bytes
    """The digest of its other triples."""
    index_digest: bytes
    """The digest of its scores and labels."""
    models: str
    places: int


def delete_index(layout: Layout) -> None:
    for suffix in ("", "-wal", "-shm"):
        layout.index.with_name(layout.index.name + suffix).unlink(missing_ok=True)


def close_index(layout: Layout, db: sqlite3.Connection) -> None:
    db.close()
    keep_companion(layout.index_log)


class Catalogue:
    """The tables, as one transaction on the index sees them."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def clear(self) -> None:
        """Makes the catalogue and the search index anew, with no photo in them."""
        for statement in _TABLES.split(";"):
            self.db.execute(statement)
        index.create(self.db)
        self.db.execute("DELETE FROM library WHERE key IN ('config_hash', 'ontology')")
        self.set("version", VERSION)

    def checkpoint(self) -> Checkpoint | None:
        """None where the index is unfinished, damaged or from another release, and so must be rebuilt."""
        try:
            if not self.db.execute("SELECT 1 FROM sqlite_master WHERE name = 'library'").fetchone():
                return None
            found = self.get("checkpoint") if self.get("version") == VERSION else None
            return Checkpoint(*json.loads(found)) if found else None
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                return None
            raise

    def snapshot_files(self) -> dict[str, int]:
        """The size of each file of the published graph, by name."""
        return json.loads(self.get("snapshot_files"))

    def set_published(self, checkpoint: Checkpoint, snapshot_files: Mapping[str, int]) -> None:
        self.set("checkpoint", json.dumps(checkpoint))
        self.set("snapshot_files", json.dumps(snapshot_files))

    def get(self, key: str) -> Any:
        row = self.db.execute("SELECT value FROM library WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def set(self, key: str, value: str | int | None) -> None:
        self.db.execute("INSERT OR REPLACE INTO library VALUES (?, ?)", (key, value))

    def count(self) -> int:
        return self.db.execute("SELECT count(*) FROM catalogue_photos").fetchone()[0]

    def ids(self) -> list[str]:
        return [photo_id for (photo_id,) in self.db.execute("SELECT id FROM catalogue_photos ORDER BY id")]

    def next_outdated(self, config_hash: str) -> str | None:
        row = self.db.execute(f"{_OUTDATED} LIMIT 1", {"hash": config_hash}).fetchone()
        return row[0] if row else None

    def count_outdated(self, config_hash: str) -> int:
        return self.db.execute(f"SELECT count(*) FROM ({_OUTDATED})", {"hash": config_hash}).fetchone()[0]

    def outdate_all(self) -> None:
        self.db.execute("UPDATE catalogue_photos SET config_hash = ''")

    def photo(self, photo_id: str) -> PhotoRow | None:
        row = self.db.execute("SELECT * FROM catalogue_photos WHERE id = ?", (photo_id,)).fetchone()
        return PhotoRow(*row[1:]) if row else None

    def put_photo(self, photo_id: str, row: PhotoRow, rejections: Iterable[str]) -> None:
        self.db.execute("INSERT OR REPLACE INTO catalogue_photos VALUES (?, ?, ?, ?, ?, ?, ?)", (photo_id, *row))
        self.db.execute("DELETE FROM catalogue_rejections WHERE photo = ?", (photo_id,))
        self.db.executemany("INSERT INTO catalogue_rejections VALUES (?, ?)", ((photo_id, r) for r in rejections))

    def corrections(self, photo_id: str) -> dict[str, str | None]:
        """The ids of the corrections that a photo's graph was built with, each with why it could not be applied."""
        rows = self.db.execute("SELECT id, unapplied FROM catalogue_corrections WHERE photo = ?", (photo_id,))
        return dict(rows)

    def put_corrections(self, photo_id: str, unapplied: Mapping[str, str | None]) -> None:
        self.db.execute("DELETE FROM catalogue_corrections WHERE photo = ?", (photo_id,))
        rows = [(photo_id, *pair) for pair in unapplied.items()]
        self.db.executemany("INSERT INTO catalogue_corrections VALUES (?, ?, ?)", rows)

    def remove(self, photo_id: str) -> None:
        self.db.execute("DELETE FROM catalogue_photos WHERE id = ?", (photo_id,))
        self.db.execute("DELETE FROM catalogue_rejections WHERE photo = ?", (photo_id,))

    def number_places(self, chain: str) -> tuple[int, bool]:
        """The number of a chain of places, and whether it is new."""
        if row := self.db.execute("SELECT number FROM catalogue_places WHERE chain = ?", (chain,)).fetchone():
            return row[0], False
        return self.db.execute("INSERT INTO catalogue_places (chain) VALUES (?)", (chain,)).lastrowid or 0, True

    def drop_places_if_unused(self, number: int) -> bool:
        unused = "NOT EXISTS (SELECT 1 FROM catalogue_photos WHERE places = :number)"
        delete = f"DELETE FROM catalogue_places WHERE number = :number AND {unused}"
        return self.db.execute(delete, {"number": number}).rowcount > 0

    def place_chains(self) -> list[str]:
        return [chain for (chain,) in self.db.execute("SELECT chain FROM catalogue_places")]
