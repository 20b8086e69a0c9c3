"""Checks the values that a user types, and says what is wrong with one."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, TypeVar

from kg.errors import InvalidInput
from kg.model.analysis import Box
from ontology.english import article
from ontology.text import readable
from ontology.vocabulary import AttributeTerm, Term

AnyTerm = TypeVar("AnyTerm", Term, AttributeTerm)

MAX_TEXT = 2000
MAX_NAME = 200
EARLIEST_YEAR = 1800
_DATE = re.compile(r"(\d{4})(?:[-/:.](\d\d?)(?:[-/:.](\d\d?)(?:[T ]+(\d\d?):(\d\d)(?::(\d\d))?)?)?)?", re.ASCII)
_DATE_LENGTHS = {1: 4, 2: 7, 3: 10}


def text_from(value: object, what: str, longest: int = MAX_TEXT) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InvalidInput(f"Give {what}.")
    if len(value) > longest:
        raise InvalidInput(f"{what.capitalize()} can have at most {longest:,} characters.")
    return unicodedata.normalize("NFC", readable(" ".join(value.split())))


def name_from(value: object) -> str:
    """A person's or a pet's. A search must be able to spell it."""
    name = text_from(value, "a name", MAX_NAME)
    if not any(map(str.isalnum, name)) or any(unicodedata.category(letter) == "Cc" for letter in name):
        raise InvalidInput("A name needs a letter or a digit, and can hold no control character.")
    return name


def number_from(value: Any, what: str, lowest: float, highest: float) -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not lowest <= number <= highest:
        raise InvalidInput(f"The {what} must be a number from {lowest:,} to {highest:,}, with a point for decimals.")
    return number


def position_from(latitude: object, longitude: object) -> tuple[float, float]:
    return number_from(latitude, "latitude", -90, 90), number_from(longitude, "longitude", -180, 180)


def box_from(sides: object) -> Box:
    if isinstance(sides, list | tuple) and len(sides) == 4:
        x, y, width, height = (number_from(side, "side of a box", 0, 1) for side in sides)
        if width and height and max(x + width, y + height) <= 1.001:
            return x, y, width, height
    raise InvalidInput("A box is x, y, width and height, as fractions of the photo, and lies within it.")


def term_from(value: object, terms: Mapping[str, AnyTerm], what: str) -> AnyTerm:
    """A class, relation or attribute, by its name, its label or any other of its words."""
    word = text_from(value, f"{article(what)} {what}", 200)
    if found := terms.get(word.removeprefix("tr:")):
        return found
    wanted = word.casefold()
    matches = [term for term in terms.values() if wanted in map(str.casefold, term.words)]
    matches = matches or [term for term in terms.values() if isinstance(term, Term) and wanted in term.narrower]
    if not matches:
        raise InvalidInput(f"The ontology has no {what} called “{word}”.")
    return min(matches, key=lambda term: term.label.casefold() != wanted)


def date_from(value: object) -> str:
    """A date in the form of `Metadata.taken`, as precise as it was given."""
    if isinstance(value, datetime):
        value = value.replace(microsecond=0, tzinfo=None)
    text = text_from(str(value) if isinstance(value, int | date) else value, "a date", 40)
    if not (found := _DATE.fullmatch(text)):
        raise InvalidInput(
            f"Write “{text}” with its whole year first and with no zone: 2021, 2021-07, 2021-07-04 or 2021-07-04 10:15."
        )
    parts = [int(part) for part in found.groups() if part]
    year, month, day, hour, minute, second = parts + [0, 1, 1, 0, 0, 0][len(parts) :]
    latest = date.today().year + 1  # On New Year's Eve it is next year already in some time zone.
    if not EARLIEST_YEAR <= year <= latest:
        raise InvalidInput(f"No photo was taken in the year {year}. Give one from {EARLIEST_YEAR} to {latest}.")
    try:
        return datetime(year, month, day, hour, minute, second).isoformat()[: _DATE_LENGTHS.get(len(parts))]
    except ValueError as error:
        raise InvalidInput(f"“{text}” is not a date: {error}.") from None
