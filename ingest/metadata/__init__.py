"""Reads a photo's time, place and the user's own words from its file, its sidecars and its names."""

from __future__ import annotations

import hashlib
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from operator import eq

from ingest.decode.embedded import Embedded
from ingest.metadata import path_dates
from ingest.metadata.exif import exif_claims
from ingest.metadata.iptc import iptc_claims
from ingest.metadata.json_sidecars import json_claims
from ingest.metadata.plain_text import comment_claims, png_claims
from ingest.metadata.ranking import resolve
from ingest.metadata.video_tags import video_claims
from ingest.metadata.xmp import sidecar_claims, xmp_claims
from kg.model.metadata import Metadata
from kg.model.sources import Claim, Sidecar, Source, SourceKind

_log = logging.getLogger(__name__)

MAX_SIDECAR_BYTES = 8 << 20


def read_metadata(embedded: Embedded, paths: Sequence[str], sidecars: Iterable[str]) -> tuple[Metadata, list[str]]:
    """The metadata of the photo that has these paths and sidecars, and warnings for the user."""
    read, warnings = [], []
    for path in sidecars:
        kind = SourceKind.XMP_SIDECAR if path.lower().endswith(".xmp") else SourceKind.TAKEOUT
        unread = Sidecar(kind, path, "", _beside(path, paths))
        try:
            read += _read_sidecar(unread, embedded, paths)
        except (OSError, ValueError) as error:
            _log.info("Could not read the sidecar %s", path, exc_info=True)
            read.append(unread)
            warnings.append(f"Ignored the sidecar {path}: {getattr(error, 'strerror', None) or error}.")
    if embedded.pages > 1 and paths:
        warnings.append(f"{paths[0]} has {embedded.pages} pages. Only the first is indexed.")
    claims = _usable([*_embedded_claims(embedded), *_name_claims(paths)])
    picture = Metadata(*embedded.size, pages=embedded.pages, orientation=embedded.orientation)
    return resolve(picture, claims, tuple(read)), warnings


def capture_time(embedded: Embedded) -> str | None:
    """By the camera's own word alone."""
    return camera_time(exif_claims(embedded))


def camera_time(claims: Iterable[Claim]) -> str | None:
    """EXIF's DateTimeOriginal, if it is among the claims."""
    original = Source(SourceKind.EXIF, "DateTimeOriginal")
    return next((c.value for c in claims if c.source == original and isinstance(c.value, str)), None)


def is_trashed(sidecars: Iterable[str]) -> bool:
    """Whether one of a file's sidecars is Takeout's, and says that the photo was in Google Photos' trash."""
    for path in sidecars:
        with suppress(OSError, ValueError):
            if path.lower().endswith(".json") and _says_trashed(_usable(json_claims(_content(path)))):
                return True
    return False


def all_trashed(metadata: Metadata, paths: Iterable[str]) -> bool:
    """Whether each of a photo's paths was in the trash, by the sidecars that `metadata` was read from."""
    trashed = {path for sidecar in metadata.sidecars if _says_trashed(sidecar.claims) for path in sidecar.beside}
    return trashed.issuperset(paths)


def sidecar_digest(path: str) -> str | None:
    """None where there is no such file to read."""
    with suppress(OSError, ValueError):
        return _digest(_content(path))
    return None


def _says_trashed(claims: Iterable[Claim]) -> bool:
    return any(claim.field == "trashed" for claim in claims)


def _read_sidecar(unread: Sidecar, embedded: Embedded, paths: Sequence[str]) -> list[Sidecar]:
    """Empty for one that is not about the photo, or that Triptych itself wrote."""
    data = _content(unread.path)
    claims = sidecar_claims(data, embedded, paths) if unread.kind is SourceKind.XMP_SIDECAR else json_claims(data)
    if not claims:
        return []
    return [replace(unread, kind=claims[0].source.kind, digest=_digest(data), claims=_usable(claims))]


def _content(path: str) -> bytes:
    with open(path, "rb") as file:
        data = file.read(MAX_SIDECAR_BYTES + 1)
    if len(data) > MAX_SIDECAR_BYTES:
        raise ValueError(f"it is larger than {MAX_SIDECAR_BYTES >> 20} MB")
    return data


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _beside(sidecar: str, paths: Sequence[str]) -> tuple[str, ...]:
    """Those in the sidecar's folder whose names share the most with its own."""
    near = [path for path in paths if os.path.dirname(path) == os.path.dirname(sidecar)]
    shared = {path: sum(takewhile(bool, map(eq, path.lower(), sidecar.lower()))) for path in near}
    return tuple(path for path in near if shared[path] == max(shared.values()))


def _usable(claims: Iterable[Claim]) -> tuple[Claim, ...]:
    return tuple(dict.fromkeys(claim for claim in claims if claim.value not in (None, "", ())))


def _embedded_claims(embedded: Embedded) -> Iterator[Claim]:
    yield from exif_claims(embedded)
    if embedded.raw:
        yield from exif_claims(embedded.raw, SourceKind.RAW_EXIF)
    if embedded.video:
        yield from video_claims(embedded.video.tags)
    yield from xmp_claims((packet for packet in embedded.xmp if len(packet) <= MAX_SIDECAR_BYTES), embedded)
    yield from iptc_claims(embedded.iptc)
    yield from png_claims(embedded.png_text)
    yield from comment_claims(embedded.comment)


def _name_claims(paths: Sequence[str]) -> Iterator[Claim]:
    yield from (Claim("taken", path_dates.of_file(path), Source(SourceKind.FILE_NAME)) for path in paths)
    yield from (Claim("taken", path_dates.of_folder(path), Source(SourceKind.FOLDER_NAME)) for path in paths)
