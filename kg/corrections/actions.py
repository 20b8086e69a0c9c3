"""The list of all corrections, and making one from a request."""

from __future__ import annotations

from collections.abc import Mapping
from typing import get_args

from msgspec.structs import replace

from kg.corrections.attributes import AddAttribute, RejectAttribute
from kg.corrections.classes import AddClass, RejectClass
from kg.corrections.fields import SetCaption, SetDate, SetDescription, SetRating, SetTitle
from kg.corrections.frames import FRAME, is_about_picture
from kg.corrections.keywords import AddKeyword, RemoveKeyword
from kg.corrections.names import AddPerson, RejectName, RemovePerson, SetName
from kg.corrections.place import SetPlace
from kg.corrections.relations import AddRelation, RejectRelation
from kg.corrections.request import CorrectionRequest
from kg.corrections.text import RejectText
from kg.corrections.things import AddThing, RejectThing
from kg.corrections.time_shift import ShiftTime
from kg.errors import InvalidInput
from kg.model.video import clock_reading

AnyCorrection = (
    RejectThing
    | AddThing
    | RejectClass
    | AddClass
    | RejectRelation
    | AddRelation
    | SetDate
    | ShiftTime
    | SetPlace
    | SetCaption
    | SetTitle
    | SetDescription
    | SetRating
    | AddKeyword
    | RemoveKeyword
    | RejectAttribute
    | AddAttribute
    | RejectText
    | SetName
    | RejectName
    | AddPerson
    | RemovePerson
)
"""The stored form: a union that msgspec tells apart by "action"."""

ACTIONS: Mapping[str, type[AnyCorrection]] = {kind.action(): kind for kind in get_args(AnyCorrection)}


def correction_for(request: CorrectionRequest) -> AnyCorrection:
    correction, time = action_of(request.fields).from_request(request), request.scene.record.time
    if time is None or not is_about_picture(request.fields):
        return correction
    return replace(correction, moment=time, sentence=f"At {clock_reading(time)}: {correction.sentence}")


def action_of(fields: Mapping[str, object]) -> type[AnyCorrection]:
    """The class that a request names, if it has no field that the class lacks."""
    action = fields.get("action")
    if not isinstance(action, str) or action not in ACTIONS:
        raise InvalidInput(f"A correction's action is one of {', '.join(ACTIONS)}.")
    kind = ACTIONS[action]
    if unknown := [key for key in fields if key not in ("action", FRAME, *kind.FIELDS)]:
        raise InvalidInput(f"{action} has no field {unknown[0][:40]!r}. Its fields are: {', '.join(kind.FIELDS)}.")
    return kind
