"""Reads a date as people type it, into one of the forms of `kg.model.dates`."""

from __future__ import annotations

import re
from datetime import date, datetime

from kg.errors import InvalidInput
from kg.model.dates import CENTURY, SEASONS, days_of, iso_text, years_of_century
from kg.user_input import text_from

EARLIEST_YEAR = 1800

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)}|sept|{'|'.join(month[:3] for month in _MONTHS)})\.?"
_YEAR, _DAY = r"(?P<year>\d{4})", r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_TIME = r"(?:(?:t|,? (?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?: ?(?P<half>[ap])m)?)?"
_EXACT = [
    re.compile(form, re.ASCII)
    for form in (
        rf"{_YEAR}(?:(?P<mark>[-/:.])(?P<month>\d\d?)(?:(?P=mark)(?P<day>\d\d?){_TIME})?)?",
        rf"(?P<month>\d\d?)[-/.]{_YEAR}",
        rf"(?:{_DAY}[ -](?:of )?)?{_MONTH},?[ -](?:of )?{_YEAR}{_TIME}",
        rf"{_MONTH} {_DAY},? {_YEAR}{_TIME}",
        rf"{_YEAR},? {_MONTH}(?: {_DAY})?",
    )
]
_DECADE = re.compile(r"(?:(early|mid|late)[ -]?)?(\d{3})(?:0['’]?s|[x?-])", re.ASCII)
_CENTURY = re.compile(rf"(?:(?P<part>early|mid|late)[ -]?)?{CENTURY}")
_PART_OF_YEAR = re.compile(rf"(early|mid|late|fall|{'|'.join(SEASONS)})(?: of |,? |-)(\d{{4}})", re.ASCII)
_CIRCA = re.compile(r"(?:circa|ca|c|about|around|approximately|approx|probably|~)[. ]*(.+?)\??|(.+?) ?(?:[~?]|\(\?\))")
_OPEN = re.compile(r"(?:(before|pre)|after|post)[ -](.+)")
_JOINT = re.compile(r" (?:to|until|till|through|and|or) | ?(?:[-–—/]|\.\.) ?")
_FORMS = "1925, May 1925, 4 May 1925, 1925-05-04 10:15, 1920s, c. 1925, 1920 to 1935 or before 1930"


def date_from(value: object) -> str:
    """A date in the form of `Metadata.taken`, as precise as it was given and no more."""
    if isinstance(value, datetime):
        value = value.replace(microsecond=0, tzinfo=None)
    typed = text_from(str(value) if isinstance(value, int | date) else value, "a date", 80)
    text = re.sub(r"\bthe |[][]", "", typed.lower()).strip()  # Catalogues put a supplied date in brackets.
    try:
        if taken := _stretch(text) or _qualified(text):
            return taken
    except ValueError as error:
        raise InvalidInput(f"“{typed}” is not a date: {error}.") from None
    raise InvalidInput(f"Write “{typed}” with the whole year first and no zone, as in {_FORMS}.")


def check_year(year: int) -> None:
    latest = date.today().year + 1  # On New Year's Eve it is next year already in some time zone.
    if not EARLIEST_YEAR <= year <= latest:
        raise InvalidInput(f"No photo was taken in the year {year}. Give one from {EARLIEST_YEAR} to {latest}.")


def _qualified(text: str) -> str | None:
    if (found := _OPEN.fullmatch(text)) and (period := _period(found[2])):
        return f"{'before' if found[1] else 'after'} {_as_end(period)}"
    if (found := _CIRCA.fullmatch(text)) and (stretch := _stretch(found[1] or found[2])):
        return f"c. {stretch.partition('T')[0]}"
    return None


def _stretch(text: str) -> str | None:
    """One period, or a range from one to another."""
    if found := _CENTURY.fullmatch(text):
        first, last = years_of_century(found["century"], found["part"] or "")
        check_year(first)
        return f"{first} to {min(last, date.today().year)}"
    # "1910-12" is a month, but "1920-25" can only be a range.
    if not re.fullmatch(r"\d{4}[-/](?:1[3-9]|[2-9]\d)", text) and (period := _period(text)):
        return period
    text = re.sub("^(?:between|from) ", "", text)
    for joint in _JOINT.finditer(text):
        if ends := _ends(text[: joint.start()], text[joint.end() :]):
            start, end = map(_as_end, ends)
            if days_of(start)[0] > days_of(end)[1]:
                raise ValueError("it ends before it begins")
            return start if start == end else f"{start} to {end}"
    return None


def _ends(start: str, end: str) -> tuple[str, str] | None:
    """One end may leave out what the other says, as in "1920-25" and "May to June 1925"."""
    if re.fullmatch(r"\d{4}s?", start) and re.fullmatch(r"\d\ds?", end):
        end = start[:2] + end
    if (found := re.fullmatch(f"{_MONTH} {_DAY}", start)) and re.fullmatch(f"{_DAY},? {_YEAR}", end):
        end = f"{found['name']} {end}"
    if not (last := _period(end)):
        return None
    words = end.split()
    for completed in (start, *(" ".join([start, *words[at:]]) for at in range(len(words) - 1, 0, -1))):
        if first := _period(completed):
            return first, last
    return None


def _as_end(period: str) -> str:
    if period.startswith(SEASONS):
        raise ValueError("a season's months depend on the hemisphere, so name a month or a year")
    return period.partition("T")[0]


def _period(text: str) -> str | None:
    if found := _DECADE.fullmatch(text):
        check_year(int(found[2]) * 10)
        return f"{found[1] or ''} {found[2]}0s".strip()
    if found := _PART_OF_YEAR.fullmatch(text):
        check_year(int(found[2]))
        return f"{found[1].replace('fall', 'autumn')} {found[2]}"
    found = next(filter(None, (form.fullmatch(text) for form in _EXACT)), None)
    return _exact(found.groupdict()) if found else None


def _exact(given: dict[str, str | None]) -> str | None:
    if name := given.get("name"):
        given["month"] = str([month[:3] for month in _MONTHS].index(name[:3]) + 1)
    if given.get("hour") and not given.get("day"):
        return None
    parts = [int(part) for key in ("year", "month", "day", "hour", "minute", "second") if (part := given.get(key))]
    if given.get("half") and parts[3] <= 12:
        parts[3] = parts[3] % 12 + 12 * (given["half"] == "p")
    check_year(parts[0])
    year, month, day, hour, minute, second = parts + [0, 1, 1, 0, 0, 0][len(parts) :]
    moment = datetime(year, month, day, hour, minute, second)
    return moment.isoformat() if len(parts) > 3 else iso_text(tuple(parts))
