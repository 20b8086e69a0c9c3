"""The record's SQLite file: its tables, its transactions and its errors."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from kg.errors import RecordDamaged, StorageError
from kg.layout import FORMAT, refuse_newer
from kg.storage.sqlite_files import connect, is_damage, keep_companion

_TABLES = """
CREATE TABLE photos (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE files (photo TEXT NOT NULL REFERENCES photos ON DELETE CASCADE, path BLOB, missing INTEGER, value TEXT);
CREATE INDEX files_by_photo ON files (photo);
CREATE INDEX files_by_path ON files (path);
CREATE INDEX files_missing ON files (path) WHERE missing;
CREATE TABLE results (
    photo TEXT NOT NULL REFERENCES photos ON DELETE CASCADE, stage TEXT, version TEXT, input TEXT, value TEXT,
    UNIQUE (photo, stage));
CREATE INDEX results_without_values ON results (stage, photo, version, input);
CREATE TABLE corrections (
    photo TEXT NOT NULL REFERENCES photos ON DELETE CASCADE, id TEXT, value TEXT, UNIQUE (photo, id));
CREATE INDEX corrections_by_id ON corrections (id);
CREATE TABLE documents (kind TEXT, id TEXT, value TEXT, PRIMARY KEY (kind, id));
CREATE TABLE skipped (path BLOB PRIMARY KEY, value TEXT);
CREATE TABLE changes (number INTEGER PRIMARY KEY AUTOINCREMENT, photo TEXT);
CREATE TABLE checkpoints (revision INTEGER PRIMARY KEY AUTOINCREMENT, token TEXT, change INTEGER);
CREATE TABLE removed (photo TEXT PRIMARY KEY) WITHOUT ROWID;
"""

# Not WAL: a log that stays behind in a backup's folder would be applied to a later copy of the file. A truncated
# journal is always there, so each later copy overwrites it, and reading needs no room or right to write.
_SETTINGS = ("journal_mode = TRUNCATE", "synchronous = FULL", "secure_delete = ON", "foreign_keys = ON")


def create_database(path: Path) -> None:
    """An empty record, in a file that nothing else reads yet."""
    for leftover in (path, journal_of(path)):
        leftover.unlink(missing_ok=True)
    with closing(connect(path, "rwc")) as db:
        db.executescript(f"BEGIN; {_TABLES} PRAGMA user_version = {FORMAT}; COMMIT;")


def journal_of(path: Path) -> Path:
    return path.with_name(path.name + "-journal")


class RecordDatabase:
    """One connection, which threads take turns on. Keep each use short: a reader holds up every writer."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        if not path.is_file() or not path.stat().st_size:
            raise RecordDamaged(path, "it is missing or empty")
        self._inode = path.stat().st_ino
        with self._errors("open"):
            self._db = connect(path, "rw")
        try:
            self._configure()
        except BaseException:
            self._db.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def is_replaced(self) -> bool:
        """Whether the path no longer names the file that is open."""
        try:
            return self.path.stat().st_ino != self._inode
        except OSError:
            return True

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Its statements see one state."""
        with self._transaction("read", "BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and safe on disk when the outermost one ends."""
        with self._transaction("write to", "BEGIN IMMEDIATE") as db:
            yield db

    def vacuum(self) -> None:
        """Writes the file anew, so that it keeps nothing of what was deleted."""
        with self._lock, self._errors("write to"):
            self._db.execute("VACUUM")

    def verify(self) -> None:
        with self.reading() as db:
            if (found := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise RecordDamaged(self.path, " ".join(found.split()))

    def _configure(self) -> None:
        with self._errors("open"):
            for setting in _SETTINGS:
                self._db.execute(f"PRAGMA {setting}")
        with self.reading() as db:
            version, pages, page_size = (
                db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("user_version", "page_count", "page_size")
            )
            refuse_newer(version, f"The record {self.path}")
            if version != FORMAT or self.path.stat().st_size < pages * page_size:
                raise RecordDamaged(self.path, "it is cut short, or is not Triptych's")
        keep_companion(journal_of(self.path))

    @contextmanager
    def _transaction(self, verb: str, begin: str) -> Iterator[sqlite3.Connection]:
        with self._lock, self._errors(verb):
            if self._db.in_transaction:
                yield self._db
                return
            try:
                self._db.execute(begin)
                yield self._db
                self._db.execute("COMMIT")
            finally:
                with suppress(sqlite3.Error):
                    self._db.rollback()

    @contextmanager
    def _errors(self, verb: str) -> Iterator[None]:
        """No SQLite error leaves here, so damage to the record is never taken for damage to the index."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            # The sqlite3 module's own error, for text that is not UTF-8, has no code.
            if is_damage(error) or (type(error) is sqlite3.OperationalError and not hasattr(error, "sqlite_errorcode")):
                raise RecordDamaged(self.path, str(error)[:60]) from error
            if not isinstance(error, sqlite3.OperationalError):
                raise
            raise StorageError(
                f"Could not {verb} {self.path}: {error}. If the disk is full, free some space and try again. "
                "Nothing that was saved is lost."
            ) from error
