"""The set of photos that a request acts on."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from werkzeug.exceptions import BadRequest

from kg.errors import Conflict, NotFound
from webapp.services import services

SELECTION_FIELDS = ("photos", "search", "except", "sort", "count")


def selected_photos(fields: Mapping[str, Any]) -> list[str]:
    """The ids that a body names, each once: `photos` in their order, or every match of `search` by `sort`.

    Those in `except` are left out. `count` is how many photos the user was told of, and any other number is refused.
    """
    if ("photos" in fields) == ("search" in fields):
        raise BadRequest("The body needs either “photos”, a list of ids, or “search”, a sentence or a query tree.")
    left_out = set(_ids(fields, "except"))
    named = _matches(fields) if "search" in fields else _known(_ids(fields, "photos"))
    photo_ids = [photo_id for photo_id in named if photo_id not in left_out]
    expected = fields.get("count", len(photo_ids))
    if type(expected) is not int:
        raise BadRequest("“count” must be a whole number.")
    if expected != len(photo_ids):
        raise Conflict(f"The selection now has {len(photo_ids):,} photos, not {expected:,}. Search again to see them.")
    return photo_ids


def _matches(fields: Mapping[str, Any]) -> list[str]:
    if not isinstance(fields["search"], str | dict):
        raise BadRequest("“search” must be a sentence or a query tree.")
    return services().searcher.matches(fields["search"], fields.get("sort"))


def _ids(fields: Mapping[str, Any], name: str) -> list[str]:
    given = fields.get(name, [])
    if not isinstance(given, list) or not all(isinstance(photo_id, str) for photo_id in given):
        raise BadRequest(f"“{name}” must be a list of photos' ids.")
    return list(dict.fromkeys(given))


def _known(photo_ids: list[str]) -> list[str]:
    with services().reader.view() as view:
        for photo_id in photo_ids:
            if photo_id not in view.records:
                raise NotFound(f"There is no photo with the id {photo_id[:40]!r}.")
    return photo_ids
