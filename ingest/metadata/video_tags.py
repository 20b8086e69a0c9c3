"""What a video's container says: QuickTime's keys, Android's tags, and those of AVI, Matroska and AVCHD."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from ingest.metadata import boilerplate, dates, values
from kg.model.sources import Claim, Source, SourceKind

CREATION_TIME = "creation_time"
"""The container's own time, in UTC. Whatever converts a video may set it anew."""

_UNSET_CLOCKS = ("1904-01-01", "1969-12-31", "1970-01-01", "2001-01-01T00:00:00")
"""Where QuickTime, Unix and Matroska start counting. A camera that was never set counts on from there."""
_APPLE = "com.apple.quicktime."
_ISO_6709 = re.compile(r"([-+])(\d{2})(\d{2})?(\d{2})?(\.\d+)?([-+])(\d{3})(\d{2})?(\d{2})?(\.\d+)?(?![\d.])")
_PLAIN_DEGREES = re.compile(r"([-+]\d{1,2}(?:\.\d+)?)([-+]\d{1,3}(?:\.\d+)?)")
_OFFSET = re.compile(r"([-+])([01]\d):?([0-5]\d)")


def video_claims(tags: Mapping[str, str]) -> Iterator[Claim]:
    """`tags` are as FFmpeg names them, in lower case."""
    return (Claim(field, value, Source(SourceKind.VIDEO, tag)) for field, value, tag in _values(tags))


def video_time(tags: Mapping[str, str]) -> str | None:
    """The first time that the tags give, whether it is local or in UTC."""
    return next((dates.without_ending(time) for field, time, _ in _values(tags) if field == "taken" and time), None)


def _values(tags: Mapping[str, str]) -> Iterator[tuple[str, Any, str]]:
    def first(*names: str) -> str:
        return values.text(next(filter(None, map(tags.get, names)), ""))

    yield "taken", dates.written(first(_APPLE + "creationdate")), "creationdate"
    yield "taken", dates.written(first("mdpm")), "MDPM"
    created, dated = _if_set(dates.written(first(CREATION_TIME))), dates.written(first("date"))
    yield "taken", _with_offset(created, first("com.samsung.android.utc_offset")), "utc_offset"
    # A bare year is a film's or a song's, and must not outrank a clock.
    yield from (("taken", dated, "date"),) if dated and ("T" in dated or not created) else ()
    yield "taken", created, CREATION_TIME
    yield "position", _position(first(_APPLE + "location.iso6709", "location", "location-eng")), "location"
    make = first(_APPLE + "make", "com.android.manufacturer", "make")
    model = first(_APPLE + "model", "com.android.model", "model")
    yield "camera", values.camera(make, model), "model"
    yield "title", boilerplate.prose(first(_APPLE + "title", _APPLE + "displayname", "title"), make, model), "title"
    yield "description", boilerplate.prose(first(_APPLE + "description", "description"), make, model), "description"
    yield "keywords", values.names(first(_APPLE + "keywords", "keywords").split(",")), "keywords"
    yield "creators", values.names([boilerplate.credit(first(_APPLE + "author", "artist"))]), "artist"
    yield "rights", boilerplate.credit(first(_APPLE + "copyright", "copyright")), "copyright"


def _if_set(created: str | None) -> str | None:
    return None if created and created.startswith(_UNSET_CLOCKS) else created


def _with_offset(utc: str | None, offset: str) -> str | None:
    if not (utc and utc.endswith(dates.UTC_MARK) and (found := _OFFSET.fullmatch(offset))):
        return None
    shift = timedelta(hours=int(found[1] + found[2]), minutes=int(found[1] + found[3]))
    return (datetime.fromisoformat(dates.without_ending(utc)) + shift).isoformat()


def _position(written: str) -> tuple[float, float] | None:
    """ISO 6709 tells degrees, minutes and seconds apart by the number of digits. Some phones do not pad them."""
    if found := _ISO_6709.match(written):
        return values.position(_angle(*found.groups()[:5]), _angle(*found.groups()[5:]))
    found = _PLAIN_DEGREES.match(written)
    return values.position(float(found[1]), float(found[2])) if found else None


def _angle(sign: str, *digits: str | None) -> float:
    parts = [part for part in digits[:3] if part]
    parts[-1] += digits[3] or ""
    return values.degrees(parts, "S" if sign == "-" else "N")
