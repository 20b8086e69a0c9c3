"""What a photo's date means.

An exact date is ISO text, as precise as it is known: "1925", "1925-05", "1925-05-04" or "1925-05-04T10:15:00".
A vague one, which only the user gives, is one of these:

    1920s, early 1920s, late 1925, summer 1925, c. 1925, before 1930, after 1945-05, 1920 to 1935, c. 1920 to 1925
"""

from __future__ import annotations

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import takewhile

SEASONS = ("spring", "summer", "autumn", "winter")
CENTURY = r"(?P<century>19th|20th|21st|nineteenth|twentieth|twenty[ -]first)[ -]century"

_YEARS_OF_CENTURY = {"": (0, 99), "early": (0, 33), "mid": (33, 66), "late": (66, 99)}
_YEARS_OF_DECADE = {"": (0, 9), "early": (0, 3), "mid": (3, 6), "late": (6, 9)}
_MONTHS_OF_YEAR = {"early": (1, 4), "mid": (5, 8), "late": (9, 12)}
_EXACT = re.compile(r"\d[-\dT:]*")
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class DateSpan:
    """The days on which a photo may have been taken, both ends included. An end that is not known is None."""

    first: date | None
    last: date | None
    parts: tuple[int, ...] = ()
    """The year, month, day, hour, minute and second, as far as they are known."""
    season: str | None = None
    """Where the date names one. Which months that means depends on the hemisphere, so the span is the whole year."""


def is_exact(taken: str) -> bool:
    return bool(_EXACT.fullmatch(taken))


def span_of(taken: str) -> DateSpan:
    if is_exact(taken):
        return DateSpan(*days_of(taken), tuple(map(int, re.findall(r"\d+", taken))))
    word, _, rest = taken.partition(" ")
    if word == "before":
        return DateSpan(None, days_of(rest)[0] - _DAY)
    if word == "after":
        return DateSpan(days_of(rest)[1] + _DAY, None)
    start, _, end = taken.removeprefix("c. ").partition(" to ")
    first, last = days_of(start)[0], days_of(end or start)[1]
    pairs = zip(first.timetuple()[:3], last.timetuple()[:3], strict=True)
    shared = tuple(one for one, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    if word == "c.":  # It is filed under its year, but its month is only a guess.
        return DateSpan(first, last, shared[:1])
    return DateSpan(first, last, shared, word if word in SEASONS and not end else None)


def days_of(period: str) -> tuple[date, date]:
    """The first and last day of an exact date, a decade, or a part of a decade or of a year."""
    part, _, digits = period.rpartition(" ")
    if digits.endswith("s"):
        first, last = (int(digits[:-1]) + year for year in _YEARS_OF_DECADE[part])
        return date(first, 1, 1), date(last, 12, 31)
    year, *finer = map(int, digits[:10].split("-"))
    first, last = (finer[0], finer[0]) if finer else _MONTHS_OF_YEAR.get(part, (1, 12))
    days = (finer[1], finer[1]) if len(finer) > 1 else (1, monthrange(year, last)[1])
    return date(year, first, days[0]), date(year, last, days[1])


def years_of_century(ordinal: str, part: str = "") -> tuple[int, int]:
    """For a match of `CENTURY`. As people mean it, the 20th century is 1900 to 1999."""
    start = 2000 if ordinal.endswith("st") else 1800 if ordinal in ("19th", "nineteenth") else 1900
    first, last = _YEARS_OF_CENTURY[part]
    return start + first, start + last


def iso_text(parts: tuple[int, ...]) -> str:
    """The exact date that has these parts, or "" for none."""
    return "".join(f"{mark}{part:02}" for mark, part in zip(("", "-", "-", "T", ":", ":"), parts, strict=False))
