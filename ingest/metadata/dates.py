"""Dates as cameras, editors and file names write them."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta

Taken = str | datetime
"""A local clock time in ISO form, as precise as known, or a moment that is known only in UTC."""

_FIRST_PHOTOGRAPH = 1826
# Where QuickTime, Unix and FAT start counting: an unset clock, not a date.
_EPOCHS = ("1904-01-01T00:00:00", "1970-01-01T00:00:00", "1980-01-01T00:00:00")

_WRITTEN = re.compile(
    r"(\d{4})(?:[-:/.](\d\d?)(?:[-:/.](\d\d?)(?:[T ]+(\d\d?)[:.](\d\d?)(?:[:.](\d\d?)(?:[.,]\d+)?)?\s*([AP]M)?)?)?)?"
    r"(?:[ :]*|\s*(Z|UTC)|\s*[-+]\d\d?(?::?\d\d)?)",
    re.ASCII | re.IGNORECASE,
)
_IN_NAME = re.compile(
    r"(?<!\d)(?P<year>(?:19|20)\d\d)(?P<mark>[-_. ]?)(?P<month>\d\d)(?P=mark)(?P<day>\d\d)"
    r"(?:(?:[-_ T]|,? (?:at|um|à|a las) )?(?P<hour>\d\d?)[-_.:h]?(?P<minute>\d\d)[-_.:m]?(?P<second>\d\d)"
    r"(?P<milliseconds>\d{3})?(?:\s?(?P<half>[AP]M)(?![a-z]))?)?(?!\d)",
    re.IGNORECASE,
)
_HASH_OR_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f])[0-9a-f]{16,}", re.IGNORECASE)


def written(value: object) -> Taken | None:
    """An offset is dropped: the clock time is wanted, and editors add their own computer's offset to it."""
    match = _WRITTEN.fullmatch(value.strip("\0 \t\r\n")[:64]) if isinstance(value, str) else None
    if not match:
        return None
    *parts, half, utc = match.groups()
    clock = _clock([int(part) for part in parts if part is not None], half)
    return _in_utc(clock) if utc else clock


def from_timestamp(seconds: float) -> datetime | None:
    if not abs(seconds) < 1e10 or seconds in (0, -1):
        return None
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=int(seconds))
    return moment if _plausible(moment.year) else None


def in_name(name: str) -> Taken | None:
    """Only with the year first: 03-04-2021 could be March or April."""
    for match in _IN_NAME.finditer(_HASH_OR_UUID.sub(" ", name)):
        day = [int(match[part]) for part in ("year", "month", "day")]
        time = [int(match[part]) for part in ("hour", "minute", "second")] if match["hour"] else []
        one_number = match[0].isdigit()
        if not all(day) or (one_number and len(match[0]) not in (8, 14)):
            continue
        # Five digits after a date are a counter, unless they are written like a clock.
        counter = time and len(match["hour"]) == 1 and match.end("hour") == match.start("minute")
        timed = _clock(day + time, match["half"]) if time and not counter else None
        if one_number and time and not timed:
            continue
        if clock := timed or _clock(day, None):
            return _in_utc(clock) if name.startswith("PXL_") else clock  # Pixel phones name files in UTC.
    return None


def _plausible(year: int) -> bool:
    return _FIRST_PHOTOGRAPH <= year <= date.today().year + 1


def _in_utc(clock: str | None) -> Taken | None:
    return datetime.fromisoformat(clock).replace(tzinfo=UTC) if clock and "T" in clock else clock


def _clock(parts: list[int], half: str | None) -> str | None:
    """From year, month, day, hour, minute and second, as far as they go. Month or day 0 means unknown."""
    year, month, day = [*parts, 0, 0][:3]
    if not _plausible(year):
        return None
    try:
        known_day = date(year, month or 1, day or 1)
    except ValueError:
        return None
    if not (month and day):
        return f"{year}-{month:02}" if month else str(year)
    if len(parts) < 5:
        return known_day.isoformat()
    hour, minute, second = [*parts[3:], 0][:3]
    if half and hour <= 12:
        hour = hour % 12 + (12 if half.upper() == "PM" else 0)
    if hour > 24 or minute > 59 or second > 60:
        return None
    clock = f"{known_day}T{hour % 24:02}:{minute:02}:{min(second, 59):02}"
    return None if clock in _EPOCHS else clock
