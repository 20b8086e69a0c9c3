"""Which of a photo's earlier metadata outlives a change to its files."""

from __future__ import annotations

from collections.abc import Sequence

from ingest.metadata import FILE_NAME, filled_from
from kg.scene import File, Metadata

_SIDECAR_SOURCES = ("XMP sidecar", "Takeout")


def sidecars_changed(before: Sequence[File], now: Sequence[File]) -> bool:
    """A sidecar that was left behind in a move, or that went missing with its photo, is not a change."""
    known = {"", *(file.sidecars for file in before)}
    return _changed_in_place(before, now) or any(file.sidecars not in known for file in now)


def carried_over(fresh: Metadata, old: Metadata, before: Sequence[File], now: Sequence[File]) -> Metadata:
    """`fresh`, and what can no longer be read but was never withdrawn: an earlier name's date, an absent sidecar."""
    out_of_reach = any(file.missing and file.sidecars for file in now)
    kept = (FILE_NAME, *_SIDECAR_SOURCES) if out_of_reach or not _changed_in_place(before, now) else (FILE_NAME,)
    return filled_from(fresh, old, [field for field, source in old.sources.items() if source.startswith(kept)])


def _changed_in_place(before: Sequence[File], now: Sequence[File]) -> bool:
    stamps = {file.path: file.sidecars for file in before}
    return any(stamps.get(file.path, file.sidecars) != file.sidecars for file in now)
