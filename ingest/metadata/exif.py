"""What EXIF says."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from PIL.ExifTags import GPS, Base

from ingest.decode.embedded import Embedded
from ingest.metadata import boilerplate, dates, values
from kg.model.sources import Claim, Source, SourceKind

Tags = Mapping[int, Any]

_UNICODE, _CODE_BYTES = b"UNICODE\0", 8


def exif_claims(embedded: Embedded, kind: SourceKind = SourceKind.EXIF) -> Iterator[Claim]:
    return (Claim(field, value, Source(kind, tag)) for field, value, tag in _values(embedded))


def _values(embedded: Embedded) -> Iterator[tuple[str, Any, str]]:
    exif, gps = embedded.exif, embedded.gps
    make, model = _text(exif.get(Base.Make)), _text(exif.get(Base.Model))
    yield "taken", dates.written(_text(exif.get(Base.DateTimeOriginal))), "DateTimeOriginal"
    yield "taken", dates.written(_text(exif.get(Base.DateTimeDigitized))), "DateTimeDigitized"
    if not values.is_void_fix(_text(gps.get(GPS.GPSStatus)), make):
        yield "taken", _satellite_time(gps), "GPSDateStamp"
        yield "position", _position(gps), "GPS"
    yield "camera", values.camera(make, model), "Model"
    yield "title", boilerplate.prose(_windows_text(exif.get(Base.XPTitle)), make, model), "XPTitle"
    yield "description", boilerplate.prose(_text(exif.get(Base.ImageDescription)), make, model), "ImageDescription"
    yield "description", boilerplate.prose(_windows_text(exif.get(Base.XPComment))), "XPComment"
    comment = _user_comment(exif.get(Base.UserComment), embedded.big_endian)
    yield "description", boilerplate.comment(comment, make, model), "UserComment"
    for tag, note in (("UserComment", comment), ("ImageDescription", _text(exif.get(Base.ImageDescription)))):
        yield "screenshot", 1 if boilerplate.is_screenshot(note) else None, tag
    yield "keywords", values.names(_windows_text(exif.get(Base.XPKeywords)).split(";")), "XPKeywords"
    for tag, artists in (
        ("Artist", _text(exif.get(Base.Artist))),
        ("XPAuthor", _windows_text(exif.get(Base.XPAuthor))),
    ):
        yield "creators", values.names(map(boilerplate.credit, artists.split(";"))), tag
    yield "rights", boilerplate.credit(_text(exif.get(Base.Copyright))), "Copyright"
    # Cameras write 0, which must not hide the stars that an editor put in XMP.
    yield "rating", values.rating(exif.get(Base.Rating)) or None, "Rating"


def _satellite_time(gps: Tags) -> str | None:
    time = [values.number(part) for part in _parts(gps.get(GPS.GPSTimeStamp))]
    if len(time) != 3 or not all(0 <= part < 61 for part in time):
        return None
    return dates.written(f"{_text(gps.get(GPS.GPSDateStamp))} {':'.join(str(int(part)) for part in time)}Z")


def _position(gps: Tags) -> tuple[float, float] | None:
    return values.position(
        values.degrees(_parts(gps.get(GPS.GPSLatitude)), _text(gps.get(GPS.GPSLatitudeRef))),
        values.degrees(_parts(gps.get(GPS.GPSLongitude)), _text(gps.get(GPS.GPSLongitudeRef))),
    )


def _parts(value: object) -> tuple[object, ...]:
    parts = value if isinstance(value, tuple) else (value,)
    # Some receivers put everything in the minutes and write the unused seconds as 0/0.
    unused = len(parts) == 3 and getattr(parts[2], "numerator", None) == 0
    return (*parts[:2], 0) if unused else parts


def _bytes(value: object) -> bytes:
    """Pillow reads text tags as Latin-1, whatever was written in them."""
    return value.encode("latin-1", "replace") if isinstance(value, str) else value if isinstance(value, bytes) else b""


def _text(value: object) -> str:
    return values.text(values.decoded(_bytes(value).partition(b"\0")[0]))


def _windows_text(value: object) -> str:
    return values.text(value.decode("utf-16-le", "replace")) if isinstance(value, bytes) else ""


def _user_comment(value: object, big_endian: bool) -> str:
    """Its first eight bytes name the character code, though some programs leave them out."""
    data = _bytes(value)
    code, body = data[:_CODE_BYTES], data[_CODE_BYTES:]
    if code != _UNICODE:
        return _text(body if code.rstrip(b"\0 ") in (b"ASCII", b"") else b"" if code.startswith(b"JIS\0") else data)
    # Editors often ignore the block's byte order. The zero half of a Latin letter or a space shows the real one.
    first, second = body[::2].count(0), body[1::2].count(0)
    if abs(first - second) > len(body.strip(b"\0")) // 16:
        big_endian = first > second
    return values.text(body.decode("utf-16-be" if big_endian else "utf-16-le", "replace"))
