from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from kg.editing.correction_requests import correction_for
from kg.editor import Editor
from kg.errors import InvalidInput, NotFound
from kg.model.analysis import Thing, WeakDetection
from kg.reader import Reader
from kg.user_input import date_from
from kg.views.photo_details import details_of
from kg.writer import Writer
from tests.scenes import (
    ADDO,
    SEOUL,
    details,
    graph_of,
    make_scene,
    photos_matching,
    photos_where,
    reasoner_for,
    write_library,
)

LEFT, RIGHT = (0.0, 0.2, 0.4, 0.6), (0.5, 0.2, 0.4, 0.6)
NEARLY_LEFT, NEARLY_RIGHT = (0.02, 0.21, 0.4, 0.6), (0.52, 0.19, 0.39, 0.6)
RIDE = make_scene(
    "ride",
    [Thing("Person", 0.9, LEFT, (("Boy", 0.6),)), Thing("Horse", 0.8, RIGHT), Thing("Grass", 0.7)],
    [(0, "rides", 1), (1, "standsOn", 2)],
    hints=[WeakDetection(0.2, "Horse"), WeakDetection(0.3, "Person", "rides", "Horse"), WeakDetection(0.1, "Dog")],
    taken="2021-07-04T10:15:00",
    places=SEOUL,
)
RIDE_BY_NEW_WEIGHTS = make_scene(
    "ride",
    [Thing("Grass", 0.5), Thing("Horse", 0.9, NEARLY_RIGHT), Thing("Person", 0.9, NEARLY_LEFT, (("Child", 0.9),))],
    [(1, "standsOn", 0), (2, "rides", 1)],
    path="/elsewhere/ride.jpg",
    taken="2021-07-04T10:15:00",
)


class OneTown:
    def at(self, latitude, longitude):
        return ADDO

    def named(self, text):
        return ADDO if text == "Addo" else ()


def corrections(scene, *requests):
    made = []
    with reasoner_for() as reasoner:
        for request in requests:
            made.append(correction_for(request, reasoner.derive(scene, made), OneTown()))
    return made


def labels(found):
    return sorted(thing["label"] for thing in found["things"])


def predicates(found):
    return {(r["subject"], r["name"], r["object"]) for r in found["relations"] + found["inferred_relations"]}


@pytest.mark.parametrize("scene", [RIDE, RIDE_BY_NEW_WEIGHTS])
class TestWhateverTheWeights:
    def test_a_rejected_thing_takes_its_relations(self, scene):
        found = details(scene, corrections(RIDE, {"action": "reject-thing", "thing": "t1"}))
        assert (labels(found), predicates(found)) == (["grass", "person"], set())

    def test_a_rejected_tag_is_gone(self, scene):
        assert labels(details(scene, corrections(RIDE, {"action": "reject-thing", "thing": "t2"}))) == [
            "horse",
            "person",
        ]

    @pytest.mark.parametrize("predicate", ["rides", "on"])
    def test_a_rejected_relation_takes_what_followed_and_what_implies_it(self, scene, predicate):
        request = {"action": "reject-relation", "subject": "t0", "predicate": predicate, "object": "t1"}
        assert {s for s, _, _ in predicates(details(scene, corrections(RIDE, request)))} == {"horse"}

    def test_a_rejected_class_leaves_the_thing(self, scene):
        found = details(scene, corrections(RIDE, {"action": "reject-class", "thing": "t0", "kind": "child"}))
        assert next(thing["classes"] for thing in found["things"] if thing["label"] == "person") == ["person"]

    def test_what_is_added_feeds_inference(self, scene):
        made = corrections(RIDE, {"action": "add-thing", "kind": "puppies"})
        request = {"action": "add-relation", "subject": f"u{made[0].id}", "predicate": "beside", "object": "t1"}
        with reasoner_for() as reasoner:
            made.append(correction_for(request, reasoner.derive(RIDE, made), None))
        found = details(scene, made)
        assert {"dog", "animal"} <= set(found["things"][-1]["classes"])
        assert ("horse", "nextTo", "puppy") in predicates(found)
        assert labels(details(scene, made[1:])) == ["grass", "horse", "person"]


def test_rejecting_one_of_two_dogs_twice_spares_the_other():
    scene = make_scene("dogs", [Thing("Dog", 0.9, LEFT), Thing("Dog", 0.8, NEARLY_LEFT)])
    made = corrections(scene, {"action": "reject-thing", "thing": "t1"})
    assert [thing["id"] for thing in details(scene, made * 2)["things"]] == ["t0"]


def test_a_thing_that_new_weights_find_too_is_not_counted_twice():
    made = corrections(make_scene("dogs", ["Dog"]), {"action": "add-thing", "kind": "dog"})
    assert labels(details(make_scene("dogs", ["Dog"]), made)) == ["dog", "dog"]
    assert labels(details(make_scene("dogs", ["Dog", "Dog"]), made)) == ["dog", "dog"]


def test_an_added_relation_outlasts_weights_that_lose_its_things_and_beats_the_ontology():
    made = corrections(RIDE, {"action": "add-relation", "subject": "t0", "predicate": "wears", "object": "t1"})
    assert ("person", "wears", "horse") in predicates(details(make_scene("ride"), made))


def test_the_later_correction_wins():
    relation = {"subject": "t0", "predicate": "rides", "object": "t1"}
    made = corrections(RIDE, {"action": "reject-relation", **relation}, {"action": "add-relation", **relation})
    assert ("person", "on", "horse") in predicates(details(RIDE, made))


def test_a_rule_cannot_bring_back_what_was_rejected():
    made = corrections(RIDE, {"action": "reject-relation", "subject": "t0", "predicate": "rides", "object": "t1"})
    rule = "CONSTRUCT { ?x tr:rides ?y } WHERE { ?x a tr:Person . ?y a tr:Horse }"
    with reasoner_for({"ride": rule}) as reasoner:
        derivation = reasoner.derive(RIDE, made)
    assert ("person", "rides", "horse") not in predicates(details_of(derivation, []))
    assert [hint.predicate for hint in derivation.graph.scene.analysis.hints] == [None, None]


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ({"action": "set-date", "taken": "1999-12"}, {"taken": "1999-12", "season": "winter", "time_of_day": None}),
        ({"action": "set-date", "taken": None}, {"taken": None, "season": None}),
        ({"action": "set-place", "place": "Addo"}, {"country": "South Africa", "latitude": None}),
        ({"action": "set-place", "place": "-33.5, 25.7"}, {"country": "South Africa", "season": "winter"}),
        ({"action": "set-place", "place": None}, {"places": []}),
        ({"action": "set-caption", "caption": ' Ann\'s "first"\nride '}, {"caption": 'Ann\'s "first" ride'}),
    ],
)
def test_date_place_and_caption(request_, expected):
    found = details(RIDE, corrections(RIDE, request_))
    assert {key: found[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("2021", "2021"), ("2021/7/4", "2021-07-04"), (" 2021:07:04 9:05 ", "2021-07-04T09:05:00")],
)
def test_dates_as_people_type_them(typed, meant):
    assert date_from(typed) == meant


@pytest.mark.parametrize(
    "request_",
    [
        {},
        {"action": ["set-date"]},
        {"action": "set-date"},
        {"action": "set-date", "taken": "04/07/2021"},
        {"action": "set-date", "taken": "2021-02-30"},
        {"action": "set-date", "taken": "2021-07-04T10:15:00+02:00"},
        {"action": "set-place", "latitude": 91, "longitude": 0},
        {"action": "set-place", "latitude": "nan", "longitude": 0},
        {"action": "set-place", "latitude": 10},
        {"action": "set-place", "place": "Atlantis"},
        {"action": "set-caption", "caption": " "},
        {"action": "set-caption", "caption": "x" * 5000},
        {"action": "add-thing", "kind": "> . <a:b> <a:c> <a:d"},
        {"action": "add-thing", "kind": "dog", "box": [0.9, 0, 0.5, 0.5]},
        {"action": "add-relation", "subject": "t0", "predicate": "rides", "object": "t0"},
        {"action": "add-thing", "kind": "dog", "bbox": [0, 0, 0.5, 0.5]},
        {"action": "reject-thing", "thing": "t9"},
        {"action": "reject-relation", "subject": "t1", "predicate": "rides", "object": "t0"},
    ],
)
def test_a_bad_request_is_refused(request_):
    with pytest.raises((InvalidInput, NotFound)):
        corrections(RIDE, request_)


def test_a_date_can_be_a_python_value():
    given = 1998, date(1998, 7, 4), datetime(1998, 7, 4, 10, 15, 0, 5, UTC)
    assert [date_from(value) for value in given] == ["1998", "1998-07-04", "1998-07-04T10:15:00"]


def test_a_correction_shows_at_once_survives_a_new_ingest_and_is_undone(tmp_path):
    write_library(tmp_path, [RIDE])
    before = graph_of(tmp_path)
    with Reader(tmp_path, gazetteer=OneTown()) as reader, Editor(reader, patience=60) as editor:
        made = [
            editor.correct(RIDE.id, {"action": "reject-thing", "thing": "t1"}),
            editor.correct(RIDE.id, {"action": "set-place", "place": "Addo"}),
        ]
        assert editor.corrections() == made == reader.photo(RIDE.id)["corrections"]
        assert photos_matching(reader, "horse") == set()
        assert photos_where(reader, "[] a tr:Correction ; tr:corrects ?photo") == {RIDE.id}

        write_library(tmp_path, [RIDE_BY_NEW_WEIGHTS])
        assert photos_matching(reader, "person in South Africa without horses") == {RIDE.id}

        write_library(tmp_path, [RIDE])
        assert all(editor.undo(correction["id"])["applied"] for correction in made)
        assert photos_matching(reader, "person riding horse in Seoul") == {RIDE.id}
        with pytest.raises(NotFound):
            editor.undo(made[0]["id"])
    assert graph_of(tmp_path) == before


def test_a_correction_made_during_an_ingest_is_applied_by_it(tmp_path):
    with Writer(tmp_path) as writer, Reader(tmp_path) as reader, Editor(reader, patience=0) as editor:
        writer.put([RIDE])
        writer.publish()
        dog = editor.correct(RIDE.id, {"action": "add-thing", "kind": "dog"})
        cat = editor.correct(RIDE.id, {"action": "add-thing", "kind": "cat"})
        editor.undo(cat["id"])
        assert editor.corrections() == [dog]
        assert not dog["applied"]
        writer.tick()
        assert editor.corrections() == [dog | {"applied": True}]
        assert photos_matching(reader, "dog without cats") == {RIDE.id}


def test_an_edited_copy_takes_the_corrections_along(tmp_path):
    write_library(tmp_path, [RIDE])
    with Reader(tmp_path) as reader, Editor(reader, patience=60) as editor:
        editor.correct(RIDE.id, {"action": "add-thing", "kind": "dog"})
        with Writer(tmp_path, wait=60) as writer:
            writer.put([replace(RIDE, id="0" * 16)])
            writer.copy_corrections(RIDE.id, "0" * 16)
            writer.remove([RIDE.id])
        assert photos_matching(reader, "dog") == {"0" * 16}
        assert [correction["photo"] for correction in editor.corrections()] == ["0" * 16]


@pytest.mark.parametrize(
    ("size", "boxes"),
    [
        ((480, 640), [(0.2, 0.0, 0.6, 0.4), (0.2, 0.5, 0.6, 0.4)]),
        ((480, 640), [(0.2, 0.6, 0.6, 0.4), (0.2, 0.1, 0.6, 0.4)]),
        ((300, 300), [(0.5, 0.5, 0.1, 0.1), (0.0, 0.0, 0.2, 0.2)]),
    ],
    ids=["turned right", "turned left", "cropped"],
)
def test_corrections_follow_their_things_when_the_photo_is_turned_or_cropped(size, boxes):
    def scene(left, right, width, height):
        return make_scene("pets", [Thing("Person", 0.9, left), Thing("Dog", 0.9, right)], width=width, height=height)

    made = corrections(
        scene(LEFT, RIGHT, 640, 480),
        {"action": "reject-thing", "thing": "t1"},
        {"action": "add-class", "thing": "t0", "kind": "Child"},
    )
    [person] = details(scene(*boxes, *size), made)["things"]
    assert "child" in person["classes"]


def test_of_two_dogs_in_a_turned_photo_one_stays_rejected():
    before = make_scene("dogs", [Thing("Dog", 0.9, (0.0, 0.0, 0.3, 0.3)), Thing("Dog", 0.8, RIGHT)])
    turned = [Thing("Dog", 0.8, (0.2, 0.5, 0.6, 0.4)), Thing("Dog", 0.9, (0.7, 0.0, 0.3, 0.3))]
    made = corrections(before, {"action": "reject-thing", "thing": "t0"})
    found = details(make_scene("dogs", turned, width=480, height=640), made)
    assert [thing["score"] for thing in found["things"]] == [0.8]
