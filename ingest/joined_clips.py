"""Finds the videos that prove to be Live Photos' clips, now that their stills have come."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ingest.files.photo_files import Photo, PhotoFileMap
from ingest.files.reading import is_clip
from ingest.files.scan import ScannedFile
from kg.writer import Writer


def joined_clips(scanned: Iterable[ScannedFile], file_map: PhotoFileMap, writer: Writer) -> Iterator[Photo]:
    for found in scanned:
        if not (found.still and (video := file_map.owner(found.path)) and len(video.files) == 1):
            continue
        # The record says, since the run that added the still may have been cut short.
        still = file_map.owner(found.still)
        record = writer.get(still.id) if still else None
        if record and record.metadata.clip and is_clip(found):
            yield video
