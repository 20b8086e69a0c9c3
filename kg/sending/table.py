"""Photos as a table for a spreadsheet, with a row for each."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from pyoxigraph import NamedNode

from kg.model.fields import DETAIL_FIELDS
from kg.model.photo_graph import photo_iri
from kg.reader import Reader
from kg.spreadsheets import spreadsheet_csv
from kg.views.photo_details import ThingDetails, details_across
from ontology.namespaces import RDFS, TR
from ontology.text import readable

_LONGEST_CELL = 32_000
"""Excel holds 32,767 characters, and spills the rest into the next row."""
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
# Where the list separator is a semicolon, Excel splits there, and takes no notice of quotes that open mid-cell.
_SPLIT_FORMULA = re.compile(r"(?<=[;\t\r\n])[ \"]*+(?=[=+\-@＝＋－＠])")


_COLUMNS = (
    *("id", "file", "path", "kind"),
    *(field.name for field in DETAIL_FIELDS),
    *("places", "country", "latitude", "longitude", "width", "height", "duration"),
    *("things", "relations", "text", "albums", "marks", "missing"),
)


def table_of(reader: Reader, photo_ids: Iterable[str]) -> Iterator[bytes]:
    """CSV, with every value as the user has corrected it."""
    rows = filter(None, (_row(reader, photo_id) for photo_id in photo_ids))
    return spreadsheet_csv(chain([_COLUMNS], ([_cell(row[name]) for name in _COLUMNS] for row in rows)))


def _row(reader: Reader, photo_id: str) -> dict[str, object] | None:
    """None for a photo that has been pruned meanwhile."""
    with reader.view() as view:
        if not (stored := view.records.get(photo_id)):
            return None
        photo, node = details_across(reader.derive_frames(view, stored), []), NamedNode(photo_iri(photo_id))

        def said(subject: Any, predicate: NamedNode) -> list[Any]:
            return [quad.object for quad in view.store.quads_for_pattern(subject, predicate, None, TR.collections)]

        return {
            **photo,
            "file": Path(photo["path"] or "").name,
            "things": list(map(_thing, photo["things"])),
            "relations": [f"{one['subject']} {one['predicate']} {one['object']}" for one in photo["relations"]],
            "albums": sorted(label.value for album in said(node, TR.inAlbum) for label in said(album, RDFS.label)),
            "marks": sorted(mark.value for mark in said(node, TR.marked)),
        }


def _thing(thing: ThingDetails) -> str:
    about = ", ".join(filter(None, [thing["name"], *(attribute["label"] for attribute in thing["attributes"])]))
    return f"{thing['label']} ({about})" if about else thing["label"]


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = "; ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    return _SPLIT_FORMULA.sub(r"\g<0>'", _CONTROLS.sub(" ", readable(text)))[:_LONGEST_CELL]
