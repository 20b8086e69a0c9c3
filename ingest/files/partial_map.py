"""A file map of only those photos that a few changed paths can concern."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from ingest.files.lost_photos import stem
from ingest.files.photo_files import Photo, PhotoFileMap
from kg.model.picture import Picture
from kg.storage.file_lookup import FileLookup
from kg.storage.record_store import RecordStore

_LOST_AT_LEAST, _LOST_FOR_EACH_FILE = 200, 50
"""Reading fifty records takes a tenth of the time that the models take for one file."""


class PartialFileMap(PhotoFileMap):
    """Starts with the photos under some paths, and fetches any other from the record when it is asked for."""

    def __init__(self, records: RecordStore, lookup: FileLookup, paths: Sequence[str]) -> None:
        super().__init__(())
        self._records, self._lookup = records, lookup
        self._fetch(lookup.photos_under(paths))

    def with_content(self, sha256: str) -> Photo | None:
        self._fetch(self._lookup.photos_with_content(sha256))
        return super().with_content(sha256)

    def fetch_shot(self, picture: Picture) -> list[Photo]:
        self._fetch(found := self._lookup.photos_of_shot(picture))
        return [self.photos[photo_id] for photo_id in found if photo_id in self.photos]

    def has_photo(self, photo_id: str) -> bool:
        return super().has_photo(photo_id) or photo_id in self._records

    def expect(self, paths: Collection[str]) -> None:
        """Fetches missing photos that these files may be edits of: those lost last, and a few of the same name."""
        if not paths:
            return
        most = _LOST_AT_LEAST + _LOST_FOR_EACH_FILE * len(paths)
        self._fetch(last := self._lookup.last_missing(most))
        if len(last) == most:
            stems = set(map(stem, paths))
            namesakes = [path for path in self._records.missing_files() if stem(path) in stems]
            self._fetch(self._lookup.photos_under(namesakes[-most:]))

    def _fetch(self, photo_ids: Iterable[str]) -> None:
        """With every photo that shares a path with them, since a path's owner is chosen among all."""
        wanted = list(photo_ids)
        while wanted:
            if (photo_id := wanted.pop()) not in self.photos:
                self.add(entries := self._lookup.entries(photo_id))
                wanted += self._lookup.photos_under(entry.file.path for entry in entries)
