"""Finds, among the photos that have lost a file, the one that a new file may be."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ingest.files.drives import is_gone
from ingest.files.photo_files import Photo, PhotoFileMap
from ingest.pictures.edits import Likeness
from ingest.threads import Heartbeat
from kg.model.photo import File
from kg.writer import Writer

_CANDIDATES = 3
"""By each of path, name, time and embedding. With the next limit, it bounds what one new photo can cost."""
_MOST_EMBEDDINGS = 10_000
_LEAST_COSINE, _LEAST_COSINE_LONG_MISSING = 0.65, 0.85
"""Most photos have a neighbour above the first, which is too many comparisons to make in every later run too."""


class _Key(NamedTuple):
    kind: str
    value: str
    digest: str = ""
    """With one, it is a key among the photos that have that very picture."""


_ANY = _Key("any", "")


class _Index(NamedTuple):
    by_key: dict[_Key, list[Photo]]
    embedded: list[Photo]
    embeddings: np.ndarray


class LostPhotos:
    """The photos with a file that is gone or was overwritten. Nothing is read until a file with new content comes."""

    def __init__(
        self, writer: Writer, file_map: PhotoFileMap, found: Collection[str], changed: Collection[str], tick: Heartbeat
    ) -> None:
        """`found` are the paths that the scan found, and `changed` those of them whose size or time is new."""
        self._writer, self._file_map, self._found, self._changed, self._tick = writer, file_map, found, changed, tick

    def __bool__(self) -> bool:
        return bool(self._photos)

    def likeness(self, photo: Photo) -> Likeness | None:
        record = self._writer.get(photo.id)
        return Likeness.stored(record, self._writer.layout) if record else None

    def with_picture(self, likeness: Likeness, path: str) -> list[Photo]:
        """Those with the very same picture. If there are several, the same path, name or time comes first."""
        keys = [*_keys(likeness, [path]), _ANY]
        return self._having(key._replace(digest=digest) for key in keys for digest in likeness.digests)

    def like(self, likeness: Likeness, path: str, embedding: bytes) -> list[Photo]:
        """A few that are worth comparing with a new photo: by name, by time and by what they show."""
        if not self:
            return []
        _, embedded, embeddings = self._index
        cosines = embeddings @ np.frombuffer(embedding, "<f2").astype(np.float32)
        nearest = [embedded[i] for i in np.argsort(-cosines)[:_CANDIDATES] if cosines[i] >= _least_cosine(embedded[i])]
        return list(dict.fromkeys([*self._having(_keys(likeness, [path])), *nearest]))

    def _having(self, keys: Iterable[_Key]) -> list[Photo]:
        return list(dict.fromkeys(photo for key in keys for photo in self._index.by_key.get(key, [])[-_CANDIDATES:]))

    @cached_property
    def _photos(self) -> list[Photo]:
        """Those lost in this run come last, after those that were missing already."""
        listings: dict[str, set[str]] = {}

        def is_lost(photo: Photo, file: File) -> bool:
            if file.path in self._changed or self._file_map.owner(file.path) is not photo:
                return True
            if file.path in self._found:
                return False
            # One listing for each folder is far quicker than asking for each file, above all on a network share.
            folder, name = os.path.split(file.path)
            if folder not in listings:
                self._tick()
                listings[folder] = _names_in(folder)
            return name not in listings[folder] and is_gone(file.path)

        lost = [photo for photo in self._file_map.photos.values() if any(is_lost(photo, f) for f in photo.stored)]
        return sorted(lost, key=lambda photo: max((not file.missing, file.seen_ns) for file in photo.stored))

    @cached_property
    def _index(self) -> _Index:
        by_key: dict[_Key, list[Photo]] = defaultdict(list)
        embedded = self._photos[-_MOST_EMBEDDINGS:]
        embeddings = {}
        for number, photo in enumerate(self._photos):
            self._tick()
            record = self._writer.get(photo.id)
            assert record
            likeness = Likeness.stored(record, self._writer.layout)
            keys = _keys(likeness, [file.path for file in photo.stored])
            exact = [key._replace(digest=digest) for key in (*keys, _ANY) for digest in likeness.digests[:1]]
            for key in (*keys, *exact):
                by_key[key].append(photo)
            if number >= len(self._photos) - len(embedded):
                embeddings[photo.id] = np.frombuffer(record.analysis.embedding, "<f2")
        return _Index(by_key, embedded, np.array([embeddings[photo.id] for photo in embedded], np.float32))


def stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0].casefold()


def _keys(likeness: Likeness, paths: Sequence[str]) -> list[_Key]:
    """The surest first."""
    times = [_Key("time", likeness.picture.shot[:19])] if likeness.picture.shot else []
    names = [_Key("name", name) for name in dict.fromkeys(map(stem, paths))]
    return [*(_Key("path", path) for path in paths), *names, *times]


def _least_cosine(photo: Photo) -> float:
    return _LEAST_COSINE_LONG_MISSING if any(file.missing for file in photo.stored) else _LEAST_COSINE


def _names_in(folder: str) -> set[str]:
    try:
        return set(os.listdir(folder))
    except OSError:
        return set()
