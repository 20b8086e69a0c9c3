"""Takes photos whose files are gone out of the library."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ingest.files.drives import Drives, is_gone
from kg.errors import LibraryBusy
from kg.model.photo import File
from kg.storage.record_store import RecordStore
from kg.writer import Writer


@dataclass
class Pruning:
    """What prune would remove, or has removed."""

    photos: dict[str, str] = field(default_factory=dict)
    """Those with no file left: id to last path."""
    unplugged: dict[str, str] = field(default_factory=dict)
    """The same, but kept, since their whole folder is absent or empty and may be a drive that is not plugged in."""
    spare_paths: list[str] = field(default_factory=list)
    """Files that are gone, of photos that have others."""
    removed: bool = False
    corrections: int = 0
    """How many corrections go with `photos`."""
    collected: int = 0
    """How many of `photos` are in an album, or are marked as favourites, hidden or the like."""


def prune(open_writer: Callable[[], Writer], confirm: Callable[[Pruning], bool], *, include_unplugged: bool) -> Pruning:
    """The library is not locked while `confirm` waits for an answer. Nothing goes that it was not shown."""
    with open_writer() as writer:
        plan = _plan(writer.records, include_unplugged)
    if not ((plan.pruning.photos or plan.remaining) and confirm(plan.pruning)):
        return plan.pruning
    with open_writer() as writer:
        now = _plan(writer.records, include_unplugged)
        if any(now.said[photo] > plan.said[photo] for photo in now.pruning.photos) or not _is_within(
            now.pruning, plan.pruning
        ):
            raise LibraryBusy("The library has changed since prune counted. Nothing was removed. Run it again.")
        writer.put_files(now.remaining)
        removed = writer.remove(now.pruning.photos, now.said)
    return replace(now.pruning, photos={photo: now.pruning.photos[photo] for photo in removed}, removed=True)


class _Plan(NamedTuple):
    pruning: Pruning
    remaining: dict[str, list[File]]
    """The files that stay, of each photo that loses some."""
    said: Counter[str]


def _is_within(now: Pruning, agreed: Pruning) -> bool:
    return now.photos.keys() <= agreed.photos.keys() and set(now.spare_paths) <= set(agreed.spare_paths)


def _plan(records: RecordStore, include_unplugged: bool) -> _Plan:
    drives, corrections = Drives(records.folders()), records.count_corrections()
    said = records.count_said()
    by_photo: dict[str, list[File]] = defaultdict(list)
    for entry in records.entries():
        by_photo[entry.photo_id].append(entry.file)
    taken = {file.path for files in by_photo.values() for file in files if not file.missing}

    plan, remaining = Pruning(), {}
    for photo_id, files in by_photo.items():
        absent = {file.path for file in files if is_gone(file.path)}
        waiting = set() if include_unplugged else set(filter(drives.may_be_unplugged, absent))
        overwritten = {file.path for file in files if file.missing and file.path in taken}
        gone = (absent | overwritten) - waiting
        last_path = max(files, key=lambda file: file.seen_ns).path
        if len(gone) == len(files):
            plan.photos[photo_id] = last_path
            plan.corrections += corrections.get(photo_id, 0)
            plan.collected += said[photo_id] > corrections.get(photo_id, 0)
        elif len(gone | waiting) == len(files):
            plan.unplugged[photo_id] = last_path
        elif gone:
            plan.spare_paths += sorted(gone)
            remaining[photo_id] = [file for file in files if file.path not in gone]
    return _Plan(plan, remaining, said)
