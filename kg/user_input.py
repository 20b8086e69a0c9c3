"""Checks the values that a user types, and says what is wrong with one."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from kg.errors import InvalidInput, NotFound
from kg.model.analysis import Box
from kg.model.photo import PhotoRecord
from ontology.english import article
from ontology.text import fold, readable
from ontology.vocabulary import AttributeTerm, Term

AnyTerm = TypeVar("AnyTerm", Term, AttributeTerm)

MAX_TEXT = 2000
MAX_PARAGRAPHS = 10_000
MAX_NAME = 200


def text_from(value: object, what: str, longest: int = MAX_TEXT) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InvalidInput(f"Give {what}.")
    if len(value) > longest:
        raise InvalidInput(f"{what.capitalize()} can have at most {longest:,} characters.")
    return unicodedata.normalize("NFC", readable(" ".join(value.split())))


def paragraphs_from(value: object, what: str) -> str:
    """As `text_from`, with its line breaks kept."""
    text_from(value, what, MAX_PARAGRAPHS)
    lines = (" ".join(line.split()) for line in str(value).strip().splitlines())
    return unicodedata.normalize("NFC", readable("\n".join(lines)))


def name_from(value: object) -> str:
    """A person's or a pet's. A search must be able to spell it."""
    name = text_from(value, "a name", MAX_NAME)
    if not any(map(str.isalnum, name)) or any(unicodedata.category(letter) == "Cc" for letter in name):
        raise InvalidInput("A name needs a letter or a digit, and can hold no control character.")
    return name


def nobody_called(name: str, known: Iterable[str]) -> NotFound:
    alike = [other for other in known if fold(name) in fold(other)][:3]
    advice = f" Did you mean {' or '.join(alike)}?" if alike else ""
    return NotFound(f"Nobody in the library is called “{name}”.{advice}")


def number_from(value: Any, what: str, lowest: float, highest: float) -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not lowest <= number <= highest:
        raise InvalidInput(f"The {what} must be a number from {lowest:,} to {highest:,}, with a point for decimals.")
    return number


def whole_number_from(value: object, what: str, lowest: int, highest: int) -> int:
    if (
        not (found := re.fullmatch(r"(-?[0-9]{1,9})(?:\.0)?", str(value).strip()))
        or not lowest <= int(found[1]) <= highest
    ):
        raise InvalidInput(f"The {what} must be a whole number from {lowest:,} to {highest:,}.")
    return int(found[1])


def position_from(latitude: object, longitude: object) -> tuple[float, float]:
    return number_from(latitude, "latitude", -90, 90), number_from(longitude, "longitude", -180, 180)


def box_from(sides: object) -> Box:
    if isinstance(sides, str):
        sides = sides.strip("[]() ").split(",")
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


def frame_from(value: object, record: PhotoRecord) -> PhotoRecord:
    """One of a photo's frames, by its number."""
    frames = {str(number): frame for number, frame in enumerate(record.frames)}
    if (frame := frames.get(str(value))) is None:
        raise InvalidInput(f"This {record.kind} has no frame “{str(value)[:20]}”. Its last is {len(frames) - 1}.")
    return frame
