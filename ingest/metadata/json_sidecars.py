"""What the JSON file beside a photo says: Google Takeout's, or the output of `exiftool -json`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from ingest.metadata import boilerplate, dates, keywords, values
from kg.model.sources import Claim, Source, SourceKind

_FAVOURITE_STARS = 5
_EXIFTOOL_TEXTS = {
    "title": ("Title", "ObjectName", "XPTitle"),
    "headline": ("Headline",),
    "description": ("Description", "Caption-Abstract", "ImageDescription"),
    "credit": ("Credit",),
    "identifier": ("Identifier", "TransmissionReference", "OriginalTransmissionReference"),
    "sublocation": ("Location", "Sub-location"),
}

Values = Iterator[tuple[str, Any, str]]


def json_claims(data: bytes) -> list[Claim]:
    """Raises ValueError where the data is not JSON. Other programs' JSON, and an album's, says nothing."""
    try:
        record = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON: {error}") from error
    if isinstance(record, list) and len(record) == 1:
        record = record[0]
    if not isinstance(record, dict):
        return []
    if "SourceFile" in record:
        return [Claim(field, value, Source(SourceKind.EXIFTOOL_JSON, tag)) for field, value, tag in _exiftool(record)]
    if "date" not in record and record.keys() & {"photoTakenTime", "geoData"}:
        return [Claim(field, value, Source(SourceKind.TAKEOUT, tag)) for field, value, tag in _takeout(record)]
    return []


def _takeout(record: dict[str, Any]) -> Values:
    """Its "title" is only the file's name, and "creationTime" is the upload."""
    seconds = values.number(_member(record.get("photoTakenTime"), "timestamp"))
    yield "taken", dates.from_timestamp(seconds), "photoTakenTime"
    for key in ("geoData", "geoDataExif"):
        latitude, longitude = (values.number(_member(record.get(key), part)) for part in ("latitude", "longitude"))
        yield "position", values.position(latitude, longitude), key
    yield "description", boilerplate.prose(record.get("description")), "description"
    yield "people", values.names(_member(person, "name") for person in _listed(record.get("people"))), "people"
    yield "rating", _FAVOURITE_STARS if record.get("favorited") is True else None, "favorited"
    yield "trashed", 1 if record.get("trashed") is True else None, "trashed"


def _exiftool(record: dict[str, Any]) -> Values:
    """A tag may follow its group and a colon (-G), or lie inside its group (-g). Composite tags come last, and win."""
    grouped = (item for group in record.values() if isinstance(group, dict) for item in group.items())
    tags = {key.rpartition(":")[2]: value for key, value in (*grouped, *record.items())}

    def every(*names: str) -> list[str]:
        items = (item for name in names for item in _listed(tags.get(name)))
        return [str(item) for item in items if isinstance(item, str | int | float)]  # It leaves 2019 unquoted.

    def first(*names: str) -> str:
        return values.text(next(filter(None, every(*names)), ""))

    make, model = first("Make"), first("Model")
    for name in ("DateTimeOriginal", "DateCreated", "CreateDate"):
        yield "taken", dates.written(first(name)), name
    if not values.is_void_fix(first("GPSStatus"), make):
        position = (values.coordinate(first(name), first(f"{name}Ref")) for name in ("GPSLatitude", "GPSLongitude"))
        yield "position", values.position(*position), "GPSLatitude"
    place = first("City"), first("State", "Province-State"), first("Country", "Country-PrimaryLocationName")
    yield "written_place", values.place_names(*place), "City and Country"
    yield "camera", values.camera(make, model), "Model"
    for field, names in _EXIFTOOL_TEXTS.items():
        yield from ((field, boilerplate.prose(first(name), make, model), name) for name in names)
    yield "rating", values.rating(first("Rating")) or None, "Rating"
    flat = every("Keywords", "Subject")
    yield "keywords", keywords.users_own(flat, every("HierarchicalSubject"), every("TagsList")), "Keywords"
    yield "people", values.names(every("PersonInImage")), "PersonInImage"
    yield "creators", values.names(map(boilerplate.credit, every("Creator", "By-line", "Artist"))), "Creator"
    yield "rights", boilerplate.credit(first("Rights", "CopyrightNotice", "Copyright")), "Rights"


def _member(record: object, key: str) -> Any:
    return record.get(key) if isinstance(record, dict) else None


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
