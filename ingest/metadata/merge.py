"""Which of a photo's earlier metadata outlives a change to its files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ingest.decode.embedded import Embedded
from ingest.metadata import FILE_NAME, filled_from, read_metadata
from kg.model.metadata import Metadata
from kg.model.photo import File

_SIDECAR_SOURCES = {".xmp": "XMP sidecar", ".json": "Takeout"}


def sidecars_changed(before: Sequence[File], now: Sequence[File]) -> bool:
    """A sidecar that was left behind in a move, or that went missing with its photo, is not a change."""
    known = {"", *(file.sidecars for file in before)}
    return _changed_in_place(before, now) or any(file.sidecars not in known for file in now)


def carried_over(
    fresh: Metadata, old: Metadata, before: Sequence[File], now: Sequence[File], sidecars: Sequence[str]
) -> Metadata:
    """`fresh`, and what can no longer be read but was never withdrawn: an earlier name's date, an absent sidecar."""
    absent: list[str] = []
    if any(file.missing and file.sidecars for file in now):
        absent += _SIDECAR_SOURCES.values()
    elif not _changed_in_place(before, now):
        read = [path.lower() for path in sidecars]
        absent += [source for end, source in _SIDECAR_SOURCES.items() if not any(p.endswith(end) for p in read)]
    if fresh.sources.get("taken") == old.sources.get("taken") == FILE_NAME:  # Of copies, the first name still counts.
        fresh = replace(fresh, taken=renamed(old, [file.path for file in now]).taken)
    kept = (FILE_NAME, *absent)
    return filled_from(fresh, old, [field for field, source in old.sources.items() if source.startswith(kept)])


def renamed(old: Metadata, paths: Sequence[str]) -> Metadata:
    """A new name may bring a date, or mend the date that the old name gave."""
    each = (read_metadata((old.width, old.height), Embedded(), [path], ())[0] for path in paths)
    named = [metadata for metadata in each if metadata.taken]
    if not named or old.sources.get("taken", FILE_NAME) != FILE_NAME or old.taken in (m.taken for m in named):
        return old
    return replace(old, taken=named[0].taken, sources={**old.sources, "taken": named[0].sources["taken"]})


def _changed_in_place(before: Sequence[File], now: Sequence[File]) -> bool:
    stamps = {file.path: file.sidecars for file in before}
    return any(stamps.get(file.path, file.sidecars) != file.sidecars for file in now)
