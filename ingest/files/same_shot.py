"""Tells an edit of a photo from another photo that has taken its file's name."""

from __future__ import annotations

import numpy as np
from PIL import Image

from ingest.decode import decode, read_embedded
from ingest.decode.formats import UnreadablePhoto
from ingest.metadata import capture_time
from kg.model.metadata import Metadata
from kg.writer import Writer

_ALIKE = 0.95


def time_of(path: str) -> str | None:
    try:
        return capture_time(read_embedded(path))
    except UnreadablePhoto:
        return None


def is_same_shot(writer: Writer, photo_id: str, path: str) -> bool | None:
    """Whether the file shows what the library holds under this id. None where nothing says.

    The camera's clock settles it, unless the user has mended the date: then the picture is still the same.
    """
    scene, now = writer.get(photo_id), time_of(path)
    before = _camera_time(scene.metadata) if scene else None
    if (now and now == before) or _look_alike(str(writer.layout.thumbnail(photo_id)), path):
        return True
    return False if now and before else None


def _camera_time(metadata: Metadata) -> str | None:
    """Editors copy it into their sidecars, which then rank first. A bare day or year there is the user's own."""
    source = metadata.sources.get("taken", "")
    copied = source.startswith("XMP sidecar") and "T" in (metadata.taken or "")
    return metadata.taken if copied or source == "EXIF DateTimeOriginal" else None


def _look_alike(first: str, second: str) -> bool:
    """Turned or not, and whatever was done to the brightness."""
    try:
        one, other = _sketch(first), _sketch(second)
    except UnreadablePhoto:
        return False
    return any((one * np.rot90(other, turns)).mean() > _ALIKE for turns in range(4))


def _sketch(path: str) -> np.ndarray:
    grey = np.asarray(decode(path).image.convert("L").resize((16, 16), Image.Resampling.BOX), float)
    return (grey - grey.mean()) / (grey.std() + 1e-6)
