"""Dates in the names of files and folders."""

from __future__ import annotations

import re
from functools import lru_cache
from os.path import basename, dirname

from ingest.metadata import dates

_AFTER_YEAR = (
    r"(?P<mark>[-_. ]?)(?P<month>\d\d)(?P=mark)(?P<day>\d\d)"
    r"(?:(?:[-_ T]|,? (?:at|um|à|a las) )?(?P<hour>\d\d|(?<!\d)\d)[-_.:h]?(?P<minute>\d\d)[-_.:m]?(?P<second>\d\d)"
    r"(?P<milliseconds>\d{3})?(?:\s?(?P<half>[AP]M)(?![a-z]))?)?(?!\d)"
)
_FULL_DATE = re.compile(rf"(?<!\d)(?P<year>(?:19|20)\d\d){_AFTER_YEAR}", re.IGNORECASE)
_SHORT_DATE = re.compile(rf"(?<!\d)(?P<year>\d\d){_AFTER_YEAR}", re.IGNORECASE)
_HASH_OR_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f])[0-9a-f]{16,}", re.IGNORECASE)

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {name[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 4, None)}
_YEAR = re.compile(r"(?<![^\W_])(?:18[4-9]\d|19\d\d|20\d\d)(?![^\W_])")
# The year and month of "2019-07", "2019 07 Rome" and "07.2019", but not of "2019 10 best" or "2019-20".
_MONTH_AFTER = re.compile(r"(?:[-_.]|\ (?=0\d|\d\d$))(\d\d)(?![^\W_])")
_MONTH_BEFORE = re.compile(r"(?<![\d.-])(\d\d)[-_.]$")
_NUMBER_AFTER = re.compile(r"[-_.]\d")
_SUBFOLDER_NUMBER = re.compile(r"\d\d?$|\d\d(?=\ ?[-_.]\ ?\D)|0\d(?=\ )")
_DATE_OF_COPYING = re.compile(
    r"back-?up|export|import(?!an)|takeout|download|scanned|recover|snapshot|\bcopy\b", re.IGNORECASE
)


def of_file(path: str) -> str | None:
    """A year of two digits counts only where the folders give that year, and that month if they give one."""
    name = basename(path)
    if time := in_name(name):
        return time
    period = of_folder(path)
    time = _first_date(_SHORT_DATE, name, century=period[:2]) if period else None
    return time if time and period and time.startswith(period[:7]) else None


def in_name(name: str) -> str | None:
    """Only with the year first: 03-04-2021 could be March or April."""
    time = _first_date(_FULL_DATE, name)
    return dates.ending_in(time, dates.UTC_MARK) if name.startswith("PXL_") else time  # Pixel phones name in UTC.


def of_folder(path: str) -> str | None:
    """The day, month or year of the file's own folder, or of the one above it if that starts with its date."""
    return _of_folder(dirname(path))


@lru_cache(maxsize=64)
def _of_folder(folder: str) -> str | None:
    name, parent = basename(folder), dirname(folder)
    if _DATE_OF_COPYING.search(name):
        return None
    return _nested(folder) or (_nested(parent) if basename(parent)[:1].isdigit() else None)


def _nested(folder: str, levels: int = 2) -> str | None:
    """As in "2021/08/17", "2021/08 August" and "2021/August"."""
    name = basename(folder)
    if period := _in_folder_name(name):
        return period
    digits = _SUBFOLDER_NUMBER.match(name)
    month = _MONTH_NUMBERS.get(name.lower().strip("0123456789 -_."))
    above = _nested(dirname(folder), levels - 1) if levels and (digits or month) else None
    if not above or len(above) > len("2021-08"):
        return above
    number = (month if len(above) == len("2021") else None) or (int(digits[0]) if digits else 0)
    return dates.clock([*map(int, above.split("-")), number]) or above


def _in_folder_name(name: str) -> str | None:
    """None for a span of years, or for the day on which the photos were copied."""
    name = _HASH_OR_UUID.sub(" ", name)
    years = list(_YEAR.finditer(name))
    if len({year[0] for year in years}) > 1 or _DATE_OF_COPYING.search(name):
        return None
    if day := _first_date(_FULL_DATE, name):
        return day.partition("T")[0]
    if not years:
        return None
    year, before, after = int(years[0][0]), name[: years[0].start()], name[years[0].end() :]
    if digits := _MONTH_AFTER.match(after) or _MONTH_BEFORE.search(before):
        return dates.clock([year, int(digits[1])])
    neighbours = re.findall(r"[a-z]+(?=[\W_]*$)", before.lower()) + re.findall(r"^[\W_]*([a-z]+)", after.lower())
    month = next((_MONTH_NUMBERS[word] for word in neighbours if word in _MONTH_NUMBERS), 0)
    return None if _NUMBER_AFTER.match(after) else dates.clock([year, month])


def _first_date(pattern: re.Pattern[str], name: str, century: str = "") -> str | None:
    for match in pattern.finditer(_HASH_OR_UUID.sub(" ", name)):
        day = [int(century + match["year"]), int(match["month"]), int(match["day"])]
        time = [int(match[part]) for part in ("hour", "minute", "second")] if match["hour"] else []
        one_number = match[0].isdigit()
        if not all(day) or (one_number and len(century + match[0]) not in (8, 14)):
            continue
        # Five digits after a date are a counter, unless they are written like a clock.
        counter = time and len(match["hour"]) == 1 and match.end("hour") == match.start("minute")
        timed = dates.clock(day + time, match["half"]) if time and not counter else None
        if one_number and time and not timed:
            continue
        if found := timed or dates.clock(day):
            return found
    return None
