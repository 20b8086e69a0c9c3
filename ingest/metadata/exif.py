"""What EXIF says."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from PIL.ExifTags import GPS, Base

from ingest.metadata import claims, dates
from ingest.metadata.claims import Claim

Tags = Mapping[int, Any]


def exif_claims(exif: Tags, gps: Tags) -> Iterator[Claim]:
    yield Claim("taken", dates.written(_text(exif.get(Base.DateTimeOriginal))), "EXIF DateTimeOriginal")
    yield Claim("position", _position(gps), "EXIF GPS")
    make, model = _text(exif.get(Base.Make)), _text(exif.get(Base.Model))
    yield Claim("camera", claims.camera(make, model), "EXIF Model")
    yield Claim("title", claims.prose(_windows_text(exif.get(Base.XPTitle))), "EXIF XPTitle")
    description = claims.prose(_text(exif.get(Base.ImageDescription)))
    if description not in (make, model):
        yield Claim("description", description, "EXIF ImageDescription")
    yield Claim("description", claims.prose(_windows_text(exif.get(Base.XPComment))), "EXIF XPComment")
    yield Claim("keywords", claims.names(_windows_text(exif.get(Base.XPKeywords)).split(";")), "EXIF XPKeywords")
    # Cameras write 0, which must not hide the stars that an editor put in XMP.
    yield Claim("rating", claims.rating(exif.get(Base.Rating)) or None, "EXIF Rating")


def indirect_dates(exif: Tags, gps: Tags) -> Iterator[Claim]:
    """These rank below XMP and IPTC: a scan is digitised long after it was taken, and a GPS fix may be old."""
    yield Claim("taken", dates.written(_text(exif.get(Base.DateTimeDigitized))), "EXIF DateTimeDigitized")
    time = [claims.number(part) for part in _parts(gps.get(GPS.GPSTimeStamp))]
    if len(time) == 3 and all(0 <= part < 61 for part in time) and not _void(gps):
        stamp = f"{_text(gps.get(GPS.GPSDateStamp))} {':'.join(str(int(part)) for part in time)}Z"
        yield Claim("taken", dates.written(stamp), "EXIF GPSDateStamp")


def _position(gps: Tags) -> tuple[float, float] | None:
    if _void(gps):
        return None
    return claims.position(
        claims.degrees(_parts(gps.get(GPS.GPSLatitude)), _text(gps.get(GPS.GPSLatitudeRef))),
        claims.degrees(_parts(gps.get(GPS.GPSLongitude)), _text(gps.get(GPS.GPSLongitudeRef))),
    )


def _void(gps: Tags) -> bool:
    return _text(gps.get(GPS.GPSStatus)) == "V"


def _parts(value: object) -> tuple[object, ...]:
    parts = value if isinstance(value, tuple) else (value,)
    # Some receivers put everything in the minutes and write the unused seconds as 0/0.
    unused = len(parts) == 3 and getattr(parts[2], "numerator", None) == 0
    return (*parts[:2], 0) if unused else parts


def _text(value: object) -> str:
    """Pillow reads text tags as Latin-1, but programs write UTF-8 in them."""
    data = value.encode("latin-1", "replace") if isinstance(value, str) else value
    return claims.text(data.decode("utf-8", "replace")) if isinstance(data, bytes) else ""


def _windows_text(value: object) -> str:
    return claims.text(value.decode("utf-16-le", "replace")) if isinstance(value, bytes) else ""
