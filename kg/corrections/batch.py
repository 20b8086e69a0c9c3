"""A batch: one request for many photos. Each gets corrections of its own, whose ids start with the batch's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from kg.corrections.actions import AnyCorrection, action_of, correction_for
from kg.corrections.request import CorrectionRequest, new_id
from kg.errors import Conflict, InvalidInput, NotFound
from kg.model.correction import id_in_batch
from kg.user_input import term_from
from ontology.ntriples import TYPE, named

_THING_FIELDS = ("thing", "subject", "object")


@dataclass
class Batch:
    """The corrections that a request comes to, before any is saved."""

    id: str = field(default_factory=new_id)
    corrections: list[AnyCorrection] = field(default_factory=list)
    unchanged: dict[str, str] = field(default_factory=dict)
    """By id: why the request has nothing to change in a photo."""
    classes: dict[str, str] = field(default_factory=dict)
    """By field of the request: the class that its word stands for, once it has been looked up."""


def batch_for(requests: Iterable[CorrectionRequest]) -> Batch:
    """`requests` has one for each photo or frame. If any is refused, or none has anything to change, this raises."""
    batch = Batch()
    for request in requests:
        record = request.scene.record
        try:
            _add(batch, request)
        except (InvalidInput, NotFound, Conflict) as error:
            if not (batch.corrections or batch.unchanged) or not record.shown_file:
                raise
            raise type(error)(f"{record.shown_file.path}: {error} No photo was changed.") from None
    for correction in batch.corrections:  # Another of a video's frames may have had nothing to change.
        batch.unchanged.pop(correction.photo, None)
    if not batch.corrections:
        reason = next(iter(batch.unchanged.values()), "No photo was named, or none matches.")
        raise NotFound(f"None of the photos was changed. {reason}" if len(batch.unchanged) > 1 else reason)
    if len(batch.corrections) == 1:
        only = batch.corrections[0]
        batch.corrections = [only.copied(only.photo, {only.id: batch.id})]
    return batch


def repeated(correction: AnyCorrection, photo_ids: Sequence[str]) -> Batch:
    """A batch that says the same of each photo."""
    batch = Batch()
    for number, photo_id in enumerate(photo_ids, 1):
        batch.corrections.append(correction.copied(photo_id, {correction.id: id_in_batch(batch.id, number)}))
    return batch


def _add(batch: Batch, request: CorrectionRequest) -> None:
    action, made = action_of(request.fields), list[AnyCorrection]()
    keys = [key for key in _THING_FIELDS if request.fields.get(key) is not None]
    classes = {key: name for key in keys if (name := _class_named(batch, request, key))}
    reason = ""
    try:
        for things in _choices(request, classes, only_one=action.VOUCHES_FOR_ONE):
            correction_id = id_in_batch(batch.id, len(batch.corrections) + len(made) + 1)
            try:
                made.append(correction_for(replace(request, fields={**request.fields, **things}, id=correction_id)))
            except NotFound as nothing_to_change:
                if len(classes) < len(keys):  # An id means this very thing, so the request is mistaken.
                    raise InvalidInput(str(nothing_to_change)) from None
                reason = str(nothing_to_change)
    except NotFound as no_such_things:
        reason = str(no_such_things)
    batch.corrections += made
    if not made:
        batch.unchanged[request.scene.record.id] = reason


def _class_named(batch: Batch, request: CorrectionRequest, key: str) -> str | None:
    """None where the field holds the id of a thing."""
    given = request.fields[key]
    if any(thing.id == given for thing in request.scene.all_things):
        return None
    try:
        if key not in batch.classes:
            batch.classes[key] = term_from(given, request.scene.knowledge.vocabulary.classes, "class").name
        return batch.classes[key]
    except InvalidInput:
        raise InvalidInput(f"“{str(given)[:40]}” is neither a class nor the id of a thing in the photo.") from None


def _choices(request: CorrectionRequest, classes: dict[str, str], *, only_one: bool) -> Iterator[dict[str, str]]:
    """Each way to put a thing of the photo in place of each class."""
    label, members = request.scene.knowledge.label, []
    for kind in classes.values():
        members.append([thing.id for thing in request.scene.things if request.holds((thing.term, TYPE, named(kind)))])
        if not members[-1]:
            raise NotFound(f"The photo shows no {label(kind)}.")
        if only_one and len(members[-1]) > 1:
            raise NotFound(f"The photo shows more than one {label(kind)}.")
    if not (ways := [things for things in product(*members) if len(set(things)) == len(things)]):
        raise NotFound("The photo does not show two such things.")
    return (dict(zip(classes, things, strict=True)) for things in ways)
