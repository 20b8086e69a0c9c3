"""The metadata of a RAW and JPEG pair."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from ingest.decode import read_embedded
from ingest.decode.embedded import Embedded
from ingest.decode.formats import UnreadablePhoto, is_raw
from ingest.metadata import capture_time
from kg.model.photo import File


def completed(embedded: Embedded, path: str, files: Iterable[File]) -> Embedded:
    """A JPEG that was exported without the camera's tags takes them from its RAW file."""
    if not is_raw(path) and not capture_time(embedded):
        for file in files:
            if is_raw(file.path) and not file.missing:
                with suppress(UnreadablePhoto):
                    return replace(embedded, raw=read_embedded(file.path))
    return embedded
