"""Dated copies of what the user said. They are small, and no model can make their content again."""

from __future__ import annotations

import hashlib
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from kg.atomic_files import remove_partial_files, write_text
from kg.config.user_config import UserConfig, read_config
from kg.corrections.actions import AnyCorrection
from kg.layout import FORMAT, Layout
from kg.model.collections import Collection
from kg.model.people import PersonEdit
from kg.model.photo import File
from kg.storage.individuals import recorded_people
from kg.storage.record_store import RecordStore
from kg.storage.serialisation import dump, load
from ontology.errors import SourceError

KEPT_DAYS = 7
_LARGE_BYTES = 1 << 20
_LARGE_INTERVAL_SECONDS = 600
"""A large copy is not written again for every correction."""


@dataclass(frozen=True)
class CorrectedPhoto:
    """A photo's corrections, and the paths and content hashes by which another library can tell the photo."""

    id: str
    paths: tuple[str, ...]
    hashes: tuple[str, ...]
    corrections: tuple[AnyCorrection, ...]


@dataclass(frozen=True)
class CopiedCollections:
    """The albums, saved searches and marks."""

    each: tuple[Collection, ...] = ()
    hashes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Those of the files of each photo in them."""

    def without(self, photo_ids: Set[str]) -> CopiedCollections:
        hashes = {photo_id: its for photo_id, its in self.hashes.items() if photo_id not in photo_ids}
        return CopiedCollections(tuple(collection.without(photo_ids) for collection in self.each), hashes)


@dataclass(frozen=True)
class DatedCopy:
    """The content of one copy."""

    format: int
    config: UserConfig
    photos: tuple[CorrectedPhoto, ...]
    collections: CopiedCollections = field(default_factory=CopiedCollections)
    people: tuple[PersonEdit, ...] = ()


def copy_paths(layout: Layout) -> list[Path]:
    """Oldest first."""
    return sorted(layout.copies.glob("????-??-??*.json"))


def keep_copy(layout: Layout, records: RecordStore) -> None:
    """Writes today's copy, if anything differs from the last one."""
    today = layout.copies / f"{date.today()}.json"
    status = today.stat() if today.exists() else None
    if status and status.st_size > _LARGE_BYTES and time.time() - status.st_mtime < _LARGE_INTERVAL_SECONDS:
        return
    copy, earlier = _copy_of(layout, records), copy_paths(layout)
    text = dump(copy)
    if earlier and earlier[-1].read_bytes() == text.encode():
        return
    if not (
        earlier or copy.photos or copy.collections.each or copy.people or copy.config.rules or copy.config.ontology
    ):
        return
    layout.copies.mkdir(mode=0o700, exist_ok=True)
    if status and _holds_more(content := today.read_bytes(), copy, records):
        today.replace(today.with_stem(f"{today.stem}-earlier-{_digest(content)}"))
    write_text(today, text)
    records.put_document("library", "last copy", _digest(text.encode()))
    days = sorted({_day_of(path) for path in copy_paths(layout)})[-KEPT_DAYS:]
    for path in copy_paths(layout):
        if _day_of(path) not in days:
            path.unlink()


def _holds_more(content: bytes, new: DatedCopy, records: RecordStore) -> bool:
    """Whether overwriting today's copy could lose work, and not only an undone correction or an edited rule."""
    if _digest(content) != records.document("library", "last copy", str):
        return True  # This record did not write it, so the record may have been restored from a backup.
    earlier = load(content, DatedCopy)
    if {one.id for one in earlier.collections.each if one.name} - {one.id for one in new.collections.each}:
        return True  # An album may have been deleted by accident.
    old = earlier.config
    now = dict((*new.config.rules, *new.config.ontology))
    # A file that is gone or cut short may have been lost by accident.
    return any(
        text != now.get(file, "") and text.startswith(now.get(file, "")) for file, text in old.rules + old.ontology
    )


def _day_of(path: Path) -> str:
    return path.name[: len("2000-01-01")]


def remove_photos(layout: Layout, photo_ids: Set[str], is_kept: Callable[[PersonEdit], bool]) -> None:
    """Takes photos out of every copy, and the edits to individuals that are not kept."""
    remove_partial_files(layout.copies)
    for path in copy_paths(layout):
        try:
            copy = load(path.read_bytes(), DatedCopy)
        except ValueError:
            path.unlink()  # It cannot be imported, and what is left of it may name them.
            continue
        photos = tuple(photo for photo in copy.photos if photo.id not in photo_ids)
        people, collections = tuple(filter(is_kept, copy.people)), copy.collections.without(photo_ids)
        if (kept := replace(copy, photos=photos, collections=collections, people=people)) != copy:
            write_text(path, dump(kept))


def written_config(layout: Layout, records: RecordStore) -> UserConfig:
    """The user's files as they are written or, while one cannot be read, as they were last applied."""
    try:
        return read_config(layout)
    except SourceError:
        return (records.config() or UserConfig()).as_written()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]


def _copy_of(layout: Layout, records: RecordStore) -> DatedCopy:
    by_photo = defaultdict(list)
    for correction in records.corrections():
        by_photo[correction.photo].append(correction)
    photos = tuple(_corrected(photo_id, records.files(photo_id), made) for photo_id, made in by_photo.items())
    return DatedCopy(
        FORMAT, written_config(layout, records), photos, _collections(records), recorded_people(records).edits
    )


def _collections(records: RecordStore) -> CopiedCollections:
    each = tuple(collection for collection in records.collections.all() if collection.name or collection.photos)
    photo_ids = {photo_id for collection in each for photo_id in (*collection.photos, collection.cover) if photo_id}
    return CopiedCollections(each, records.hashes(sorted(photo_ids)))


def _corrected(photo_id: str, files: tuple[File, ...], corrections: list[AnyCorrection]) -> CorrectedPhoto:
    paths, hashes = sorted({file.path for file in files}), sorted({file.sha256 for file in files})
    return CorrectedPhoto(photo_id, tuple(paths), tuple(hashes), tuple(corrections))
