"""The few numbers of each photo that search keeps in memory. They are stored packed, so that a million load at once."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Sequence
from datetime import date

import numpy as np

from kg.model.dates import is_exact, span_of
from kg.model.photo_graph import PhotoGraph
from ontology.text import fold, readable

SUMMARY = np.dtype(
    [
        ("number", "<u4"),
        ("id", "<u8"),
        ("frame", "<i4"),
        ("things", "<u4"),
        ("moment", "<i8"),
        ("first_day", "<i4"),
        ("last_day", "<i4"),
        ("file_order", "<i8"),
        ("embedder", "<u4"),
        ("references", "<f4", 2),
    ]
)
"""`frame` is -1 for a photo. `embedder` is a term's id. For `references`, see `kg.model.references`."""

_LAST_NUMBER = re.compile(r"\d+(?=\D*$)")
_ADDED_NUMBER = re.compile(r" ?\(\d+\)$")


def summary_of(number: int, photo: PhotoGraph, embedder: int, references: Sequence[float]) -> bytes:
    frame, order = -1 if photo.frame is None else photo.frame, file_order(photo.files[0].path if photo.files else "")
    fields = number, int(photo.id, 16), frame, len(photo.things), *_times(photo.metadata.taken), order
    return np.array((*fields, embedder, references), SUMMARY).tobytes()


def file_order(path: str) -> int:
    """Keeps a folder's files together, in order of their first three letters and then of the number in their names."""
    folder, name = os.path.split(readable(path))
    stem = fold(os.path.splitext(name)[0])  # noqa: PTH122
    letters = "".join(re.findall("[a-z]", stem))[:3].ljust(3, "0")
    found = _LAST_NUMBER.search(_ADDED_NUMBER.sub("", stem)) or _LAST_NUMBER.search(stem)
    number = int(found[0][-7:]) if found else 0
    return zlib.crc32(folder.encode()) >> 9 << 40 | int(letters, 36) << 24 | number


def _times(taken: str | None) -> tuple[int, int, int]:
    """What a photo is sorted by, as 20190704101500, and the first and last day that it could be of, as 20190704."""
    if not taken:
        return 0, 0, 0
    span = span_of(taken)
    first, last = (
        day.year * 10_000 + day.month * 100 + day.day for day in (span.first or date.min, span.last or date.max)
    )
    if is_exact(taken):
        return int(re.sub(r"\D", "", taken)[:14].ljust(14, "0")), first, last
    return first * 10**6 if span.first else last * 10**6 + 24_00_00, first, last
