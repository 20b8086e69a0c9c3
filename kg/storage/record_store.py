"""The record: what was observed of each photo, and what the user said. The graph and the index derive from it."""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from kg.config.user_config import UserConfig
from kg.corrections.actions import AnyCorrection
from kg.errors import NotFound, RecordDamaged
from kg.model.correction import BATCH_SEPARATOR
from kg.model.photo import PICTURE, File, PhotoRecord, in_order_shown
from kg.storage.change_log import ChangeLog
from kg.storage.collection_store import CollectionStore
from kg.storage.record_database import RecordDatabase
from kg.storage.serialisation import StoredPhoto, dump, dump_values, load, load_result
from ontology.ntriples import readable

PHOTO_ID = re.compile(r"[0-9a-f]{16}")
# A range of ids, which the index can find. "~" comes after every letter and digit.
_IN_BATCH = f"id = ?1 OR id BETWEEN ?1 || '{BATCH_SEPARATOR}' AND ?1 || '{BATCH_SEPARATOR}~'"


class FileEntry(NamedTuple):
    """A file, its photo, and what an ingest must know of that photo's results."""

    photo_id: str
    file: File
    versions: Mapping[str, str]
    """By stage."""
    read_content: str | None
    """The hash of the file that the picture stage read, if it has run."""


@dataclass(frozen=True)
class SkippedFile:
    """A file that could not be ingested. It is tried again when it or the decoders change."""

    path: str
    reason: str
    size: int = 0
    modified_ns: int = 0
    decoders: str = ""
    """The version of the decoders that refused it."""


class RecordStore:
    """Any thread or process may read it and change corrections and collections. All other writes are the writer's."""

    def __init__(self, path: Path) -> None:
        self.database = RecordDatabase(path)
        self.log = ChangeLog(self.database)
        self.collections = CollectionStore(self.database, self.log)

    def close(self) -> None:
        self.database.close()

    def __contains__(self, photo_id: str) -> bool:
        return bool(PHOTO_ID.fullmatch(photo_id) and self._rows("SELECT 1 FROM photos WHERE id = ?", photo_id))

    def unknown(self, photo_ids: Sequence[str]) -> list[str]:
        """Those of some ids that no photo has."""
        query = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM photos)"
        return [photo_id for (photo_id,) in self._rows(query, json.dumps(list(map(readable, photo_ids))))]

    def count(self) -> int:
        return self._rows("SELECT count(*) FROM photos")[0][0]

    def ids(self) -> list[str]:
        return [photo_id for (photo_id,) in self._rows("SELECT id FROM photos ORDER BY id")]

    def get(self, photo_id: str) -> StoredPhoto | None:
        with self._decoding() as db:
            if photo_id not in self:
                return None
            rows = db.execute("SELECT stage, version, value, input FROM results WHERE photo = ?", (photo_id,))
            results = {stage: load_result(stage, version, text, given) for stage, version, text, given in rows}
            return StoredPhoto(PhotoRecord(photo_id, self.files(photo_id), results), self.corrections(photo_id))

    def photos(self) -> Iterator[StoredPhoto]:
        """In order of id. Each is read in a transaction of its own, so that writers need not wait."""
        return filter(None, map(self.get, self.ids()))

    def put(self, records: Sequence[PhotoRecord]) -> range:
        """Adds or replaces photos, which keep their corrections. Returns the changes' numbers."""
        with self.database.writing() as db:
            for record in records:
                if not PHOTO_ID.fullmatch(record.id):
                    raise ValueError(f"A photo's id is sixteen hex digits, not {record.id!r}.")
                db.execute("INSERT OR IGNORE INTO photos VALUES (?)", (record.id,))
                self.put_files(record.id, record.files)
                db.execute("DELETE FROM results WHERE photo = ?", (record.id,))
                rows = [(record.id, stage, r.version, r.input, dump_values(r)) for stage, r in record.results.items()]
                db.executemany("INSERT INTO results VALUES (?, ?, ?, ?, ?)", rows)
            return self.log.add(record.id for record in records)

    def put_with_corrections(self, photos: Iterable[StoredPhoto]) -> None:
        with self.database.writing():
            for record, corrections in photos:
                self.put([record])
                if corrections:
                    self.put_corrections(record.id, corrections)

    def remove(self, photo_ids: Iterable[str]) -> None:
        """With all that was said of them. They are listed as removed until every other trace of them is erased."""
        with self.database.writing() as db:
            known = [photo_id for photo_id in photo_ids if photo_id in self]
            for statement in (
                "DELETE FROM skipped WHERE path IN (SELECT path FROM files WHERE photo = ?)",
                "DELETE FROM photos WHERE id = ?",
                "INSERT OR IGNORE INTO removed VALUES (?)",
            ):
                db.executemany(statement, ((photo_id,) for photo_id in known))
            self.collections.remove_photos(set(known))
            self.log.add(known)

    def removed(self) -> list[str]:
        return [photo_id for (photo_id,) in self._rows("SELECT photo FROM removed")]

    def forget_removed(self) -> None:
        with self.database.writing() as db:
            db.execute("DELETE FROM removed")

    def values_of(self, stage: str) -> dict[str, Any]:
        """One stage's result for every photo that has it, by id. Meant for small results."""
        rows = self._rows("SELECT photo, value FROM results WHERE stage = ?", stage)
        with self._decoding():
            return {photo_id: load_result(stage, "", text, "").value for photo_id, text in rows}

    def without_result(self, stage: str, version: str) -> list[str]:
        query = "SELECT id FROM photos EXCEPT SELECT photo FROM results WHERE stage = ? AND version = ?"
        return [photo_id for (photo_id,) in self._rows(query, stage, version)]

    def put_empty_results(self, stage: str, version: str, photo_ids: Iterable[str]) -> None:
        """Notes that some work was done on photos. The graph and the index do not show it, so no change is logged."""
        with self.database.writing() as db:
            insert = "INSERT OR REPLACE INTO results SELECT id, ?, ?, '', 'null' FROM photos WHERE id = ?"
            db.executemany(insert, ((stage, version, photo_id) for photo_id in photo_ids))

    def files(self, photo_id: str) -> tuple[File, ...]:
        return tuple(self._values(File, "SELECT value FROM files WHERE photo = ? ORDER BY rowid", photo_id))

    def hashes(self, photo_ids: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """Of each photo's files. Far quicker than `files` for many photos."""
        query = """SELECT photo, group_concat(DISTINCT json_extract(files.value, '$.sha256')) FROM files
            WHERE photo IN (SELECT value FROM json_each(?)) GROUP BY photo"""
        return {photo: tuple(sorted(found.split(","))) for photo, found in self._rows(query, json.dumps(photo_ids))}

    def put_files(self, photo_id: str, files: Iterable[File]) -> None:
        """Logs no change, so by itself it is only for a change that the graph and the index do not show."""
        with self.database.writing() as db:
            db.execute("DELETE FROM files WHERE photo = ?", (photo_id,))
            rows = [(photo_id, _key(file.path), file.missing, dump(file)) for file in files]
            db.executemany("INSERT INTO files VALUES (?, ?, ?, ?)", rows)

    def entries(self) -> list[FileEntry]:
        """Every file of every photo."""
        versions: dict[str, dict[str, str]] = defaultdict(dict)
        with self._decoding() as db:
            # Grouped, since a library has few versions and a rescan would feel a row for each result.
            groups = db.execute("SELECT stage, version, group_concat(photo) FROM results GROUP BY stage, version")
            for stage, version, photo_ids in groups:
                for photo_id in photo_ids.split(","):
                    versions[photo_id][stage] = version
            read = dict(db.execute("SELECT photo, input FROM results WHERE stage = ?", (PICTURE,)))
            rows = db.execute("SELECT photo, value FROM files").fetchall()
            files = load(f"[{','.join(text for _, text in rows)}]", list[File])
        return [
            FileEntry(photo, file, versions[photo], read.get(photo))
            for (photo, _), file in zip(rows, files, strict=True)
        ]

    def count_files(self) -> int:
        return self._rows("SELECT count(*) FROM files")[0][0]

    def missing_files(self) -> list[str]:
        rows = self._rows("SELECT path FROM files WHERE missing")
        return sorted(path.decode("utf-8", "surrogatepass") for (path,) in rows)

    def photos_at(self, path: str) -> list[str]:
        """The photo that is at a path, then any that were there before."""
        with self._decoding() as db:
            rows = db.execute("SELECT photo, value FROM files WHERE path = ?", (_key(path),))
            owners = {load(text, File): photo_id for photo_id, text in rows}
        return [owners[file] for file in in_order_shown(owners)]

    def corrections(self, photo_id: str | None = None) -> tuple[AnyCorrection, ...]:
        """A photo's, or all, oldest first."""
        where, values = ("WHERE photo = ?", [readable(photo_id)]) if photo_id else ("", [])
        return tuple(self._values(AnyCorrection, f"SELECT value FROM corrections {where} ORDER BY rowid", *values))

    def latest_batches(self, limit: int) -> dict[str, list[AnyCorrection]]:
        """The corrections of each, by its id, the latest batch first."""
        query = f"""SELECT substr(id, 1, instr(id || '{BATCH_SEPARATOR}', '{BATCH_SEPARATOR}') - 1) FROM corrections
            GROUP BY 1 ORDER BY json_extract(value, '$.made') DESC, rowid DESC LIMIT ?"""
        members = f"SELECT value FROM corrections WHERE {_IN_BATCH} ORDER BY rowid"
        batches = {batch: self._values(AnyCorrection, members, batch) for (batch,) in self._rows(query, limit)}
        return {batch: corrections for batch, corrections in batches.items() if corrections}

    def count_corrections(self) -> dict[str, int]:
        """For each photo that has any."""
        return dict(self._rows("SELECT photo, count(*) FROM corrections GROUP BY photo"))

    def count_said(self) -> Counter[str]:
        """How much the user has said of each photo: its corrections, its marks and its albums."""
        with self.database.reading():
            return self.collections.count_by_photo() + Counter(self.count_corrections())

    def add_corrections(self, corrections: Sequence[AnyCorrection]) -> int:
        """All or none. Returns the number of the last change."""
        with self.database.writing() as db:
            for correction in corrections:
                if correction.photo not in self:
                    raise NotFound(f"There is no photo with the id {correction.photo[:40]!r}.")
                row = (correction.photo, correction.id, dump(correction))
                db.execute("INSERT OR IGNORE INTO corrections VALUES (?, ?, ?)", row)
            return self.log.add(correction.photo for correction in corrections).stop - 1

    def put_corrections(self, photo_id: str, corrections: Sequence[AnyCorrection]) -> None:
        """In place of those that the photo has."""
        with self.database.writing() as db:
            db.execute("DELETE FROM corrections WHERE photo = ?", (photo_id,))
            self.add_corrections(corrections)
            self.log.add([photo_id])

    def remove_correction(self, correction_id: str) -> tuple[list[AnyCorrection], int]:
        """One correction, or a whole batch. Returns what was removed, and the number of the last change."""
        with self.database.writing():
            delete = f"DELETE FROM corrections WHERE {_IN_BATCH} RETURNING value"
            if not (removed := self._values(AnyCorrection, delete, readable(correction_id))):
                raise NotFound(f"There is no correction with the id {correction_id[:40]!r}.")
            return removed, self.log.add(correction.photo for correction in removed).stop - 1

    def document(self, kind: str, name: str, value_type: Any) -> Any:
        """A value that belongs to the library and not to one photo, or None."""
        found = self._values(value_type, "SELECT value FROM documents WHERE kind = ? AND id = ?", kind, name)
        return found[0] if found else None

    def document_text(self, kind: str, name: str) -> str | None:
        """As it is stored, for a caller that keeps the decoded value."""
        rows = self._rows("SELECT value FROM documents WHERE kind = ? AND id = ?", kind, name)
        return rows[0][0] if rows else None

    def documents(self) -> list[tuple[str, str, Any]]:
        """Kind, name and plain JSON value of each."""
        with self._decoding() as db:
            return [(kind, name, json.loads(text)) for kind, name, text in db.execute("SELECT * FROM documents")]

    def put_document(self, kind: str, name: str, value: object) -> None:
        with self.database.writing() as db:
            db.execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", (kind, name, dump(value)))

    def config(self) -> UserConfig | None:
        """The rules, ontology and settings in force. The user's files may hold later edits."""
        return self.document("library", "config", UserConfig)

    def put_config(self, config: UserConfig) -> None:
        self.put_document("library", "config", config)

    def folders(self) -> set[str]:
        """The folders that the user has ingested."""
        return self.document("library", "folders", set[str]) or set()

    def put_folders(self, folders: set[str]) -> None:
        if folders != self.folders():
            self.put_document("library", "folders", sorted(folders))

    def skipped(self) -> list[SkippedFile]:
        return self._values(SkippedFile, "SELECT value FROM skipped ORDER BY path")

    def put_skipped(self, files: Iterable[SkippedFile]) -> None:
        with self.database.writing() as db:
            db.executemany("INSERT OR REPLACE INTO skipped VALUES (?, ?)", ((_key(f.path), dump(f)) for f in files))

    def forget_skipped(self, paths: Iterable[str]) -> None:
        with self.database.writing() as db:
            db.executemany("DELETE FROM skipped WHERE path = ?", ((_key(path),) for path in paths))

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self.database.reading() as db:
            return db.execute(query, values).fetchall()

    def _values(self, value_type: Any, query: str, *values: object) -> list[Any]:
        with self._decoding() as db:
            return [load(text, value_type) for (text,) in db.execute(query, values).fetchall()]

    @contextmanager
    def _decoding(self) -> Iterator[Connection]:
        with self.database.reading() as db:
            try:
                yield db
            except (ValueError, TypeError) as error:
                raise RecordDamaged(self.database.path, f"a value cannot be read: {error}") from error


def _key(path: str) -> bytes:
    return path.encode("utf-8", "surrogatepass")
