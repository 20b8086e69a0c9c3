"""What one source says about a photo. Sources are weighed against each other elsewhere."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

Field = Literal["taken", "position", "places", "camera", "title", "description", "rating", "keywords", "people"]

MAX_TEXT = 4000
MAX_NAME = 200
MAX_NAMES = 500

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_BOILERPLATE = re.compile(
    r"(OLYMPUS|MINOLTA|KONICA MINOLTA|SANYO)? ?DIGITAL CAMERA|SONY DSC|SAMSUNG( CSC| CAMERA PICTURES)?"
    r"|Exif_JPEG\w*|DCIM[\\/]?\d{3}\S*|default|<.*Samsung.*>",
    re.IGNORECASE,
)


class Claim(NamedTuple):
    field: Field
    value: Any
    """None or empty where the source has nothing usable."""
    source: str


def text(value: object, limit: int = MAX_TEXT) -> str:
    if not isinstance(value, str):
        return ""
    before_padding = value.partition("\0")[0][:limit].replace("\r\n", "\n")
    return unicodedata.normalize("NFC", _CONTROL.sub(" ", before_padding)).strip()


def prose(value: object) -> str:
    """A title or description, unless it is one that a camera puts in every file."""
    cleaned = text(value)
    return "" if len(cleaned) < MAX_NAME and _BOILERPLATE.fullmatch(cleaned) else cleaned


def names(values: Iterable[object]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for value in values if (name := text(value, MAX_NAME))))[:MAX_NAMES]


def number(value: object) -> float:
    """NaN for anything that is not a number."""
    try:
        return float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, ZeroDivisionError, OverflowError):
        return math.nan


def rating(value: object) -> int | None:
    """Stars, or -1 for a rejected photo. Zero says that it is unrated, which overrides a later source."""
    stars = number(value)
    return round(stars) if -1 <= stars <= 5 else None


def position(latitude: float, longitude: float) -> tuple[float, float] | None:
    """Devices without a fix write 0,0."""
    if not (abs(latitude) <= 90 and abs(longitude) <= 180) or abs(latitude) + abs(longitude) < 1e-6:
        return None
    return round(latitude, 7), round(longitude, 7)


def degrees(parts: Iterable[object], hemisphere: str) -> float:
    """From degrees, then optional minutes and seconds."""
    numbers = [number(part) for part in parts]
    if not 1 <= len(numbers) <= 3:
        return math.nan
    size = sum(abs(part) / 60**place for place, part in enumerate(numbers))
    return -size if hemisphere[:1].upper() in ("S", "W") else math.copysign(size, numbers[0])


def place_names(town: object, region: object, country: object) -> tuple[str, ...]:
    written = tuple(text(name, MAX_NAME) for name in (town, region, country))
    return written if any(written) else ()


def camera(make: object, model: object) -> str:
    """ "NIKON CORPORATION" and "NIKON D800E" give "NIKON D800E"."""
    brand, name = text(make, MAX_NAME).partition(" ")[0].rstrip(","), text(model, MAX_NAME)
    return name if brand.casefold() in name.casefold() else f"{brand} {name}".strip()
