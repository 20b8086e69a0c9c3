"""The library's own tables in the SQLite index: which photos and files there are, and how up to date each is."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from kg.layout import Layout
from kg.model.correction import Correction
from kg.model.photo import File
from kg.search.index import writer as index
from ontology.ntriples import readable

VERSION = f"2.{index.VERSION}"

_TABLES = """
CREATE TABLE library (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE catalogue_photos (
    id TEXT PRIMARY KEY, stamp TEXT, photo_digest BLOB, things_digest BLOB, index_digest BLOB, models TEXT,
    places INTEGER);
CREATE INDEX catalogue_photos_by_stamp ON catalogue_photos (stamp);
CREATE INDEX catalogue_photos_by_places ON catalogue_photos (places);
CREATE TABLE catalogue_places (number INTEGER PRIMARY KEY, chain TEXT UNIQUE);
CREATE TABLE catalogue_files (
    photo TEXT, path BLOB, size INTEGER, modified_ns TEXT, sha256 TEXT, sidecars BLOB, seen_ns INTEGER,
    missing INTEGER);
CREATE INDEX catalogue_files_by_photo ON catalogue_files (photo);
CREATE INDEX catalogue_files_by_path ON catalogue_files (path);
CREATE TABLE catalogue_rejections (photo TEXT, relation TEXT);
CREATE INDEX catalogue_rejections_by_photo ON catalogue_rejections (photo);
CREATE TABLE catalogue_corrections (id TEXT PRIMARY KEY, photo TEXT, action TEXT, made TEXT, sentence TEXT);
CREATE INDEX catalogue_corrections_by_photo ON catalogue_corrections (photo);
CREATE TABLE skipped (path BLOB PRIMARY KEY, reason TEXT, size INTEGER, modified_ns TEXT) WITHOUT ROWID
"""  # A file's time is text because, in nanoseconds, Windows's year 1601 does not fit SQLite's integer.

# Two ranges, since != would walk the whole index.
_OUTDATED = """SELECT id FROM catalogue_photos WHERE stamp < :stamp
UNION ALL SELECT id FROM catalogue_photos WHERE stamp > :stamp"""


class CatalogueEntry(NamedTuple):
    photo_id: str
    file: File
    models: Mapping[str, str]


@dataclass(frozen=True)
class SkippedFile:
    path: str
    reason: str
    size: int = 0
    modified_ns: int = 0


class PhotoRow(NamedTuple):
    stamp: str
    """Of the teachings that the photo was last reasoned with."""
    photo_digest: bytes
    things_digest: bytes
    index_digest: bytes
    """Of the triples about the photo itself, of the rest, and of scores and labels. What is equal is not written."""
    models: str
    places: int


def connect(layout: Layout, *, create: bool = False) -> sqlite3.Connection:
    uri = f"{layout.index.as_uri()}?mode={'rwc' if create else 'rw'}"
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False, timeout=30)


def connect_without_room(layout: Layout) -> sqlite3.Connection | None:
    """For a disk too full for SQLite's shared-memory file. It takes no locks, so use it for one short read only."""
    log = layout.index.with_name(layout.index.name + "-wal")
    if log.exists() and log.stat().st_size:
        return None  # The newest commits are in the log, which this would ignore.
    uri = f"{layout.index.as_uri()}?mode=ro&immutable=1"
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)


def delete_index(layout: Layout) -> None:
    for suffix in ("", "-wal", "-shm"):
        layout.index.with_name(layout.index.name + suffix).unlink(missing_ok=True)


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Catalogue:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def create(self) -> None:
        for statement in _TABLES.split(";"):
            self.db.execute(statement)
        index.create(self.db)
        self.set("version", VERSION)

    def published_revision(self) -> int | None:
        """None where the index is unfinished, damaged or from another release, and so must be rebuilt."""
        try:
            if not self.db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'library'").fetchone():
                return None
            return self.get("revision") if self.get("version") == VERSION else None
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                return None
            raise

    def get(self, key: str) -> Any:
        row = self.db.execute("SELECT value FROM library WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def set(self, key: str, value: str | int | None) -> None:
        self.db.execute("INSERT OR REPLACE INTO library VALUES (?, ?)", (key, value))

    def count(self) -> int:
        return self.db.execute("SELECT count(*) FROM catalogue_photos").fetchone()[0]

    def ids(self) -> list[str]:
        return [photo_id for (photo_id,) in self.db.execute("SELECT id FROM catalogue_photos ORDER BY id")]

    def next_outdated(self, stamp: str) -> str | None:
        row = self.db.execute(f"{_OUTDATED} LIMIT 1", {"stamp": stamp}).fetchone()
        return row[0] if row else None

    def count_outdated(self, stamp: str) -> int:
        return self.db.execute(f"SELECT count(*) FROM ({_OUTDATED})", {"stamp": stamp}).fetchone()[0]

    def outdate_all(self) -> None:
        self.db.execute("UPDATE catalogue_photos SET stamp = ''")

    def photo(self, photo_id: str) -> PhotoRow | None:
        row = self.db.execute("SELECT * FROM catalogue_photos WHERE id = ?", (photo_id,)).fetchone()
        return PhotoRow(*row[1:]) if row else None

    def put_photo(self, photo_id: str, row: PhotoRow, rejections: Iterable[str]) -> None:
        self.db.execute("INSERT OR REPLACE INTO catalogue_photos VALUES (?, ?, ?, ?, ?, ?, ?)", (photo_id, *row))
        self._replace_rows("catalogue_rejections", photo_id, [(photo_id, relation) for relation in rejections])

    def put_files(self, photo_id: str, files: Iterable[File]) -> None:
        rows = [
            (photo_id, _bytes(f.path), f.size, str(f.modified_ns), f.sha256, _bytes(f.sidecars), f.seen_ns, f.missing)
            for f in files
        ]
        self._replace_rows("catalogue_files", photo_id, rows)

    def put_corrections(self, photo_id: str, corrections: Iterable[Correction]) -> None:
        rows = [(c.id, photo_id, c.action, c.made, readable(c.sentence)) for c in corrections]
        self._replace_rows("catalogue_corrections", photo_id, rows)

    def correction_ids(self, photo_id: str) -> list[str]:
        return [
            row[0]
            for row in self.db.execute(
                "SELECT id FROM catalogue_corrections WHERE photo = ? ORDER BY rowid", (photo_id,)
            )
        ]

    def photo_corrected_by(self, correction_id: str) -> str | None:
        query = "SELECT photo FROM catalogue_corrections WHERE id = ?"
        row = self.db.execute(query, (readable(correction_id),)).fetchone()
        return row[0] if row else None

    def corrections(self, photo_id: str | None) -> list[dict[str, Any]]:
        where, values = ("WHERE photo = ?", [photo_id]) if photo_id else ("", [])
        rows = self.db.execute(f"SELECT * FROM catalogue_corrections {where} ORDER BY made, rowid", values)
        return [dict(zip(("id", "photo", "action", "made", "sentence"), row, strict=True)) for row in rows]

    def remove(self, photo_id: str) -> None:
        self.db.execute("DELETE FROM catalogue_photos WHERE id = ?", (photo_id,))
        for table in ("catalogue_files", "catalogue_rejections", "catalogue_corrections"):
            self._replace_rows(table, photo_id, [])

    def number_places(self, chain: str) -> tuple[int, bool]:
        """The number of a chain of places, and whether it is new."""
        if row := self.db.execute("SELECT number FROM catalogue_places WHERE chain = ?", (chain,)).fetchone():
            return row[0], False
        return self.db.execute("INSERT INTO catalogue_places (chain) VALUES (?)", (chain,)).lastrowid or 0, True

    def drop_places_if_unused(self, number: int) -> bool:
        unused = "NOT EXISTS (SELECT 1 FROM catalogue_photos WHERE places = ?1)"
        return self.db.execute(f"DELETE FROM catalogue_places WHERE number = ?1 AND {unused}", (number,)).rowcount > 0

    def place_chains(self) -> list[str]:
        return [chain for (chain,) in self.db.execute("SELECT chain FROM catalogue_places")]

    def entries(self) -> list[CatalogueEntry]:
        rows = self.db.execute("SELECT f.*, p.models FROM catalogue_files f JOIN catalogue_photos p ON p.id = f.photo")
        return [CatalogueEntry(row[0], _file(row), _models(row[8])) for row in rows]

    def files(self, photo_id: str) -> list[File]:
        return list(map(_file, self.db.execute("SELECT * FROM catalogue_files WHERE photo = ?", (photo_id,))))

    def missing_files(self) -> list[str]:
        rows = self.db.execute("SELECT path FROM catalogue_files WHERE missing")
        return sorted(_text(path) for (path,) in rows)

    def photos_at(self, path: str) -> list[str]:
        query = "SELECT photo FROM catalogue_files WHERE path = ? ORDER BY missing, seen_ns DESC"
        return [photo_id for (photo_id,) in self.db.execute(query, (_bytes(path),))]

    def skip(self, file: SkippedFile) -> None:
        row = (_bytes(file.path), readable(file.reason), file.size, str(file.modified_ns))
        self.db.execute("INSERT OR REPLACE INTO skipped VALUES (?, ?, ?, ?)", row)

    def forget_skipped(self, paths: Iterable[str]) -> None:
        self.db.executemany("DELETE FROM skipped WHERE path = ?", [(_bytes(path),) for path in paths])

    def skipped(self) -> list[SkippedFile]:
        rows = self.db.execute("SELECT * FROM skipped ORDER BY path")
        return [SkippedFile(_text(path), reason, size, int(modified)) for path, reason, size, modified in rows]

    def _replace_rows(self, table: str, photo_id: str, rows: Sequence[tuple[Any, ...]]) -> None:
        self.db.execute(f"DELETE FROM {table} WHERE photo = ?", (photo_id,))
        if rows:
            self.db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def _file(row: tuple[Any, ...]) -> File:
    return File(_text(row[1]), row[2], int(row[3]), row[4], _text(row[5]), row[6], bool(row[7]))


@lru_cache(maxsize=64)
def _models(text: str) -> Mapping[str, str]:
    return json.loads(text)


def _bytes(path: str) -> bytes:
    return path.encode("utf-8", "surrogatepass")


def _text(path: bytes) -> str:
    return path.decode("utf-8", "surrogatepass")
