"""Finds the thing that a correction names, after new weights or after the picture was turned, mirrored or cropped."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

from kg.model.analysis import Box
from kg.model.boxes import area, intersection, iou
from kg.model.correction import ThingReference
from kg.model.framing import WHOLE, Framing
from kg.reasoning.corrected_scene import CorrectedScene, SceneThing, Unapplied
from ontology.forward_chaining import Reason

SAME_BOX_IOU = 0.5
TURNED_BOX_IOU = 0.35
LEAST_VISIBLE = 0.25
"""A thing with less than this share of its box left in the picture was cropped away."""

_CROPPED_AWAY = "What it names has been cropped out of the picture."
_UNPLACED = "The picture has been edited, and what it names cannot be told in it."


class _Location(NamedTuple):
    """Where a reference's box lies in the current picture."""

    picture: Literal["same", "moved", "unknown"]
    boxes: tuple[Box, ...]
    """One box, clipped to the picture. Where the edit is unknown, any number of guesses."""
    seen_then: Box | None = None
    """Of a moved picture, the part that the earlier one showed."""


def reference_to(scene: CorrectedScene, thing: SceneThing) -> ThingReference:
    alone = sum(seen.kind == thing.first_kind for seen in scene.record.analysis.things) == 1
    others = [other for other in scene.all_things if other is not thing and _could_be(scene, other, thing.first_kind)]
    nearest = round(max((iou(thing.box, other.box) for other in others), default=0.0), 3)
    return ThingReference(thing.first_kind, thing.box, thing.created_by, alone, scene.record.framing, None, nearest)


def find(scene: CorrectedScene, reference: ThingReference) -> list[SceneThing]:
    """The things that a reference means, or none where the models no longer see it. Raises Unapplied if in doubt.

    Rejected things count, or rejecting one twice would take its neighbour.
    """
    if reference.added_by:
        if not (added := [thing for thing in scene.all_things if reference.added_by in thing.added_by]):
            raise Unapplied(scene.unapplied.get(reference.added_by, "You undid adding the thing that it names."))
        return added
    alike = [thing for thing in scene.all_things if _could_be(scene, thing, reference.kind)]
    seen = [thing for thing in alike if not thing.created_by]
    unboxed = [thing for thing in seen if thing.box is None and thing.first_kind == reference.kind]
    if reference.box is None:
        return unboxed or seen

    location = _locate(scene, reference)
    overlaps = {thing: _overlap(thing, location) for thing in alike}
    if alike and max(overlaps.values()) >= _least_iou(scene, reference, location):
        return [max(alike, key=overlaps.__getitem__)]
    if reference.alone and len(seen) == 1 and (location.picture != "moved" or overlaps[seen[0]]):
        return seen
    if unboxed:
        return unboxed
    if location.picture == "unknown" or (location.picture == "moved" and _any_mostly_over(alike, location.boxes[0])):
        raise Unapplied(_UNPLACED)
    return []


def find_or_restore(scene: CorrectedScene, reference: ThingReference, thing_id: str, reason: Reason) -> SceneThing:
    """The one thing that the user vouched for. If the models have lost it, a new one that is not yet in the scene."""
    if found := find(scene, reference):
        if not (kept := [thing for thing in found if not thing.rejected]):
            raise Unapplied("You rejected the thing that it names.")
        return max(kept, key=lambda thing: thing.score)
    if reference.box:
        return scene.new_thing(thing_id, reference.kind, _locate(scene, reference).boxes[0], reason)
    # With no box to go by, it is still there only if all of the picture is.
    whole = scene.record.framing.moved(WHOLE, reference.framing or Framing())
    if whole is None or area(intersection(whole, WHOLE)) < 0.95 * area(whole):
        raise Unapplied(_UNPLACED)
    return scene.new_thing(thing_id, reference.kind, None, reason)


def box_now(scene: CorrectedScene, box: Box, framing: Framing) -> Box:
    """Where a box of an earlier picture lies in the current one, clipped to it."""
    if framing == scene.record.framing:
        return box
    if (moved := scene.record.framing.moved(box, framing)) is None:
        raise Unapplied(_UNPLACED)
    if not (visible := intersection(moved, WHOLE)) or area(visible) < LEAST_VISIBLE * area(moved):
        raise Unapplied(_CROPPED_AWAY)
    x, y, width, height = (round(side, 4) for side in visible)
    return x, y, width, height


def _could_be(scene: CorrectedScene, thing: SceneThing, kind: str) -> bool:
    return not (thing.created_by and thing.rejected) and (thing.first_kind == kind or scene.is_a(thing, kind))


def _locate(scene: CorrectedScene, reference: ThingReference) -> _Location:
    assert reference.box
    now, then = scene.record.framing, reference.framing or _framing_by_size(scene, reference.frame)
    if then == now:
        return _Location("same", (reference.box,))
    if then and (seen_then := now.moved(WHOLE, then)):
        return _Location("moved", (box_now(scene, reference.box, then),), seen_then)
    if then or now != Framing():
        return _Location("unknown", ())
    # Only the size is known to have changed. Swapped sides mean a quarter turn, one way or the other.
    orientations = (6, 8) if reference.frame == (scene.metadata.height, scene.metadata.width) else (1,)
    return _Location("unknown", tuple(Framing(turn).from_base(reference.box) for turn in orientations))


def _framing_by_size(scene: CorrectedScene, frame: tuple[int, int] | None) -> Framing | None:
    """A picture that is known only by its size is taken for the base picture if the two agree."""
    framing, size = scene.record.framing, (scene.metadata.width, scene.metadata.height)
    if frame is None or framing == Framing():
        return Framing() if frame in (None, size) else None
    _, _, across, down = framing.to_base((0, 0, 1 / size[0], 1 / size[1]))  # One pixel, as fractions of the base.
    return Framing() if math.isclose(down / across, frame[0] / frame[1], rel_tol=0.03) else None


def _least_iou(scene: CorrectedScene, reference: ThingReference, location: _Location) -> float:
    """The detector boxes a turned thing loosely. So less will do, if no neighbour could be taken for it."""
    if location.picture != "moved" or reference.neighbour_iou is None or not reference.framing:
        return SAME_BOX_IOU
    least = TURNED_BOX_IOU if reference.framing.crop == scene.record.framing.crop else SAME_BOX_IOU
    return max(least, reference.neighbour_iou + (1 - reference.neighbour_iou) / 4)


def _overlap(thing: SceneThing, location: _Location) -> float:
    box = intersection(thing.box, location.seen_then) if location.seen_then else thing.box
    return max((iou(box, candidate) for candidate in location.boxes), default=0.0)


def _any_mostly_over(things: list[SceneThing], box: Box) -> bool:
    """Whether one of them may be the thing in `box`, framed otherwise by the detector."""
    return any(area(intersection(t.box, box)) >= 0.5 * min(area(t.box), area(box)) for t in things if t.box)
