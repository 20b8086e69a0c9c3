"""Reads a condition on the date: "in July 2019", "before 2010", "between 2010 and 2015", "Monday to Friday"."""

from __future__ import annotations

import re
from calendar import monthrange
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby

from kg.search.english.holidays import Holiday, holiday_named
from kg.search.english.periods import (
    MONTHS,
    PARTS,
    Calendar,
    Period,
    date_pattern,
    holiday_in,
    latest_holiday,
    matches_at,
    month_of,
    read_bound,
    read_period,
    recent_period,
    units_back,
    weekday_of,
    whole_day,
    whole_months,
    whole_year,
)
from kg.search.english.word_lists import WEEKDAYS
from kg.search.query import EARLIEST, LATEST, And, Condition, Dated, FieldIn, Or, any_of


@dataclass(frozen=True)
class DatePhrase:
    """A condition on the date, and where its words end in the sentence."""

    end: int
    condition: Condition
    other: tuple[str, str] | None = None
    """A second reading: its label, and the text that forces it."""


def read_date(text: str, at: int, calendar: Calendar) -> DatePhrase | None:
    if this_day := _THIS_DAY.match(text, at):
        month, day = calendar.today.month, calendar.today.day
        return DatePhrase(this_day.end(), Or((_in_any_year(month, day),), f"on {day} {MONTHS[month - 1]}"))
    if found := _age(text, at, calendar.today) or _listed_months(text, at):
        return found
    if (circa := _CIRCA.match(text, at)) and (found := _circa(text, circa.end(), calendar)):
        return found
    lead = _LEAD.match(text, at)
    word = lead["word"].lower().split()[0] if lead else ""
    start = _skip_space(text, lead.end()) if lead else at
    if word in ("", "between", "from") and (found := _range(text, start, calendar, word == "between")):
        return found
    period = read_bound(text, start, calendar) if lead else read_period(text, start, calendar.today)
    if period is None and word not in ("", "between", "from", "around"):
        period = _latest(text, start, calendar.today)
    if period is None:
        return None if lead else _recurring(text, at, calendar)
    if word in ("", "from") and (open_end := _OPEN_END.match(text, period.end)):
        word, period = "until" if open_end["back"] else "since", replace(period, end=open_end.end())
    elif not lead and (sign := _SIGN.search(text, 0, at)):
        word = _SYNONYMS[sign[1]]
    bounds = {
        "before": (EARLIEST, _day_before(period.first)),
        "after": (_day_after(period.last), LATEST),
        "since": (period.first, LATEST),
        "until": (EARLIEST, period.last),
        "around": _around(period),
    }
    if (word := _SYNONYMS.get(word, word)) in bounds:
        return DatePhrase(period.end, Dated(f"{word} {period.label}", *bounds[word]))
    if lead:
        return None
    dated = Dated(f"{period.preposition} {period.label}".strip(), period.first, period.last)
    other = read_period(period.other, 0, calendar.today) if period.other else None
    return DatePhrase(
        period.end,
        And((period.within, dated)) if period.within else dated,
        (other.label, period.other) if other and period.other else None,
    )


_LEAD = date_pattern(
    "(?P<word>between|from|before|after|since|until|till|up (?:to|until|till)|prior to|(?:older|newer) than|pre"
    r"|around)(?=[\s-])"
)
# Not "San Diego CA 2019".
_CIRCA = re.compile(r"ca?\.\s*|^ca?\s*(?=\d{4})|about\s+(?=\d{4}(?!\s+[a-z]+s\b))|circa[\s-]+", re.IGNORECASE)
_SYNONYMS = {
    "till": "until",
    "up": "until",
    "prior": "before",
    "older": "before",
    "pre": "before",
    "newer": "after",
    "<": "before",
    ">": "after",
    "<=": "until",
    ">=": "since",
}
_SIGN = re.compile(r"([<>]=?)\s*$")
_OPEN_END = date_pattern(
    r"\+| onwards?| to (?:now|today)"
    r"| (?:or|and) (?:later|newer|after(?! )|(?P<back>earlier|older|before(?! )))(?! than)"
)
_AGE = date_pattern("(?:(?:older|more) than|over(?=.* ago)|(?P<under>(?:newer|less) than)) AMOUNT UNIT(?: ago| old)?")
_MONTH_LIST = date_pattern("(?:MONTH(?:,? (?:and|or|&)|,) )+" + PARTS["MONTH"].replace("?P<month>", "") + " YEAR")
_WEEKDAY = date_pattern("WEEKDAY")
_WEEKDAY_RANGE = date_pattern(rf"WEEKDAY(?: (?:to|through) |\s*[-–]\s*)(?P<last>{'|'.join(WEEKDAYS)})")
_TO = re.compile(r"\s+(?:to|until|till|through)\s+|\s*(?:[-–—]|\.\.)\s*", re.IGNORECASE)
_AND = re.compile(r"\s+(?:and|&)\s+", re.IGNORECASE)
_MONTH, _SHORT_YEARS = (
    date_pattern("MONTH"),
    date_pattern(r"YEAR(?:[-–/]|/(?:19|20))(?P<last>1[3-9]|[2-9]\d|(?<=\d)\d\d)(?![-/]\d)"),
)
_DAY_RANGES = [
    date_pattern(r"MONTH DAY(?: (?:to|and) |\s*[-–]\s*)(?P<last>[0-3]?\d)(?:st|nd|rd|th)?,? YEAR"),
    date_pattern(r"DAY(?: (?:to|and) |\s*[-–]\s*)(?P<last>[0-3]?\d)(?:st|nd|rd|th)? MONTH,? YEAR"),
]
HOLIDAY = date_pattern("FEAST")
_THIS_DAY = date_pattern(
    "(?:(?:this|today['’]?s) (?:day|date)|today(?= in [a-z]+ years))"
    "(?: in (?:history|(?:other|past|previous|earlier|all) years)| over the years| every year)?"
)
_RECURRING = [date_pattern("DAY (?:of )?MONTH"), date_pattern("MONTH (?:the )?DAY(?! [a-z]+s\\b)"), _MONTH]


def _day_before(day: int) -> int:
    return day - 1 if day % 100 > 1 else whole_months(0, _month_number(day) - 1, 1).last


def _day_after(day: int) -> int:
    ends_month = day % 100 >= monthrange(day // 10_000, day // 100 % 100)[1]
    return whole_months(0, _month_number(day) + 1, 1).first if ends_month else day + 1


def _month_number(day: int) -> int:
    """Months since January of the year 0."""
    return day // 10_000 * 12 + day // 100 % 100 - 1


def _around(period: Period) -> tuple[int, int]:
    """With one more year on each side, or for anything shorter, month."""
    first = _month_number(period.first)
    months = _month_number(period.last) - first + 1
    margin = 12 if months >= 12 else 1
    wider = whole_months(0, first - margin, months + 2 * margin)
    return wider.first, wider.last


def _circa(text: str, at: int, calendar: Calendar) -> DatePhrase | None:
    """A range is loose enough as it is."""
    if found := _range(text, at, calendar, between=False):
        return found
    near = read_bound(text, at, calendar)
    return DatePhrase(near.end, Dated(f"around {near.label}", *_around(near))) if near else None


def _skip_space(text: str, at: int) -> int:
    return len(text) - len(text[at:].lstrip(" \t\n-"))


def _range(text: str, at: int, calendar: Calendar, between: bool) -> DatePhrase | None:
    def after_joint(end: int) -> int | None:
        joint = _TO.match(text, end) or (_AND.match(text, end) if between else None)
        return joint.end() if joint else None

    def spanning(end: int, *periods: Period) -> DatePhrase:
        first, last = sorted(periods, key=lambda period: period.first)
        return DatePhrase(end, Dated(f"from {first.label} to {last.label}", first.first, max(first.last, last.last)))

    if found := _SHORT_YEARS.match(text, at):
        year = int(found["year"])
        return spanning(found.end(), whole_year(0, year), whole_year(0, year + (int(found["last"]) - year) % 100))
    for found in matches_at(_DAY_RANGES, text, at):
        days = (whole_day(0, int(found["year"]), month_of(found), int(found[day])) for day in ("day", "last"))
        return spanning(found.end(), *days)
    if first := read_bound(text, at, calendar):
        last = (second := after_joint(first.end)) and read_bound(text, second, calendar)
        return spanning(last.end, first, last) if last else None
    if (found := HOLIDAY.match(text, at)) and (second := after_joint(found.end())):
        closing = HOLIDAY.match(text, second)
        return closing and _between_holidays(
            closing.end(), holiday_named(found[0]), holiday_named(closing[0]), calendar
        )
    if (found := _MONTH.match(text, at)) and (second := after_joint(found.end())):
        month = month_of(found)
        if last := read_bound(text, second, calendar):
            year = last.first // 10_000 - (month > last.last // 100 % 100)
            return spanning(last.end, whole_months(0, year * 12 + month - 1, 1), last)
        if closing := _MONTH.match(text, second):
            months = [(month + step - 1) % 12 + 1 for step in range((month_of(closing) - month) % 12 + 1)]
            label = f"from {MONTHS[month - 1]} to {MONTHS[months[-1] - 1]}"
            return DatePhrase(closing.end(), FieldIn(label, "month", tuple(map(str, months))))
    return None


def _age(text: str, at: int, today: date) -> DatePhrase | None:
    if not (found := _AGE.match(text, at)):
        return None
    recent = recent_period(found, today)
    if found["under"]:
        return DatePhrase(found.end(), Dated(f"in {recent.label}", recent.first, recent.last))
    return DatePhrase(found.end(), Dated(f"before {recent.label}", EARLIEST, _day_before(recent.first)))


def _listed_months(text: str, at: int) -> DatePhrase | None:
    """In "June or July 2019" the year is that of both."""
    if not (found := _MONTH_LIST.match(text, at)):
        return None
    months = [month_of(month) for month in _MONTH.finditer(found[0])]
    periods = (whole_months(0, (int(found["year"]) - (month > months[-1] + 6)) * 12 + month - 1, 1) for month in months)
    return DatePhrase(found.end(), any_of(Dated(f"in {one.label}", one.first, one.last) for one in periods))


def _latest(text: str, at: int, today: date) -> Period | None:
    """In "since March" and "before Monday", the latest that has begun."""
    if found := _WEEKDAY.match(text, at):
        return units_back(found.end(), today, "day", (today.weekday() - weekday_of(found)) % 7)
    if found := HOLIDAY.match(text, at):
        return latest_holiday(found, today)
    for found in matches_at(_RECURRING, text, at):
        month, day = month_of(found), int(found.groupdict().get("day") or 0)
        year = today.year - ((month, day) > (today.month, today.day))
        return whole_day(found.end(), year, month, day) if day else whole_months(found.end(), year * 12 + month - 1, 1)
    return None


def _recurring(text: str, at: int, calendar: Calendar) -> DatePhrase | None:
    """A month, a day of one or a holiday, in any year. Or some days of any week."""
    if found := _WEEKDAY_RANGE.match(text, at):
        first = weekday_of(found)
        days = tuple(WEEKDAYS[(first + step) % 7] for step in range((weekday_of(found, "last") - first) % 7 + 1))
        return DatePhrase(found.end(), FieldIn(f"from {days[0]} to {days[-1]}", "weekday", days))
    if found := HOLIDAY.match(text, at):
        return DatePhrase(found.end(), _every(holiday_named(found[0]), calendar))
    for found in matches_at(_RECURRING, text, at):
        if (day := int(found.groupdict().get("day") or 0)) <= 31:
            return DatePhrase(found.end(), _in_any_year(month_of(found), day))
    return None


def _between_holidays(end: int, first: Holiday, last: Holiday, calendar: Calendar) -> DatePhrase:
    """In each year, from the one to the next of the other."""
    spans = []
    for year in sorted({*calendar.years, *(year - 1 for year in calendar.years), calendar.today.year}):
        start, ends = holiday_in(0, first, year), filter(None, (holiday_in(0, last, year + on) for on in (0, 1)))
        if start and (stop := next((one for one in ends if one.last >= start.first), None)):
            spans.append(Dated(f"from {start.label} to {stop.label}", start.first, stop.last))
    return DatePhrase(end, Or(tuple(spans), f"from {first.label} to {last.label}"))


def _every(holiday: Holiday, calendar: Calendar) -> Condition:
    name, year = f"at {holiday.label}", calendar.today.year
    if not holiday.on:
        periods = filter(None, (holiday_in(0, holiday, year) for year in sorted({*calendar.years, year})))
        return Or(tuple(Dated(f"at {one.label}", one.first, one.last) for one in periods), name)
    parts = []
    for month, its in groupby(holiday.days_in(year), lambda day: day.month):
        days = tuple(str(day.day) for day in its)
        parts.append(And((_in_any_year(month, 0), FieldIn(f"on day {' or '.join(days)}", "day", days))))
    return Or(tuple(parts), name)


def _in_any_year(month: int, day: int) -> Condition:
    in_month = FieldIn(f"in {MONTHS[month - 1]}", "month", (str(month),))
    return And((in_month, FieldIn(f"on day {day}", "day", (str(day),)))) if day else in_month
