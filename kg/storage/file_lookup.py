"""Look-ups in the record by a file's path or content, whose cost does not grow with the library."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

from kg.model.photo import PICTURE
from kg.model.picture import Picture
from kg.storage.record_store import FileEntry, RecordStore, SkippedFile
from kg.storage.serialisation import load

_CONTENT = "json_extract(value, '$.sha256')"
_SHOT = "coalesce(json_extract(value, '$.shot'), json_extract(value, '$.digest'))"
_PICTURES = f"stage = '{PICTURE}'"
_MOST_OF_A_SHOT = 20
_UNDER = "path = :path OR (path > :folder AND path < :beyond)"


class FileLookup:
    """For the writer alone, since it gives the record two more indexes if it lacks them."""

    def __init__(self, records: RecordStore) -> None:
        self._records = records
        with records.database.writing() as db:
            db.execute(f"CREATE INDEX IF NOT EXISTS files_by_content ON files ({_CONTENT})")
            db.execute(f"CREATE INDEX IF NOT EXISTS pictures_by_shot ON results ({_SHOT}) WHERE {_PICTURES}")

    def entries(self, photo_id: str) -> list[FileEntry]:
        """As `RecordStore.entries`, for one photo."""
        with self._records.database.reading() as db:
            results = db.execute("SELECT stage, version, input FROM results WHERE photo = ?", (photo_id,)).fetchall()
            files = self._records.files(photo_id)
        versions = {stage: version for stage, version, _ in results}
        read = next((content for stage, _, content in results if stage == PICTURE), None)
        return [FileEntry(photo_id, file, versions, read) for file in files]

    def photos_under(self, paths: Iterable[str]) -> list[str]:
        """Those with a file at one of these paths, or anywhere below it."""
        return list(self._column(f"SELECT photo FROM files WHERE {_UNDER}", map(_bounds, paths)))

    def skipped_under(self, paths: Iterable[str]) -> list[SkippedFile]:
        found = self._column(f"SELECT value FROM skipped WHERE {_UNDER}", map(_bounds, paths))
        return [load(text, SkippedFile) for text in found]

    def photos_with_content(self, sha256: str) -> list[str]:
        return list(self._column(f"SELECT photo FROM files WHERE {_CONTENT} = ?", [(sha256,)]))

    def photos_of_shot(self, picture: Picture) -> list[str]:
        """Some with the same capture time or, where they have none, with the same pixels."""
        query = f"SELECT photo FROM results INDEXED BY pictures_by_shot WHERE {_PICTURES} AND {_SHOT} = ? LIMIT ?"
        return list(self._column(query, [(key, _MOST_OF_A_SHOT) for key in (picture.shot, picture.digest) if key]))

    def last_missing(self, count: int) -> list[str]:
        """The photos of the missing files that were written last. Each write gives a file a new, higher row."""
        rows = "SELECT rowid FROM files INDEXED BY files_missing WHERE missing ORDER BY rowid DESC LIMIT ?"
        return list(self._column(f"SELECT photo FROM files WHERE rowid IN ({rows})", [(count,)]))

    def _column(self, query: str, each: Iterable[Any]) -> Iterator[str]:
        for values in each:
            with self._records.database.reading() as db:
                rows = db.execute(query, values).fetchall()
            yield from (value for (value,) in rows)


def _bounds(path: str) -> dict[str, bytes]:
    folder = path.rstrip(os.sep)
    bounds = {"path": path, "folder": folder + os.sep, "beyond": folder + chr(ord(os.sep) + 1)}
    return {name: text.encode("utf-8", "surrogatepass") for name, text in bounds.items()}
