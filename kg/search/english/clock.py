"""Reads a condition on the time of day by the clock: "at 5pm", "after 22:30", "between 2 and 4 pm"."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from kg.search.english.amounts import NUMBERS
from kg.search.english.dates import DatePhrase
from kg.search.english.periods import date_pattern
from kg.search.query import Condition, FieldIn, Or, all_of

_DAY, _HALF_DAY = 24 * 60, 12 * 60
_MARGINS = {"at": 15, "around": 30, "about": 30}
"""In minutes, on each side of a time."""

_HOURS = "|".join(word for word, number in NUMBERS.items() if 1 <= number <= 12)
_TIME = date_pattern(
    rf"(?P<named>noon|midday|midnight)|(?P<hour>[01]?\d|2[0-4]|{_HOURS})"
    r"(?:(?::|\.(?=\d\d\s*[ap]\.?m))(?P<minute>[0-5]\d)(?::[0-5]\d)?)?(?P<full>\s*o['’]?\s*clock)?"
    r"(?:\s*(?P<half>[ap])\.?m\b\.?| (?:in the|at) (?P<part>morning|afternoon|evening|night))?"
)
_LEAD = re.compile(r"(between|from|before|until|till|after|since|around|about|at)\s+", re.IGNORECASE)
_TO = re.compile(r"\s+(?:to|until|till|(and))\s+|\s*[-–]\s*", re.IGNORECASE)


def read_clock(text: str, at: int) -> DatePhrase | None:
    lead = _LEAD.match(text, at)
    word = lead[1].lower() if lead else ""
    if not (first := _TIME.match(text, lead.end() if lead else at)):
        return None
    joint = _TO.match(text, first.end())
    last = _TIME.match(text, joint.end()) if joint and (word == "between" or not joint[1]) else None
    if last and word in ("", "between", "from") and _is_time(last, led=True):
        return DatePhrase(last.end(), _during(_range(first, last)))
    # "Two in the morning" may be a count of two.
    if word == "between" or not _is_time(first, led=bool(lead)):
        return None
    times = _minutes(first)
    if word in ("before", "until", "till"):
        spans = [(0, max(times) or _DAY)]
    elif word in ("after", "since"):
        spans = [(max(times), _DAY) if max(times) else (0, 6 * 60)]
    elif word in ("around", "about") or first["minute"] or first["named"]:
        margin = _MARGINS["around"] if first["named"] else _MARGINS.get(word, _MARGINS["at"])
        spans = [(time - margin, time + margin) for time in times]
    else:
        spans = [(time, time + 60) for time in times]
    return DatePhrase(first.end(), _during(*spans))


def _is_time(found: re.Match[str], led: bool) -> bool:
    return bool(found["named"] or found["minute"] or found["full"] or found["half"] or (led and found["part"]))


def _minutes(found: re.Match[str]) -> list[int]:
    """Since midnight. "Five o'clock" is two times, and "5:30" is read by the 24-hour clock."""
    if named := found["named"]:
        return [0 if named.lower() == "midnight" else _HALF_DAY]
    hour = int(found["hour"]) if found["hour"].isdigit() else NUMBERS[found["hour"].lower()]
    time, half = hour * 60 + int(found["minute"] or 0), (found["half"] or found["part"] or "").lower()
    if not 1 <= hour <= 12 or (found["minute"] and not half):
        return [time % _DAY]
    early = time % _HALF_DAY
    if not half:
        return [early, early + _HALF_DAY]
    return [early if half in ("a", "morning") or (half == "night" and early < 5 * 60) else early + _HALF_DAY]


def _range(first: re.Match[str], last: re.Match[str]) -> tuple[int, int]:
    """The shortest that the words allow, so "2 to 4pm" starts at 14:00."""
    starts = _minutes(first)
    if last["half"] and not first["half"] and not first["named"] and starts[0] < _HALF_DAY + 60:
        starts = [starts[0] % _HALF_DAY, starts[0] % _HALF_DAY + _HALF_DAY]
    spans = ((start, start + ((end - start) % _DAY or _DAY)) for start in starts for end in _minutes(last))
    return min(spans, key=lambda span: (span[1] - span[0], -span[0]))


def _during(*spans: tuple[int, int]) -> Condition:
    """Each span is from one minute of the day up to, but without, another. It may run past midnight."""
    label = " or ".join(f"from {_shown(start % _DAY)} to {_shown(end % _DAY or _DAY)}" for start, end in spans)
    minutes: dict[int, set[int]] = defaultdict(set)
    for time in (time % _DAY for span in spans for time in range(*span)):
        minutes[time // 60].add(time % 60)
    hours: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for hour, its in sorted(minutes.items()):
        hours[tuple(sorted(its))].append(hour)
    parts = [
        all_of([_field(label, "hour", its), *[_field(label, "minute", within)] * (len(within) < 60)])
        for within, its in hours.items()
    ]
    return Or(tuple(parts), label)


def _field(label: str, field: str, values: Iterable[int]) -> FieldIn:
    return FieldIn(label, field, tuple(map(str, values)))


def _shown(time: int) -> str:
    return f"{time // 60:02}:{time % 60:02}"
