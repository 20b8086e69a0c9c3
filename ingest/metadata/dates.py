"""Dates as cameras and editors write them.

A time is text in ISO form, as precise as it is known. A local clock time has no ending. One that is known only in
UTC ends in `UTC_MARK`, and one that may be either ends in `ZERO_OFFSET`.
"""

from __future__ import annotations

import re
from datetime import date, datetime, timedelta
from email.utils import parsedate_tz

UTC_MARK = "Z"
ZERO_OFFSET = "+00:00"

_FIRST_PHOTOGRAPH = 1826
# Where QuickTime, Unix and FAT start counting, and a constant that many Android cameras write.
_PLACEHOLDERS = ("1904-01-01T00:00:00", "1970-01-01T00:00:00", "1980-01-01T00:00:00", "2002-12-08T12:00:00")

_WRITTEN = re.compile(
    r"(\d{4})(?:[-:/.](\d\d?)(?:[-:/.](\d\d?)(?:[T ]+(\d\d?)[:.](\d\d?)(?:[:.](\d\d?)(?:[.,]\d+)?)?\s*([AP]M)?)?)?)?"
    r"(?:[ :]*|\s*(Z|UTC|GMT)|\s*(?:UTC|GMT)?[-+](\d\d?(?::?\d\d)?))",
    re.ASCII | re.IGNORECASE,
)


def written(value: object, *, zero_offset: str = "") -> str | None:
    """An offset is dropped, since editors add their own computer's. One of zero gives the ending `zero_offset`."""
    match = _WRITTEN.fullmatch(value.strip("\0 \t\r\n")[:64]) if isinstance(value, str) else None
    if not match:
        return None
    *parts, half, utc, offset = match.groups()
    ending = UTC_MARK if utc else zero_offset if offset and not offset.strip("0:") else ""
    return ending_in(clock([int(part) for part in parts if part is not None], half), ending)


def with_month_name(value: str) -> str | None:
    """From the form that PNG recommends, "Sat, 14 May 2011 13:20:00 +0200", or its near relatives."""
    half = re.search(r"\b[AP]M\b", value)
    parts = parsedate_tz(value[:64]) if re.search(r"\d{4}", value) else None
    return clock(list(parts[:6]), half[0] if half else None) if parts else None


def from_timestamp(seconds: float) -> str | None:
    if not abs(seconds) < 1e10 or seconds in (0, -1):
        return None
    moment = datetime(1970, 1, 1) + timedelta(seconds=int(seconds))
    return moment.isoformat() + UTC_MARK if plausible(moment.year) else None


def plausible(year: int) -> bool:
    return _FIRST_PHOTOGRAPH <= year <= date.today().year + 1


def ending_in(time: str | None, ending: str) -> str | None:
    """A day with no time of day has no zone."""
    return time + ending if time and "T" in time else time


def without_ending(time: str) -> str:
    return time.removesuffix(UTC_MARK).removesuffix(ZERO_OFFSET)


def clock(parts: list[int], half: str | None = None) -> str | None:
    """From year, month, day, hour, minute and second, as far as they go. Month or day 0 means unknown."""
    year, month, day = [*parts, 0, 0][:3]
    if not plausible(year):
        return None
    try:
        known_day = date(year, month or 1, day or 1)
    except (ValueError, OverflowError):
        return None
    if not (month and day):
        return f"{year}-{month:02}" if month else str(year)
    if len(parts) < 5:
        return known_day.isoformat()
    hour, minute, second = [*parts[3:], 0][:3]
    if half and hour <= 12:
        hour = hour % 12 + (12 if half.upper() == "PM" else 0)
    if hour > 24 or minute > 59 or second > 60 or min(hour, minute, second) < 0:
        return None
    time = f"{known_day}T{hour % 24:02}:{minute:02}:{min(second, 59):02}"
    return None if time in _PLACEHOLDERS else time
