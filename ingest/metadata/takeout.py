"""What the JSON file beside a photo in a Google Takeout export says."""

from __future__ import annotations

import json
from typing import Any

from ingest.metadata import claims, dates
from ingest.metadata.claims import Claim


def takeout_claims(data: bytes) -> list[Claim]:
    """Raises ValueError where the data is not JSON. Other programs' JSON, and an album's, says nothing."""
    try:
        record = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON: {error}") from error
    if not isinstance(record, dict) or "date" in record or not record.keys() & {"photoTakenTime", "geoData"}:
        return []
    taken = dates.from_timestamp(claims.number(_member(record.get("photoTakenTime"), "timestamp")))
    people = record["people"] if isinstance(record.get("people"), list) else []
    # Its "title" is only the file's name, and "creationTime" is the upload.
    return [
        Claim("taken", taken, "Takeout photoTakenTime"),
        *(Claim("position", _position(record.get(key)), f"Takeout {key}") for key in ("geoData", "geoDataExif")),
        Claim("description", claims.prose(record.get("description")), "Takeout description"),
        Claim("people", claims.names(_member(person, "name") for person in people), "Takeout people"),
    ]


def _member(record: object, key: str) -> Any:
    return record.get(key) if isinstance(record, dict) else None


def _position(record: object) -> tuple[float, float] | None:
    return claims.position(claims.number(_member(record, "latitude")), claims.number(_member(record, "longitude")))
