"""Holidays by name, and the days that each covers in a year. They are listed in holidays.toml."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from holidays import HolidayBase

_CATEGORIES = {"US": ("public", "unofficial"), "CA": ("government",), "IL": ("public", "school")}
"""The parts of a country's calendar that hold the names in the list, where "public" does not."""


@dataclass(frozen=True)
class Holiday:
    """One entry of holidays.toml."""

    label: str
    on: tuple[int, int] | None = None
    country: str = ""
    name: str = ""
    shift: int = 0
    days: int = 1
    phrases: tuple[str, ...] = ()

    def days_in(self, year: int) -> list[date]:
        """Empty for a year that its calendar does not reach."""
        found = [date(year, *self.on)] if self.on else _calendar(self.country, year).get_named(self.name, "startswith")
        return [min(found) + timedelta(self.shift + day) for day in range(self.days)] if found else []


_LISTED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
HOLIDAYS = {
    phrase.lower(): holiday
    for holiday in (msgspec.convert({"label": label, **entry}, Holiday) for label, entry in _LISTED.items())
    for phrase in (holiday.label, *holiday.phrases)
}
HOLIDAY_PATTERN = "|".join(
    phrase.replace("'", "['’]?").replace("-", r"[\s-]").replace("st p", r"st\.? p")
    for phrase in sorted(HOLIDAYS, key=len, reverse=True)
)


def holiday_named(words: str) -> Holiday:
    """`words` are a match of `HOLIDAY_PATTERN`."""
    return next(holiday for phrase, holiday in HOLIDAYS.items() if _letters(phrase) == _letters(words))


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())


@lru_cache(maxsize=512)
def _calendar(country: str, year: int) -> HolidayBase:
    from holidays import country_holidays

    categories = _CATEGORIES.get(country, ("public",))
    return country_holidays(country, years=year, observed=False, language="en_US", categories=categories)
