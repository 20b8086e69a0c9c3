"""Takes out what an earlier ingest added and today's passes over: Apple Photos' previews, and Takeout's trash."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable

from ingest.files.photo_files import Photo
from ingest.files.scan import is_preview
from kg.writer import Writer

_APPLE_ID = re.compile(r"[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}")


def spare_previews(photos: Iterable[Photo], found: Collection[str]) -> list[Photo]:
    """Those that are only previews. Where iCloud has the original and this disk does not, a preview is not spare."""
    previews = [photo for photo in photos if all(is_preview(path) and path not in found for path in photo.files)]
    originals = {None, *map(_apple_id, found)} if previews else set()
    return [photo for photo in previews if all(_apple_id(path) in originals for path in photo.files)]


def remove_uncorrected(writer: Writer, photos: Iterable[Photo]) -> int:
    """Returns how many went. A photo that the user has corrected, marked or put in an album stays."""
    if spare := {photo.id for photo in photos if photo.stored}:
        spare -= writer.records.count_said().keys()
    if spare:
        writer.remove(spare, counted={})
    return len(spare)


def _apple_id(path: str) -> str | None:
    """An original and its previews start with the same one."""
    found = _APPLE_ID.match(os.path.basename(path))
    return found[0] if found else None
