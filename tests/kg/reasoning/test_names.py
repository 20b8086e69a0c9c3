"""Which thing a name goes to."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from kg.model.analysis import Thing
from kg.model.framing import Framing
from kg.model.metadata import FaceRegion
from kg.reasoning.face_boxes import Body, place_faces
from tests.kg.corrections.making import corrections
from tests.kg.search.family import HORSE, PAIR, body, face, named_scene
from tests.scenes import details


def names(scene, *requests):
    found = details(scene, corrections(scene, *requests))
    return found["people"], {thing["id"]: thing["name"] for thing in found["things"] if thing["name"]}


def placed(things, *faces, people=()):
    return names(named_scene("photo", things, faces=faces, people=people))[1]


def test_a_face_goes_to_its_own_body_and_not_to_a_larger_box_around_it():
    mother, child = Thing("Person", 0.99, (0.2, 0.05, 0.5, 0.9)), Thing("Person", 0.8, (0.3, 0.45, 0.25, 0.4))
    held = FaceRegion("Child", (0.37, 0.47, 0.1, 0.12))
    assert placed([mother, child], held) == {"t1": "Child"}
    assert placed([mother, child], held, FaceRegion("Mother", (0.4, 0.08, 0.12, 0.16))) == {
        "t0": "Mother",
        "t1": "Child",
    }
    assert placed([mother], held) == {"f0": "Child"}


def test_a_rider_that_was_not_seen_is_not_the_horse():
    horse, rider = Thing("Horse", 0.99, (0.1, 0.1, 0.8, 0.8)), FaceRegion("Ann", (0.45, 0.12, 0.05, 0.07))
    found = details(named_scene("photo", [horse], faces=[rider]))["things"]
    assert [(t["kind"], t["name"], t["box"], t["origin"]) for t in found[1:]] == [
        ("Person", "Ann", list(rider.box), "file")
    ]


def test_a_pet_is_an_animal_whichever_type_its_region_has():
    owner, dog = Thing("Person", 0.9, (0.1, 0.0, 0.6, 1.0)), Thing("Dog", 0.9, (0.2, 0.5, 0.4, 0.4))
    for pet in (True, False):
        assert placed([owner, dog], FaceRegion("Rex", (0.22, 0.52, 0.15, 0.15), pet)) == {"t1": "Rex"}
    assert placed([owner], FaceRegion("Rex", (0.3, 0.02, 0.15, 0.15), True)) == {"f0": "Rex"}


def test_an_unnamed_face_keeps_its_body_and_adds_nobody():
    behind = FaceRegion("Ann", (0.24, 0.16, 0.05, 0.1))
    assert placed([PAIR[0]], behind, face("", 0.2), face("", 0.9)) == {"f0": "Ann"}


def test_regions_that_were_drawn_on_the_upright_picture_are_told_by_the_bodies():
    def misread(region):
        return replace(region, box=Framing(6).from_base(region.box), other_boxes=(region.box,))

    assert placed(PAIR, misread(face("Ann", 0.2)), misread(face("Bo", 0.7))) == {"t0": "Ann", "t1": "Bo"}


def test_a_name_with_no_region_needs_one_name_and_one_person():
    assert placed([PAIR[0], HORSE], people=["Ann"]) == {"t0": "Ann"}
    assert (
        placed(PAIR, people=["Ann"]) == placed([PAIR[0]], people=["Ann", "Bo"]) == placed([HORSE], people=["Ann"]) == {}
    )
    assert placed(PAIR, face("Bo", 0.2), people=["Ann"]) == {"t0": "Bo"}
    assert placed([PAIR[0]], face("", 0.2), face("", 0.8), people=["Ann"]) == {}


def test_a_reader_can_tell_who_gave_each_name():
    scene = named_scene("photo", PAIR, faces=[face("Ann", 0.2)])
    found = details(scene, corrections(scene, {"action": "set-name", "thing": "t1", "name": "Bo"}))
    assert [thing["naming"]["origin"] for thing in found["things"]] == ["file", "user"]
    assert [(f["value"], f["origin"]) for f in found["facts"] if f["field"] == "people"] == [
        ("Ann", "file"),
        ("Bo", "user"),
    ]
    assert details(named_scene("one", PAIR[:1], people=["Ann"]))["things"][0]["naming"]["origin"] == "inferred"


def test_corrections_move_replace_and_remove_names():
    scene = named_scene("photo", PAIR, faces=[face("Ann", 0.2)], people=["Bo"])

    def after(action, name, **fields):
        return names(scene, {"action": action, "name": name, **fields})

    assert after("set-name", "bo", thing="t1") == (["Ann", "Bo"], {"t0": "Ann", "t1": "Bo"})
    assert after("set-name", "Ann", thing="t1") == (["Ann", "Bo"], {"t1": "Ann"})
    assert after("set-name", "Cy", thing="t0") == (["Bo", "Cy"], {"t0": "Cy"})
    assert after("reject-name", "Ann", thing="t0") == after("remove-person", "ANN") == (["Bo"], {})
    assert after("add-person", "Cy") == (["Ann", "Bo", "Cy"], {"t0": "Ann"})


def test_a_name_does_not_slip_onto_the_person_who_is_left():
    scene = named_scene("photo", PAIR, faces=[face("Ann", 0.2)])
    assert names(scene, {"action": "reject-thing", "thing": "t0"}) == (["Ann"], {})
    alone = named_scene("one", PAIR[:1], people=["Ann"])
    assert names(alone, {"action": "reject-name", "thing": "t0", "name": "Ann"}) == (["Ann"], {})


def test_a_name_follows_its_box_to_new_weights():
    made = corrections(named_scene("photo", PAIR), {"action": "set-name", "thing": "t0", "name": "Ann"})
    again = details(named_scene("photo", [body("Person", 0.71), body("Person", 0.21)]), made)
    assert [thing["name"] for thing in again["things"]] == [None, "Ann"]


@settings(max_examples=60)
@given(st.permutations(range(8)), st.integers(1, 8))
def test_in_a_row_of_overlapping_people_each_gets_their_own_face(order, count):
    bodies = [Body(body("Person", 0.1 + 0.1 * at, 0.18).box, False, 0.9) for at in order]
    faces = place_faces([face("x", 0.1 + 0.1 * at) for at in range(count)], bodies, 1.5)
    assert [order[one.body] for one in faces] == list(range(count))
