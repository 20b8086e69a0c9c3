"""Takes photos whose files are gone out of the library. Nothing else removes a photo."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from ingest.files.drives import Drives, is_gone
from kg.model.photo import File
from kg.writer import Writer


@dataclass
class Pruning:
    photos: dict[str, str] = field(default_factory=dict)
    """Those with no file left: id to last path."""
    unplugged: dict[str, str] = field(default_factory=dict)
    """The same, but kept, since their whole folder is absent or empty and may be a drive that is not plugged in."""
    spare_paths: list[str] = field(default_factory=list)
    """Files that are gone, of photos that have others."""
    removed: bool = False


def prune(writer: Writer, confirm: Callable[[Pruning], bool], *, include_unplugged: bool) -> Pruning:
    """`confirm` is asked with the library locked, so what it is shown is what goes."""
    drives = Drives(writer.layout.root)
    by_photo: dict[str, list[File]] = defaultdict(list)
    for entry in writer.catalogue():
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
        elif len(gone | waiting) == len(files):
            plan.unplugged[photo_id] = last_path
        elif gone:
            plan.spare_paths += sorted(gone)
            remaining[photo_id] = [file for file in files if file.path not in gone]

    if (plan.photos or remaining) and confirm(plan):
        writer.remove(plan.photos)
        writer.put_files(remaining)
        plan.removed = True
    return plan
