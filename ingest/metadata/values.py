"""Cleans the values that any source gives: text, names, numbers and positions."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from ftfy import guess_bytes

MAX_TEXT = 4000
MAX_NAME = 200
MAX_NAMES = 500

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_COMPANY_FORM = re.compile(
    r"[\s,]+(?:corporation|corp|company|co|inc|ltd|limited|llc|gmbh|ag|ab|a/s|imaging|optical|computer|electric"
    r"|electronics|techwin|technology|camera|systems|digital|global)\b.*",
    re.IGNORECASE,
)
_DRONE_MAKERS = ("dji", "hasselblad", "autel", "parrot", "skydio", "yuneec")  # Hasselblad's camera flies on a DJI.


def decoded(data: bytes) -> str:
    """Text whose encoding nothing states: UTF-8 if it is valid, and otherwise a Western code page."""
    with suppress(UnicodeDecodeError):
        return guess_bytes(data)[0].replace("\r\n", "\n").replace("\r", "\n")
    return ""


def text(value: object, limit: int = MAX_TEXT) -> str:
    if not isinstance(value, str):
        return ""
    before_padding = value.partition("\0")[0][:limit].replace("\r\n", "\n")
    return unicodedata.normalize("NFC", _CONTROL.sub(" ", before_padding)).strip()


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
    """From degrees, then optional minutes and seconds. NaN where neither a letter nor a minus gives the side."""
    numbers, side = [number(part) for part in parts], hemisphere[:1].upper()
    if not 1 <= len(numbers) <= 3:
        return math.nan
    size = sum(abs(part) / 60**place for place, part in enumerate(numbers))
    if side in ("S", "W") or math.copysign(1, numbers[0]) < 0:
        return -size
    return size if side in ("N", "E") else math.nan


def coordinate(written: str, hemisphere: str) -> float:
    """From "51,15.29N", "51,15,17N", "51 deg 15' 17\\" N" or a signed decimal. `hemisphere` is a tag beside it."""
    parts = re.findall(r"-?\d*\.?\d+(?:e-?\d+)?", written[:MAX_NAME])
    letter = re.search("[NSEW]$", written.upper())
    return degrees(parts, letter[0] if letter else hemisphere or ("N" if len(parts) == 1 else ""))


def is_void_fix(status: str, make: str) -> bool:
    """A camera with no fix writes the status V beside an old or made-up position. Drones write V beside a good one."""
    return status.upper() in ("V", "MEASUREMENT VOID") and not make.lower().startswith(_DRONE_MAKERS)


def place_names(town: object, region: object, country: object) -> tuple[str, ...]:
    written = tuple(text(name, MAX_NAME) for name in (town, region, country))
    return written if any(written) else ()


def camera(make: object, model: object) -> str:
    """The maker without its company form, then the model. A model that names its maker stands alone."""
    maker, name = _COMPANY_FORM.sub("", text(make, MAX_NAME)), text(model, MAX_NAME)
    repeated = any(re.search(rf"\b{re.escape(word)}", name, re.IGNORECASE) for word in maker.split())
    return name if repeated else f"{maker} {name}".strip()
