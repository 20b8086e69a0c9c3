"""Reads dates and ranges: "July 2019", "the 1990s", "between 2010 and 2015", "last summer"."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from kg.search.amounts import NUMBER, number_of
from kg.search.english import TIMES, WEEKDAYS
from kg.search.errors import SearchError
from kg.search.tree import And, Condition, Dated, Has, any_of

# Not calendar.month_name, which follows the locale.
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DECADES = "twenties thirties forties fifties sixties seventies eighties nineties".split()  # noqa: SIM905
_EARLIEST, _LATEST = 1_01_01, 9999_12_31

_PARTS = {
    "YEAR": r"(?P<year>18[2-9]\d|19\d\d|20\d\d)",
    "MONTH": rf"(?P<month>{'|'.join(MONTHS)}|(?:sept|{'|'.join(month[:3] for month in MONTHS)})\b\.?)",
    "WEEKDAY": f"(?P<weekday>{'|'.join(WEEKDAYS)})",
    "DAY": r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?",
    "AMOUNT": rf"(?P<amount>{NUMBER}|(?:a )?(?:few|couple(?: of)?)|a)",
    "UNIT": r"(?P<unit>day|week|month|year)s?",
    "SEASON": "(?P<season>spring|summer|autumn|fall|winter)",
    "PART": r"(?:the )?(?:(?P<part>early|mid|late)[\s-]*)?",
}


def _pattern(form: str) -> re.Pattern[str]:
    for name, part in _PARTS.items():
        form = form.replace(name, part)
    return re.compile("(?:" + form.replace(" ", r"\s+") + r")(?!\w)", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Calendar:
    """The user's own, by which "last year" and "before summer 2019" are read."""

    today: date
    southern: bool


@dataclass(frozen=True)
class Period:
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


@dataclass(frozen=True)
class DatePhrase:
    end: int
    condition: Condition
    other: tuple[str, str] | None = None
    """A second reading: its label, and the text that forces it."""


def read_date(text: str, at: int, calendar: Calendar) -> DatePhrase | None:
    if found := _age(text, at, calendar.today) or _listed_months(text, at):
        return found
    lead = _LEAD.match(text, at)
    word = lead["word"].lower().split()[0] if lead else ""
    start = _skip_space(text, lead.end()) if lead else at
    if word in ("", "between", "from") and (found := _range(text, start, calendar, word == "between")):
        return found
    period = _bound(text, start, calendar) if lead else _period(text, start, calendar.today)
    if period is None and word not in ("", "between", "from", "around", "circa"):
        period = _latest(text, start, calendar.today)
    if period is None:
        return None if lead else _recurring(text, at)
    if word in ("", "from") and (open_end := _OPEN_END.match(text, period.end)):
        word, period = "until" if open_end["back"] else "since", replace(period, end=open_end.end())
    elif not lead and (sign := _SIGN.search(text, 0, at)):
        word = _SYNONYMS[sign[1]]
    bounds = {
        "before": (_EARLIEST, period.first - 1),
        "after": (period.last + 1, _LATEST),
        "since": (period.first, _LATEST),
        "until": (_EARLIEST, period.last),
        "around": _around(period),
    }
    if (word := _SYNONYMS.get(word, word)) in bounds:
        return DatePhrase(period.end, Dated(f"{word} {period.label}", *bounds[word]))
    if lead:
        return None
    dated = Dated(f"{period.preposition} {period.label}".strip(), period.first, period.last)
    other = _period(period.other, 0, calendar.today) if period.other else None
    return DatePhrase(
        period.end,
        And((period.within, dated)) if period.within else dated,
        (other.label, period.other) if other and period.other else None,
    )


_LEAD = _pattern(
    "(?P<word>between|from|before|after|since|until|till|up (?:to|until|till)|prior to|(?:older|newer) than|pre"
    r"|around|circa)(?=[\s-])"
)
_SYNONYMS = {
    "till": "until",
    "up": "until",
    "prior": "before",
    "older": "before",
    "pre": "before",
    "newer": "after",
    "circa": "around",
    "<": "before",
    ">": "after",
    "<=": "until",
    ">=": "since",
}
_SIGN = re.compile(r"([<>]=?)\s*$")
_OPEN_END = _pattern(
    r"\+| onwards?| to (?:now|today)"
    r"| (?:or|and) (?:later|newer|after(?! )|(?P<back>earlier|older|before(?! )))(?! than)"
)
_AGE = _pattern("(?:(?:older|more) than|over(?=.* ago)|(?P<under>(?:newer|less) than)) AMOUNT UNIT(?: ago| old)?")
_MONTH_LIST = _pattern("(?:MONTH(?:,? (?:and|or|&)|,) )+" + _PARTS["MONTH"].replace("?P<month>", "") + " YEAR")
_WEEKDAY = _pattern("WEEKDAY")
_WEEKDAY_RANGE = _pattern(rf"WEEKDAY(?: (?:to|through) |\s*[-–]\s*)(?P<last>{'|'.join(WEEKDAYS)})")
_TO = re.compile(r"\s+(?:to|until|till|through)\s+|\s*(?:[-–—]|\.\.)\s*", re.IGNORECASE)
_AND = re.compile(r"\s+(?:and|&)\s+", re.IGNORECASE)
_MONTH, _SHORT_YEARS = (
    _pattern("MONTH"),
    _pattern(r"YEAR(?:[-–/]|/(?:19|20))(?P<last>1[3-9]|[2-9]\d|(?<=\d)\d\d)(?![-/]\d)"),
)
_DAY_RANGES = [
    _pattern(r"MONTH DAY(?: (?:to|and) |\s*[-–]\s*)(?P<last>[0-3]?\d)(?:st|nd|rd|th)?,? YEAR"),
    _pattern(r"DAY(?: (?:to|and) |\s*[-–]\s*)(?P<last>[0-3]?\d)(?:st|nd|rd|th)? MONTH,? YEAR"),
]
_FEASTS = [
    (_pattern(name.replace("'", "['’]?")), month, day)
    for name, month, day in [
        ("new year's eve", 12, 31),
        ("new year's day", 1, 1),
        ("valentine's day", 2, 14),
        ("christmas eve", 12, 24),
        ("christmas day", 12, 25),
        ("boxing day", 12, 26),
    ]
]
_RECURRING = [_pattern("DAY (?:of )?MONTH"), _pattern("MONTH (?:the )?DAY(?! [a-z]+s\\b)"), _MONTH]


def _around(period: Period) -> tuple[int, int]:
    """With one more year on each side, or for anything shorter, month."""
    (first_year, first), (last_year, last) = divmod(period.first // 100, 100), divmod(period.last // 100, 100)
    months = (last_year - first_year) * 12 + last - first + 1
    margin = 12 if months >= 12 else 1
    wider = _months(0, first_year * 12 + first - 1 - margin, months + 2 * margin)
    return wider.first, wider.last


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
        return spanning(found.end(), _year(0, year), _year(0, year + (int(found["last"]) - year) % 100))
    for found in filter(None, (pattern.match(text, at) for pattern in _DAY_RANGES)):
        days = (_day(0, int(found["year"]), _month_of(found), int(found[day])) for day in ("day", "last"))
        return spanning(found.end(), *days)
    if first := _bound(text, at, calendar):
        last = (second := after_joint(first.end)) and _bound(text, second, calendar)
        return spanning(last.end, first, last) if last else None
    if (found := _MONTH.match(text, at)) and (second := after_joint(found.end())):
        month = _month_of(found)
        if last := _bound(text, second, calendar):
            year = last.first // 10_000 - (month > last.last // 100 % 100)
            return spanning(last.end, _months(0, year * 12 + month - 1, 1), last)
        if closing := _MONTH.match(text, second):
            months = [(month + step - 1) % 12 + 1 for step in range((_month_of(closing) - month) % 12 + 1)]
            label = f"from {MONTHS[month - 1]} to {MONTHS[months[-1] - 1]}"
            return DatePhrase(closing.end(), Has(label, "month", tuple(map(str, months))))
    return None


def _age(text: str, at: int, today: date) -> DatePhrase | None:
    if not (found := _AGE.match(text, at)):
        return None
    recent = _recent(found, today)
    if found["under"]:
        return DatePhrase(found.end(), Dated(f"in {recent.label}", recent.first, recent.last))
    return DatePhrase(found.end(), Dated(f"before {recent.label}", _EARLIEST, recent.first - 1))


def _listed_months(text: str, at: int) -> DatePhrase | None:
    """In "June or July 2019" the year is that of both."""
    if not (found := _MONTH_LIST.match(text, at)):
        return None
    months = [_month_of(month) for month in _MONTH.finditer(found[0])]
    periods = (_months(0, (int(found["year"]) - (month > months[-1] + 6)) * 12 + month - 1, 1) for month in months)
    return DatePhrase(found.end(), any_of(Dated(f"in {one.label}", one.first, one.last) for one in periods))


def _latest(text: str, at: int, today: date) -> Period | None:
    """In "since March" and "before Monday", the latest that has begun."""
    if found := _WEEKDAY.match(text, at):
        return _units_back(found.end(), today, "day", (today.weekday() - _weekday_of(found)) % 7)
    for found in filter(None, (pattern.match(text, at) for pattern in _RECURRING)):
        month, day = _month_of(found), int(found.groupdict().get("day") or 0)
        year = today.year - ((month, day) > (today.month, today.day))
        return _day(found.end(), year, month, day) if day else _months(found.end(), year * 12 + month - 1, 1)
    return None


def _weekday_of(found: re.Match[str], group: str = "weekday") -> int:
    return WEEKDAYS.index(found[group].title())


def _recurring(text: str, at: int) -> DatePhrase | None:
    """A month, or a day of one, in any year. Or some days of any week."""
    if found := _WEEKDAY_RANGE.match(text, at):
        first = _weekday_of(found)
        days = tuple(WEEKDAYS[(first + step) % 7] for step in range((_weekday_of(found, "last") - first) % 7 + 1))
        return DatePhrase(found.end(), Has(f"from {days[0]} to {days[-1]}", "weekday", days))
    for pattern, month, day in _FEASTS:
        if found := pattern.match(text, at):
            return DatePhrase(found.end(), _in_any_year(month, day))
    for found in filter(None, (pattern.match(text, at) for pattern in _RECURRING)):
        if (day := int(found.groupdict().get("day") or 0)) <= 31:
            return DatePhrase(found.end(), _in_any_year(_month_of(found), day))
    return None


def _in_any_year(month: int, day: int) -> Condition:
    in_month = Has(f"in {MONTHS[month - 1]}", "month", (str(month),))
    return And((in_month, Has(f"on day {day}", "day", (str(day),)))) if day else in_month


def _month_of(found: re.Match[str]) -> int:
    month = found["month"]
    return int(month) if month.isdigit() else [name[:3] for name in MONTHS].index(month[:3].title()) + 1


def _number(day: date) -> int:
    return day.year * 10_000 + day.month * 100 + day.day


def _year(end: int, year: int) -> Period:
    return Period(end, str(year), year * 10_000 + 101, year * 10_000 + 1231)


def _months(end: int, first: int, count: int) -> Period:
    """`first` counts months from January of the year 0."""
    (year, month), (last_year, last_month) = divmod(first, 12), divmod(first + count - 1, 12)
    return Period(
        end, f"{MONTHS[month]} {year}", year * 10_000 + month * 100 + 101, last_year * 10_000 + last_month * 100 + 131
    )


def _day(end: int, year: int, month: int, day: int) -> Period:
    try:
        number = _number(date(year, month, day))
    except ValueError:
        raise SearchError(f"There is no day {day} of month {month} in {year}.") from None
    return Period(end, f"{day} {MONTHS[month - 1]} {year}", number, number, "on")


def _written(found: re.Match[str], today: date) -> Period:
    year, parts = int(found["year"]), found.groupdict()
    if parts.get("day"):
        return _day(found.end(), year, _month_of(found), int(found["day"]))
    if parts.get("month"):
        return _months(found.end(), year * 12 + _month_of(found) - 1, 1)
    if part := (parts.get("part") or "").lower():
        third = _months(found.end(), year * 12 + 4 * ["early", "mid", "late"].index(part), 4)
        return replace(third, label=f"{part} {year}")
    return _year(found.end(), year)


def _in_digits(found: re.Match[str], today: date) -> Period:
    """Day first unless that cannot be, with the other order on offer."""
    year, day, month = _in_full(int(found["year"]), today), int(found["a"]), int(found["b"])
    if month > 12:
        day, month = month, day
    other = f"{year}-{day:02}-{month:02}" if day <= 12 and day != month else None
    return replace(_day(found.end(), year, month, day), other=other)


def _in_full(year: int, today: date) -> int:
    """Two digits mean the latest such year."""
    return year if year >= 100 else today.year - (today.year - year) % 100


def _decade(found: re.Match[str], today: date) -> Period:
    name, part = found["decade"].lower(), (found["part"] or "").lower()
    start = 20 + 10 * _DECADES.index(name) if name in _DECADES else int(re.sub(r"\D", "", name))
    start = _in_full(start, today)
    first, last = {"": (0, 9), "early": (0, 3), "mid": (3, 6), "late": (6, 9)}[part]
    label = " ".join(filter(None, ["the", part, f"{start}s"]))
    return Period(found.end(), label, _year(0, start + first).first, _year(0, start + last).last)


def _units_back(end: int, today: date, unit: str, back: int) -> Period:
    """The whole calendar day, week, month or year that lies so many back."""
    if unit == "year":
        return _year(end, today.year - back)
    if unit == "month":
        return _months(end, today.year * 12 + today.month - 1 - back, 1)
    if unit == "day":
        day = today - timedelta(days=back)
        return _day(end, day.year, day.month, day.day)
    monday = today - timedelta(days=today.weekday(), weeks=back)
    label = f"the week of {_day(0, monday.year, monday.month, monday.day).label}"
    return Period(end, label, _number(monday), _number(monday + timedelta(days=6)))


def _amount(found: re.Match[str]) -> int:
    words = (found["amount"] or "a").lower()
    return 1 if words == "a" else 3 if "few" in words else 2 if "couple" in words else number_of(words)


def _ago(found: re.Match[str], today: date) -> Period:
    """ "A few" reaches from two back to five."""
    unit = found["unit"].lower()
    if "few" not in found["amount"].lower():
        return _units_back(found.end(), today, unit, _amount(found))
    first, last = (_units_back(0, today, unit, back) for back in (5, 2))
    return Period(found.end(), f"{first.label} to {last.label}", first.first, last.last, "from")


def _is_last(found: re.Match[str]) -> bool:
    return found["which"].lower() in ("last", "yesterday")


def _recent(found: re.Match[str], today: date) -> Period:
    amount, unit = _amount(found), found["unit"].lower()
    start = today - timedelta(days=round(amount * {"day": 1, "week": 7, "month": 30.44, "year": 365.25}[unit]))
    label = f"the last {amount} {unit}s" if amount > 1 else f"the past {unit}"
    return Period(found.end(), label, _number(start), _number(today))


def _named_month(found: re.Match[str], today: date) -> Period:
    month = _month_of(found)
    return _months(found.end(), (today.year - (_is_last(found) and month >= today.month)) * 12 + month - 1, 1)


def _span_of_months(end: int, first: int, count: int, label: str) -> Period:
    span = _months(end, first, count)
    return replace(span, label=label.format(span.label, _months(0, first + count - 1, 1).label))


def _season_search_start(found: re.Match[str], today: date) -> int:
    """The first of twelve months that hold the season meant. Those of "last" end where this season began."""
    season_began = (today.year * 12 + today.month) // 3 * 3 - 1
    return season_began - (12 if _is_last(found) else 9)


def _named_season(found: re.Match[str], today: date) -> Period:
    """Twelve months hold each season once, in either hemisphere."""
    year = _span_of_months(found.end(), _season_search_start(found, today), 12, "{} to {}")
    return replace(year, preposition="from", within=TIMES[found["season"].lower()])


def _last_weekday(found: re.Match[str], today: date) -> Period:
    return _units_back(found.end(), today, "day", (today.weekday() - _weekday_of(found) - 1) % 7 + 1)


def _time_today(found: re.Match[str], today: date) -> Period:
    return replace(_units_back(found.end(), today, "day", 0), within=TIMES[found["time"].lower()])


def _night(found: re.Match[str], today: date) -> Period:
    """Last night runs past midnight, into today."""
    first = today - timedelta(days=bool(found["which"]))
    label = _day(0, first.year, first.month, first.day).label
    return Period(found.end(), label, _number(first), _number(today), "since", _AFTER_DARK)


def _weekend(found: re.Match[str], today: date) -> Period:
    """Photos are of the past, so on a weekday "this weekend" is the last."""
    under_way = today.weekday() >= 5 and not _is_last(found)
    sunday = today - timedelta(days=today.weekday() + 1 - 7 * under_way)
    label = f"the weekend of {_day(0, sunday.year, sunday.month, sunday.day).label}"
    return Period(found.end(), label, _number(sunday - timedelta(days=1)), _number(sunday), "on")


_AFTER_DARK = Has("in the evening or at night", "time", ("evening", "night"))
_WHICH = "(?P<which>last|this)"
_PERIODS: list[tuple[re.Pattern[str], Callable[[re.Match[str], date], Period]]] = [
    (_pattern(r"YEAR[-/.:](?P<month>\d\d?)[-/.:](?P<day>\d\d?)"), _written),
    (_pattern(r"(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.]YEAR"), _in_digits),
    (_pattern(r"(?P<a>\d\d?)/(?P<b>\d\d?)/(?P<year>\d\d)"), _in_digits),
    (_pattern(r"YEAR[-/.](?P<month>0?[1-9]|1[0-2])"), _written),
    (_pattern(r"(?P<month>0?[1-9]|1[0-2])[-/.]YEAR"), _written),
    (_pattern(r"(?:the )?DAY[\s.-]+(?:of )?MONTH[\s,-]+YEAR"), _written),
    (_pattern(r"MONTH (?:the )?DAY[\s,]+YEAR"), _written),
    (_pattern(r"MONTH[\s-]+(?:of )?YEAR"), _written),
    (_pattern(rf"PART(?P<decade>['’]?(?:18|19|20)?\d0['’]?s|{'|'.join(_DECADES)})"), _decade),
    (_pattern("PARTYEAR"), _written),
    (_pattern(r"(?<=\s['’])\d\d"), lambda m, today: _year(m.end(), _in_full(int(m[0]), today))),
    (_pattern("the (?:last|past) (?:AMOUNT )?UNIT"), _recent),
    (_pattern(f"(?:last(?= (?:{NUMBER}|few|couple))|past) (?:AMOUNT )?UNIT"), _recent),
    (_pattern("(?P<which>today|yesterday)"), lambda m, today: _units_back(m.end(), today, "day", _is_last(m))),
    (_pattern(f"{_WHICH} UNIT"), lambda m, today: _units_back(m.end(), today, m["unit"].lower(), _is_last(m))),
    (_pattern("AMOUNT UNIT ago"), _ago),
    (_pattern(f"{_WHICH} MONTH"), _named_month),
    (_pattern(f"{_WHICH} SEASON"), _named_season),
    (_pattern(f"{_WHICH} weekend"), _weekend),
    (_pattern("last WEEKDAY"), _last_weekday),
    (_pattern("this (?P<time>morning|afternoon|evening)"), _time_today),
    (_pattern("(?P<which>last) night|tonight"), _night),
]


_SEASON_BOUNDS = [_pattern("(?:the )?SEASON (?:of )?YEAR"), _pattern(f"{_WHICH} SEASON")]
_NORTHERN_MIDDLE_MONTHS = {"winter": 0, "spring": 3, "summer": 6, "autumn": 9, "fall": 9}


def _bound(text: str, at: int, calendar: Calendar) -> Period | None:
    """One end of a range. A season is its three months at home, in the year that holds most of them."""
    found = next(filter(None, (pattern.match(text, at) for pattern in _SEASON_BOUNDS)), None)
    if not found:
        return _period(text, at, calendar.today)
    middle = (_NORTHERN_MIDDLE_MONTHS[found["season"].lower()] + 6 * calendar.southern) % 12
    if year := found.groupdict().get("year"):
        first = int(year) * 12 + middle - 1
    else:
        earliest = _season_search_start(found, calendar.today)
        first = earliest + (middle - 1 - earliest) % 12
    return _span_of_months(found.end(), first, 3, "{}–{}")


def _period(text: str, at: int, today: date) -> Period | None:
    for pattern, read in _PERIODS:
        if found := pattern.match(text, at):
            return read(found, today)
    return None
