"""A photo's time, place and the user's own words, each from the first source that has it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from ingest.decode.embedded import Embedded
from ingest.metadata import dates
from ingest.metadata.claims import Claim, names
from ingest.metadata.exif import exif_claims, indirect_dates
from ingest.metadata.iptc import iptc_claims
from ingest.metadata.takeout import takeout_claims
from ingest.metadata.xmp import xmp_claims
from ingest.places import Gazetteer, local_clock
from kg.model.metadata import Metadata

FILE_NAME = "file name"
MAX_SIDECAR_BYTES = 8 << 20

_WIDEST_OFFSET = timedelta(hours=14)
_ATTRIBUTES = {"position": ("latitude", "longitude")}


def read_metadata(
    size: tuple[int, int], embedded: Embedded, paths: Sequence[str], sidecars: Iterable[str]
) -> tuple[Metadata, list[str]]:
    """The metadata, and a sentence for each sidecar that could not be used."""
    from_xmp: list[Claim] = []
    from_takeout: list[Claim] = []
    warnings = []
    for sidecar in sidecars:
        try:
            if sidecar.lower().endswith(".xmp"):
                from_xmp += xmp_claims(_read(sidecar), "XMP sidecar")
            else:
                from_takeout += takeout_claims(_read(sidecar))
        except (OSError, ValueError) as error:
            warnings.append(f"Ignored the sidecar {sidecar}: {getattr(error, 'strerror', None) or error}.")
    from_names = [Claim("taken", dates.in_name(os.path.basename(path)), FILE_NAME) for path in paths]
    return _settle(size, [*from_xmp, *_embedded_claims(embedded), *from_takeout, *from_names]), warnings


def capture_time(embedded: Embedded) -> str | None:
    """By the camera's own word alone."""
    taken = next(claim.value for claim in exif_claims(embedded.exif, embedded.gps) if claim.field == "taken")
    return taken if isinstance(taken, str) else None


def filled_from(metadata: Metadata, other: Metadata, fields: Iterable[str]) -> Metadata:
    """`metadata`, with those of `fields` that only `other` knows."""
    gaps = [field for field in fields if field in other.sources and field not in metadata.sources]
    values = {name: getattr(other, name) for field in gaps for name in _ATTRIBUTES.get(field, (field,))}
    return replace(metadata, **values, sources={**metadata.sources, **{field: other.sources[field] for field in gaps}})


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        data = file.read(MAX_SIDECAR_BYTES + 1)
    if len(data) > MAX_SIDECAR_BYTES:
        raise ValueError(f"it is larger than {MAX_SIDECAR_BYTES >> 20} MB")
    return data


def _embedded_claims(embedded: Embedded) -> Iterator[Claim]:
    yield from exif_claims(embedded.exif, embedded.gps)
    from_xmp: list[Claim] = []
    if 0 < len(embedded.xmp) <= MAX_SIDECAR_BYTES:
        with suppress(ValueError):
            from_xmp = xmp_claims(embedded.xmp.strip(b"\0 \t\r\n"), "XMP")
    # Of a scan, xmp:CreateDate is the day that it was scanned.
    yield from sorted([*from_xmp, *iptc_claims(embedded.iptc)], key=lambda claim: "xmp:CreateDate" in claim.source)
    yield from indirect_dates(embedded.exif, embedded.gps)


def _settle(size: tuple[int, int], ranked: list[Claim]) -> Metadata:
    usable = [claim for claim in ranked if claim.value not in (None, "", ())]
    best: dict[str, Claim] = {claim.field: claim for claim in reversed(usable)}
    for field in best.keys() & {"keywords", "people"}:
        best[field] = _merged([claim for claim in usable if claim.field == field])
    position = best["position"].value if "position" in best else None
    if position:
        best["places"] = Claim("places", Gazetteer().at(*position), best["position"].source)
    elif "places" in best:
        best["places"] = best["places"]._replace(value=Gazetteer().written(*best["places"].value))
    if "taken" in best:
        best["taken"] = _local_time([claim for claim in usable if claim.field == "taken"], position)
    known = {field: claim for field, claim in sorted(best.items()) if claim.value}
    values: dict[str, Any] = {field: claim.value for field, claim in known.items() if field != "position"}
    latitude, longitude = position or (None, None)
    sources = {field: claim.source for field, claim in known.items()}
    return Metadata(*size, latitude=latitude, longitude=longitude, sources=sources, **values)


def _merged(lists: list[Claim]) -> Claim:
    """Sidecars overrule the file, so that a keyword can be withdrawn in one. IPTC is XMP's clipped copy."""
    in_sidecars = [claim for claim in lists if claim.source.startswith("XMP sidecar")]
    counted = in_sidecars or [claim for claim in lists if not claim.source.startswith("IPTC")] or lists
    return counted[0]._replace(value=names(name for claim in counted for name in claim.value))


def _local_time(times: list[Claim], position: tuple[float, float] | None) -> Claim:
    best = times[0]
    if not isinstance(best.value, datetime):
        # A sidecar that gives only the day does not contradict the camera's time on that day.
        return max((c for c in times if isinstance(c.value, str) and c.value.startswith(best.value)), key=_precision)
    utc = best.value.replace(tzinfo=None)
    clocks = [claim for claim in times if isinstance(claim.value, str) and "T" in claim.value]
    # An editor that copies the camera's clock time and adds a "Z" has not made it UTC.
    copied = any(claim.value == utc.isoformat() and claim.source != FILE_NAME for claim in clocks)
    if copied:
        return best._replace(value=utc.isoformat())
    if position:
        return Claim("taken", local_clock(best.value, *position).isoformat(), f"{best.source}, made local by position")
    for claim in clocks:
        if abs(datetime.fromisoformat(claim.value) - utc) <= _WIDEST_OFFSET:
            return claim
    return Claim("taken", utc.date().isoformat(), f"{best.source}, the day only since the zone is unknown")


def _precision(claim: Claim) -> int:
    return len(claim.value)
