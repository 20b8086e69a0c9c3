"""The correction for a camera whose clock was wrong."""

from __future__ import annotations

import re
from calendar import monthrange
from dataclasses import replace
from datetime import datetime, timedelta
from typing import ClassVar, Self

from kg.corrections.request import CorrectionRequest
from kg.corrections.typed_dates import check_year
from kg.errors import InvalidInput, NotFound
from kg.model.correction import Correction
from kg.model.dates import is_exact, iso_text, span_of
from kg.reasoning.corrected_scene import CorrectedScene, Unapplied
from kg.user_input import text_from
from ontology.forward_chaining import Reason

_DAY = 86_400
_MOST_YEARS = 250
_MONTHS_IN = {"year": 12, "month": 1}
_SECONDS_IN = {"week": 7 * _DAY, "day": _DAY, "hour": 3600, "minute": 60, "second": 1}
_ABBREVIATIONS = {"y": "year", "yr": "year", "mo": "month", "w": "week", "d": "day", "h": "hour", "hr": "hour"}
_ABBREVIATIONS |= {"m": "minute", "min": "minute", "s": "second", "sec": "second"}
_AMOUNT = r"(\d{1,12}(?:\.\d+)?) ?([a-z]{2,}?|[a-z](?!s))s?(?![a-z])"
_AMOUNTS = re.compile(rf"(?:{_AMOUNT},? ?(?:and )?)+", re.ASCII)
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?$", re.ASCII)


class ShiftTime(Correction, frozen=True, tag="shift-time"):
    """The photo was taken so much later, or earlier, than its date says."""

    OF_DATE_OR_PLACE: ClassVar = True
    FIELDS: ClassVar = ("by",)

    months: int
    seconds: int
    in_file: str | None
    """The date that the file gave at the time. One that it gives later may hold the shift already."""

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        months, seconds = offset_from(request.fields.get("by"))
        try:
            check_year(span_of(_shifted(request.scene.metadata.taken, months, seconds)).parts[0])
        except Unapplied as why:
            raise NotFound(str(why)) from None
        sentence = f"Shifted the time {'forward' if months + seconds > 0 else 'back'} by {_worded(months, seconds)}."
        return cls(*request.header(sentence), months, seconds, request.scene.record.metadata.taken)

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        if "taken" not in scene.corrected and scene.metadata.taken != self.in_file:
            raise Unapplied("The file's own date has changed since.")
        scene.metadata = replace(scene.metadata, taken=_shifted(scene.metadata.taken, self.months, self.seconds))
        scene.corrected["taken"] = reason


def offset_from(value: object) -> tuple[int, int]:
    """Months and seconds, of one sign, from "+2h", "-1:30", "1 year 3 days" or a `timedelta`."""
    if isinstance(value, timedelta):
        value = f"{value.total_seconds():.0f}s"
    typed = text_from(str(value) if isinstance(value, int | float) else value, "an offset, such as +2h or -1:30", 80)
    text = _CLOCK.sub(lambda clock: f"{clock[1]}h {clock[2]}m {clock[3] or 0}s", typed.lower())
    sign, text = -1 if text[0] in "-−–" else 1, re.sub("^[-−–+] ?", "", text)
    amounts = [(float(number), _ABBREVIATIONS.get(unit, unit)) for number, unit in re.findall(_AMOUNT, text)]
    months = sum(number * _MONTHS_IN.get(unit, 0) for number, unit in amounts)
    seconds = round(sum(number * _SECONDS_IN.get(unit, 0) for number, unit in amounts))
    if not _AMOUNTS.fullmatch(text) or months % 1 or any(unit not in _MONTHS_IN | _SECONDS_IN for _, unit in amounts):
        raise InvalidInput(f"“{typed}” is not an offset. Write it as +2h, -1:30, +1d 12h or -1 year.")
    if not 0 < months / 12 + seconds / (365 * _DAY) <= _MOST_YEARS:
        raise InvalidInput(f"An offset is from a second to {_MOST_YEARS} years.")
    return sign * int(months), sign * seconds


def _shifted(taken: str | None, months: int, seconds: int) -> str:
    """As precise as it was. A date cannot move by less than its own last unit."""
    if not taken:
        raise Unapplied("The photo has no date.")
    known = span_of(taken).parts
    needed = 4 if seconds % _DAY else 3 if seconds else 2 if months % 12 else 1
    if not is_exact(taken) or len(known) < needed:
        raise Unapplied("The photo's date is not precise enough to be shifted by that.")
    year, month, day, hour, minute, second = known + (0, 1, 1, 0, 0, 0)[len(known) :]
    year, month = divmod(year * 12 + month - 1 + months, 12)
    try:
        moment = datetime(year, month + 1, min(day, monthrange(year, month + 1)[1]), hour, minute, second)
        return iso_text((moment + timedelta(seconds=seconds)).timetuple()[: len(known)])
    except (ValueError, OverflowError):
        raise Unapplied("The offset leads out of the calendar.") from None


def _worded(months: int, seconds: int) -> str:
    words = []
    for left, units in ((abs(months), _MONTHS_IN), (abs(seconds), _SECONDS_IN)):
        for unit, size in units.items():
            if unit != "week" and left >= size:
                count, left = divmod(left, size)
                words.append(f"{count:,} {unit}{'s' * (count > 1)}")
    return " ".join(words)
