"""Reads one stretch of days: "July 2019", "the 1990s", "last summer"."""

from __future__ import annotations

import re
from calendar import monthrange
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from kg.model.dates import CENTURY, years_of_century
from kg.search.english.amounts import NUMBER, number_of
from kg.search.english.holidays import HOLIDAY_PATTERN, Holiday, holiday_named
from kg.search.english.word_lists import TIMES, WEEKDAYS
from kg.search.errors import SearchError
from kg.search.query import Condition, FieldIn

# Not calendar.month_name, which follows the locale.
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DECADES = "twenties thirties forties fifties sixties seventies eighties nineties".split()  # noqa: SIM905

PARTS = {
    "YEAR": r"(?P<year>18[2-9]\d|19\d\d|20\d\d)",
    "MONTH": rf"(?P<month>{'|'.join(MONTHS)}|(?:sept|{'|'.join(month[:3] for month in MONTHS)})\b\.?)",
    "WEEKDAY": f"(?P<weekday>{'|'.join(WEEKDAYS)})",
    "DAY": r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?",
    "AMOUNT": rf"(?P<amount>{NUMBER}|(?:a )?(?:few|couple(?: of)?)|a)",
    "UNIT": r"(?P<unit>day|week|month|year)s?",
    "SEASON": "(?P<season>spring|summer|autumn|fall|winter)",
    "FEAST": f"(?P<holiday>{HOLIDAY_PATTERN})",
    "PART": r"(?:the )?(?:(?P<part>early|mid|late)[\s-]*)?",
}


def date_pattern(form: str) -> re.Pattern[str]:
    for name, part in PARTS.items():
        form = form.replace(name, part)
    return re.compile("(?:" + form.replace(" ", r"\s+") + r")(?!\w)", re.IGNORECASE | re.ASCII)


def matches_at(patterns: Iterable[re.Pattern[str]], text: str, at: int) -> Iterator[re.Match[str]]:
    return filter(None, (pattern.match(text, at) for pattern in patterns))


@dataclass(frozen=True)
class Calendar:
    """The user's date and hemisphere, by which "last year" and "before summer 2019" are read."""

    today: date
    southern: bool
    years: tuple[int, ...] = ()
    """Those that the library has photos of. A holiday that moves is looked up in each."""


@dataclass(frozen=True)
class Period:
    """A stretch of days, from `first` to `last` as `Dated` writes them."""

    end: int
    """Where its words end in the sentence."""
    label: str
    first: int
    last: int
    preposition: str = "in"
    within: Condition | None = None
    """The part of it that is meant, such as the summer or the morning."""
    other: str | None = None
    """Another date that the same digits may mean."""


def weekday_of(found: re.Match[str], group: str = "weekday") -> int:
    return WEEKDAYS.index(found[group].title())


def month_of(found: re.Match[str]) -> int:
    month = found["month"]
    return int(month) if month.isdigit() else [name[:3] for name in MONTHS].index(month[:3].title()) + 1


def _number(day: date) -> int:
    return day.year * 10_000 + day.month * 100 + day.day


def whole_year(end: int, year: int) -> Period:
    return Period(end, str(year), year * 10_000 + 101, year * 10_000 + 1231)


def whole_months(end: int, first: int, count: int) -> Period:
    """`first` counts months from January of the year 0."""
    (year, month), (last_year, last_month) = divmod(first, 12), divmod(first + count - 1, 12)
    return Period(
        end, f"{MONTHS[month]} {year}", year * 10_000 + month * 100 + 101, last_year * 10_000 + last_month * 100 + 131
    )


def whole_day(end: int, year: int, month: int, day: int) -> Period:
    try:
        number = _number(date(year, month, day))
    except ValueError:
        raise SearchError(f"There is no day {day} of month {month} in {year}.") from None
    return Period(end, f"{day} {MONTHS[month - 1]} {year}", number, number, "on")


def _written(found: re.Match[str], today: date) -> Period:
    year, parts = int(found["year"]), found.groupdict()
    if parts.get("day"):
        return whole_day(found.end(), year, month_of(found), int(found["day"]))
    if parts.get("month"):
        return whole_months(found.end(), year * 12 + month_of(found) - 1, 1)
    if part := (parts.get("part") or "").lower():
        third = whole_months(found.end(), year * 12 + 4 * ["early", "mid", "late"].index(part), 4)
        return replace(third, label=f"{part} {year}")
    return whole_year(found.end(), year)


def _in_digits(found: re.Match[str], today: date) -> Period:
    """Day first unless that cannot be, with the other order on offer."""
    year, day, month = _in_full(int(found["year"]), today), int(found["a"]), int(found["b"])
    if month > 12:
        day, month = month, day
    other = f"{year}-{day:02}-{month:02}" if day <= 12 and day != month else None
    return replace(whole_day(found.end(), year, month, day), other=other)


def _in_full(year: int, today: date) -> int:
    """Two digits mean the latest such year."""
    return year if year >= 100 else today.year - (today.year - year) % 100


def _decade(found: re.Match[str], today: date) -> Period:
    name, part = found["decade"].lower(), (found["part"] or "").lower()
    start = 20 + 10 * _DECADES.index(name) if name in _DECADES else int(re.sub(r"\D", "", name))
    start = _in_full(start, today)
    first, last = {"": (0, 9), "early": (0, 3), "mid": (3, 6), "late": (6, 9)}[part]
    label = " ".join(filter(None, ["the", part, f"{start}s"]))
    return Period(found.end(), label, whole_year(0, start + first).first, whole_year(0, start + last).last)


def _century(found: re.Match[str], today: date) -> Period:
    ordinal, part = found["century"].lower(), (found["part"] or "").lower()
    first, last = (whole_year(0, year) for year in years_of_century(ordinal, part))
    return Period(found.end(), " ".join(filter(None, ["the", part, ordinal, "century"])), first.first, last.last)


def units_back(end: int, today: date, unit: str, back: int) -> Period:
    """The whole calendar day, week, month or year that lies so many back."""
    if unit == "year":
        return whole_year(end, today.year - back)
    if unit == "month":
        return whole_months(end, today.year * 12 + today.month - 1 - back, 1)
    if unit == "day":
        day = today - timedelta(days=back)
        return whole_day(end, day.year, day.month, day.day)
    monday = today - timedelta(days=today.weekday(), weeks=back)
    label = f"the week of {whole_day(0, monday.year, monday.month, monday.day).label}"
    return Period(end, label, _number(monday), _number(monday + timedelta(days=6)))


def _amount(found: re.Match[str]) -> int:
    words = (found["amount"] or "a").lower()
    return 1 if words == "a" else 3 if "few" in words else 2 if "couple" in words else number_of(words)


def _ago(found: re.Match[str], today: date) -> Period:
    """ "A few" reaches from two back to five."""
    unit = found["unit"].lower()
    if "few" not in found["amount"].lower():
        return units_back(found.end(), today, unit, _amount(found))
    first, last = (units_back(0, today, unit, back) for back in (5, 2))
    return Period(found.end(), f"{first.label} to {last.label}", first.first, last.last, "from")


def _is_last(found: re.Match[str]) -> bool:
    return found["which"].lower() in ("last", "yesterday")


def recent_period(found: re.Match[str], today: date) -> Period:
    amount, unit = _amount(found), found["unit"].lower()
    start = today - timedelta(days=round(amount * {"day": 1, "week": 7, "month": 30.44, "year": 365.25}[unit]))
    label = f"the last {amount} {unit}s" if amount > 1 else f"the past {unit}"
    return Period(found.end(), label, _number(start), _number(today))


def _named_month(found: re.Match[str], today: date) -> Period:
    month = month_of(found)
    return whole_months(found.end(), (today.year - (_is_last(found) and month >= today.month)) * 12 + month - 1, 1)


def _span_of_months(end: int, first: int, count: int, label: str) -> Period:
    span = whole_months(end, first, count)
    return replace(span, label=label.format(span.label, whole_months(0, first + count - 1, 1).label))


def _season_search_start(found: re.Match[str], today: date) -> int:
    """The first of twelve months that hold the season meant. Those of "last" end where this season began."""
    season_began = (today.year * 12 + today.month) // 3 * 3 - 1
    return season_began - (12 if _is_last(found) else 9)


def _named_season(found: re.Match[str], today: date) -> Period:
    """Twelve months hold each season once, in either hemisphere."""
    year = _span_of_months(found.end(), _season_search_start(found, today), 12, "{} to {}")
    return replace(year, preposition="from", within=TIMES[found["season"].lower()])


def _last_weekday(found: re.Match[str], today: date) -> Period:
    return units_back(found.end(), today, "day", (today.weekday() - weekday_of(found) - 1) % 7 + 1)


def _time_today(found: re.Match[str], today: date) -> Period:
    return replace(units_back(found.end(), today, "day", 0), within=TIMES[found["time"].lower()])


def _night(found: re.Match[str], today: date) -> Period:
    """Last night runs past midnight, into today."""
    first = today - timedelta(days=bool(found["which"]))
    label = whole_day(0, first.year, first.month, first.day).label
    return Period(found.end(), label, _number(first), _number(today), "since", _AFTER_DARK)


def _weekend(found: re.Match[str], today: date) -> Period:
    """Photos are of the past, so on a weekday "this weekend" is the last."""
    under_way = today.weekday() >= 5 and not _is_last(found)
    sunday = today - timedelta(days=today.weekday() + 1 - 7 * under_way)
    label = f"the weekend of {whole_day(0, sunday.year, sunday.month, sunday.day).label}"
    return Period(found.end(), label, _number(sunday - timedelta(days=1)), _number(sunday), "on")


def holiday_in(end: int, holiday: Holiday, year: int) -> Period | None:
    days = holiday.days_in(year)
    return Period(end, f"{holiday.label} {year}", _number(days[0]), _number(days[-1]), "at") if days else None


def _dated_holiday(found: re.Match[str], today: date) -> Period:
    holiday, year = holiday_named(found["holiday"]), int(found["year"])
    if period := holiday_in(found.end(), holiday, year):
        return period
    raise SearchError(f"The date of {holiday.label} in {year} is not known.")


def latest_holiday(found: re.Match[str], today: date) -> Period:
    """The latest that has begun, or after "last", that has ended."""
    holiday, ended = holiday_named(found["holiday"]), (found.groupdict().get("which") or "").lower() == "last"
    for period in (holiday_in(found.end(), holiday, today.year - back) for back in range(-1, 3)):
        if period and (period.last < _number(today) if ended else period.first <= _number(today)):
            return period
    raise SearchError(f"The date of {holiday.label} in {today.year} is not known.")


def _years_ago_today(found: re.Match[str], today: date) -> Period:
    year = today.year - _amount(found)
    return whole_day(found.end(), year, today.month, min(today.day, monthrange(year, today.month)[1]))


_AFTER_DARK = FieldIn("in the evening or at night", "time", ("evening", "night"))
_WHICH = "(?P<which>last|this)"
_PERIODS: list[tuple[re.Pattern[str], Callable[[re.Match[str], date], Period]]] = [
    (date_pattern("FEAST,? (?:(?:of|in) )?YEAR"), _dated_holiday),
    (date_pattern(f"{_WHICH} FEAST"), latest_holiday),
    (date_pattern("AMOUNT years? ago today"), _years_ago_today),
    (date_pattern("today AMOUNT years? ago"), _years_ago_today),
    (date_pattern(r"YEAR[-/.:](?P<month>\d\d?)[-/.:](?P<day>\d\d?)"), _written),
    (date_pattern(r"(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.]YEAR"), _in_digits),
    (date_pattern(r"(?P<a>\d\d?)/(?P<b>\d\d?)/(?P<year>\d\d)"), _in_digits),
    (date_pattern(r"YEAR[-/.](?P<month>0?[1-9]|1[0-2])"), _written),
    (date_pattern(r"(?P<month>0?[1-9]|1[0-2])[-/.]YEAR"), _written),
    (date_pattern(r"(?:the )?DAY[\s.-]+(?:of )?MONTH[\s,-]+YEAR"), _written),
    (date_pattern(r"MONTH (?:the )?DAY[\s,]+YEAR"), _written),
    (date_pattern(r"MONTH[\s-]+(?:of )?YEAR"), _written),
    (date_pattern(rf"PART(?P<decade>['’]?(?:18|19|20)?\d0['’]?s|{'|'.join(_DECADES)})"), _decade),
    (date_pattern("PART" + CENTURY.replace("[ -]", r"[\s-]+")), _century),
    (date_pattern("PARTYEAR"), _written),
    (date_pattern(r"(?<=\s['’])\d\d"), lambda m, today: whole_year(m.end(), _in_full(int(m[0]), today))),
    (date_pattern("the (?:last|past) (?:AMOUNT )?UNIT"), recent_period),
    (date_pattern(f"(?:last(?= (?:{NUMBER}|few|couple))|past) (?:AMOUNT )?UNIT"), recent_period),
    (date_pattern("(?P<which>today|yesterday)"), lambda m, today: units_back(m.end(), today, "day", _is_last(m))),
    (date_pattern(f"{_WHICH} UNIT"), lambda m, today: units_back(m.end(), today, m["unit"].lower(), _is_last(m))),
    (date_pattern("AMOUNT UNIT ago"), _ago),
    (date_pattern(f"{_WHICH} MONTH"), _named_month),
    (date_pattern(f"{_WHICH} SEASON"), _named_season),
    (date_pattern(f"{_WHICH} weekend"), _weekend),
    (date_pattern("last WEEKDAY"), _last_weekday),
    (date_pattern("this (?P<time>morning|afternoon|evening)"), _time_today),
    (date_pattern("(?P<which>last) night|tonight"), _night),
]


_SEASON_BOUNDS = [date_pattern("(?:the )?SEASON (?:of )?YEAR"), date_pattern(f"{_WHICH} SEASON")]
_NORTHERN_MIDDLE_MONTHS = {"winter": 0, "spring": 3, "summer": 6, "autumn": 9, "fall": 9}


def read_bound(text: str, at: int, calendar: Calendar) -> Period | None:
    """One end of a range. A season is its three months at home, in the year that holds most of them."""
    found = next(matches_at(_SEASON_BOUNDS, text, at), None)
    if not found:
        return read_period(text, at, calendar.today)
    middle = (_NORTHERN_MIDDLE_MONTHS[found["season"].lower()] + 6 * calendar.southern) % 12
    if year := found.groupdict().get("year"):
        first = int(year) * 12 + middle - 1
    else:
        earliest = _season_search_start(found, calendar.today)
        first = earliest + (middle - 1 - earliest) % 12
    return _span_of_months(found.end(), first, 3, "{}–{}")


def read_period(text: str, at: int, today: date) -> Period | None:
    for pattern, read in _PERIODS:
        if found := pattern.match(text, at):
            return read(found, today)
    return None
