from dataclasses import replace

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.model.analysis import Thing
from kg.model.boxes import area, intersection, iou
from kg.model.framing import WHOLE, Framing
from kg.model.photo import PICTURE, StageResult
from kg.model.picture import Picture
from tests.kg.corrections.making import (
    LEFT,
    RIGHT,
    corrections,
    labels,
    unapplied,
)
from tests.scenes import details, make_scene

# The first two trade places in a mirror, and the first and third in a half turn.
CHEF, REJECTED, OTHER = (0.05, 0.05, 0.3, 0.4), (0.65, 0.05, 0.3, 0.4), (0.65, 0.55, 0.3, 0.4)
DRAWN = (0.1, 0.6, 0.2, 0.2)
GROUP = make_scene("group", [Thing("Person", 0.9, box) for box in (CHEF, REJECTED, OTHER)])
REQUESTS = (
    {"action": "add-class", "thing": "t0", "kind": "chef"},
    {"action": "reject-thing", "thing": "t1"},
    {"action": "add-thing", "kind": "dog", "box": DRAWN},
)
STARTS, LENGTHS = st.sampled_from([0, 0.1, 0.4]), st.sampled_from([0.45, 0.6])
CROPS = st.just(WHOLE) | st.tuples(STARTS, STARTS, LENGTHS, LENGTHS)
FRAMINGS = st.builds(Framing, st.integers(1, 8), CROPS)


def visible(framing, box):
    """What is left of a box after an edit, if that is enough to see."""
    moved = framing.from_base(box)
    return left if area(left := intersection(moved, WHOLE)) >= 0.25 * area(moved) else None


def edited(framing, people=(OTHER, REJECTED, CHEF)):
    """The group as the models see it after an edit."""
    width, height = round(640 * framing.crop[2]), round(480 * framing.crop[3])
    size = {"width": height, "height": width} if framing.orientation > 4 else {"width": width, "height": height}
    photo = make_scene(
        "group", [Thing("Person", 0.9, left) for box in people if (left := visible(framing, box))], **size
    )
    return replace(photo, results={**photo.results, PICTURE: StageResult("1", Picture("", **size, framing=framing))})


def from_format_1(made):
    """They knew the picture's size, and not its framing."""
    return [
        msgspec.structs.replace(c, thing=replace(c.thing, framing=None, frame=(640, 480), neighbour_iou=None))
        if hasattr(c, "thing")
        else c
        for c in made
    ]


def boxes(found, label):
    return [tuple(thing["box"]) for thing in found["things"] if label in thing["classes"]]


@settings(max_examples=60)
@given(FRAMINGS, st.booleans())
def test_corrections_follow_the_picture_or_are_unapplied(framing, old):
    made = corrections(GROUP, *REQUESTS)
    made = from_format_1(made) if old else made
    found = details(photo := edited(framing), made)
    for label, expected in (("chef", [CHEF]), ("dog", [DRAWN]), ("person", [OTHER, CHEF])):
        expected = list(filter(None, (visible(framing, box) for box in expected)))
        assert boxes(found, label) == [pytest.approx(box, abs=1e-3) for box in expected]
    assert [why is None for why in unapplied(photo, made)] == [
        bool(visible(framing, b)) for b in (CHEF, REJECTED, DRAWN)
    ]


def test_a_correction_made_on_a_crop_applies_to_the_whole_picture():
    made = corrections(edited(Framing(6, (0.25, 0, 0.3, 0.6))), {"action": "add-class", "thing": "t0", "kind": "chef"})
    assert boxes(details(GROUP, made), "chef") == [CHEF]


def test_a_thing_that_the_models_lose_in_a_turned_picture_is_put_where_it_is():
    found = details(edited(Framing(3), people=[OTHER]), corrections(GROUP, *REQUESTS))
    assert iou(*boxes(found, "chef"), Framing(3).from_base(CHEF)) > 0.99
    assert labels(found) == ["dog", "person", "person"]


@pytest.mark.parametrize(
    ("photo", "applied"),
    [
        (edited(Framing(2, base="another")), [False, False, False]),
        (edited(Framing(2), people=[(0.05, 0.05, 0.3, 0.1), (0.65, 0.3, 0.3, 0.1)]), [False, False, True]),
    ],
    ids=["an edit that was not placed", "boxes that may or may not be theirs"],
)
def test_in_doubt_nothing_is_invented(photo, applied):
    made = corrections(GROUP, *REQUESTS)
    assert [why is None for why in unapplied(photo, made)] == applied
    found = details(photo, made)
    assert (boxes(found, "chef"), boxes(found, "person")) == ([], boxes(details(photo), "person"))


def test_a_loose_box_in_a_turned_picture_is_the_same_person_unless_a_neighbour_stood_there():
    loose = (0.05, 0.05, 0.3, 0.9)
    turned = edited(Framing(3), people=[loose, REJECTED])
    assert unapplied(turned, corrections(GROUP, REQUESTS[0])) == [None]
    carried = make_scene("group", [Thing("Person", 0.9, box) for box in (CHEF, loose)])
    assert boxes(details(turned, corrections(carried, REQUESTS[0])), "chef") == []


def test_half_of_a_relation_is_not_restored():
    made = corrections(GROUP, {"action": "add-relation", "subject": "t0", "predicate": "behind", "object": "t2"})
    assert details(edited(Framing(crop=(0, 0, 0.5, 1)), people=[]), made)["things"] == []


@pytest.mark.parametrize(
    ("size", "boxes"),
    [
        ((480, 640), [(0.2, 0.0, 0.6, 0.4), (0.2, 0.5, 0.6, 0.4)]),
        ((480, 640), [(0.2, 0.6, 0.6, 0.4), (0.2, 0.1, 0.6, 0.4)]),
        ((300, 300), [(0.5, 0.5, 0.1, 0.1), (0.0, 0.0, 0.2, 0.2)]),
    ],
    ids=["turned right", "turned left", "cropped"],
)
def test_format_1_corrections_follow_an_edit_that_is_known_only_by_its_size(size, boxes):
    def scene(left, right, width, height):
        return make_scene("pets", [Thing("Person", 0.9, left), Thing("Dog", 0.9, right)], width=width, height=height)

    made = corrections(
        scene(LEFT, RIGHT, 640, 480),
        {"action": "reject-thing", "thing": "t1"},
        {"action": "add-class", "thing": "t0", "kind": "Child"},
    )
    [person] = details(scene(*boxes, *size), from_format_1(made))["things"]
    assert "child" in person["classes"]


def test_of_two_dogs_in_a_turned_photo_one_stays_rejected():
    before = make_scene("dogs", [Thing("Dog", 0.9, (0.0, 0.0, 0.3, 0.3)), Thing("Dog", 0.8, RIGHT)])
    turned = [Thing("Dog", 0.8, (0.2, 0.5, 0.6, 0.4)), Thing("Dog", 0.9, (0.7, 0.0, 0.3, 0.3))]
    made = corrections(before, {"action": "reject-thing", "thing": "t0"})
    found = details(make_scene("dogs", turned, width=480, height=640), from_format_1(made))
    assert [thing["score"] for thing in found["things"]] == [0.8]
