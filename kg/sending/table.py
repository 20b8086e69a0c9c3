"""Photos as a table for a spreadsheet, with a row for each."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from kg.model.fields import DETAIL_FIELDS
from kg.reader import Reader
from kg.spreadsheets import spreadsheet_csv
from kg.views.photo_details import PhotoDetails, ThingDetails, details_across
from ontology.text import readable

_LONGEST_CELL = 32_000
"""Excel holds 32,767 characters, and spills the rest into the next row."""
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
# Where the list separator is a semicolon, Excel splits there, and takes no notice of quotes that open mid-cell.
_SPLIT_FORMULA = re.compile(r"(?<=[;\t\r\n])[ \"]*+(?=[=+\-@＝＋－＠])")


def _key(name: str) -> Callable[[Any], object]:
    return lambda photo: photo[name]


def _thing(thing: ThingDetails) -> str:
    about = ", ".join(filter(None, [thing["name"], *(attribute["label"] for attribute in thing["attributes"])]))
    return f"{thing['label']} ({about})" if about else thing["label"]


_COLUMNS: dict[str, Callable[[PhotoDetails], object]] = {
    "id": _key("id"),
    "file": lambda photo: Path(photo["path"] or "").name,
    "path": _key("path"),
    **{field.name: _key(field.name) for field in DETAIL_FIELDS},
    **{
        name: _key(name)
        for name in ("places", "country", "latitude", "longitude", "width", "height", "kind", "duration")
    },
    "things": lambda photo: list(map(_thing, photo["things"])),
    "relations": lambda photo: [f"{one['subject']} {one['predicate']} {one['object']}" for one in photo["relations"]],
    "missing": _key("missing"),
}


def table_of(reader: Reader, photo_ids: Iterable[str]) -> Iterator[bytes]:
    """CSV, with every value as the user has corrected it."""
    rows = ([_cell(value(photo)) for value in _COLUMNS.values()] for photo in _details(reader, photo_ids))
    return spreadsheet_csv(chain([list(_COLUMNS)], rows))


def _details(reader: Reader, photo_ids: Iterable[str]) -> Iterator[PhotoDetails]:
    for photo_id in photo_ids:
        with reader.view() as view:
            photo = view.records.get(photo_id)
            details = photo and details_across(reader.derive_frames(view, photo), [])
        if details:
            yield details


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = "; ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    return _SPLIT_FORMULA.sub(r"\g<0>'", _CONTROLS.sub(" ", readable(text)))[:_LONGEST_CELL]
