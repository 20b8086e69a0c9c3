from datetime import UTC, date, datetime

import pytest

from kg.corrections.actions import ACTIONS, AnyCorrection, correction_for
from kg.corrections.request import CorrectionRequest
from kg.corrections.typed_dates import date_from
from kg.errors import Conflict, InvalidInput, NotFound
from kg.model.analysis import Thing
from kg.storage.serialisation import dump, load
from kg.views.photo_details import details_of
from tests.kg.corrections.making import (
    LEFT,
    NEARLY_LEFT,
    RIDE,
    RIDE_BY_NEW_WEIGHTS,
    RIGHT,
    corrections,
    labels,
    predicates,
)
from tests.scenes import (
    SEOUL,
    details,
    make_scene,
    reasoner_for,
)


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
            made.append(correction_for(CorrectionRequest(request, reasoner.derive(RIDE, made))))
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
    assert [hint.predicate for hint in derivation.graph.hints] == [None, None]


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
        {"action": "set-date", "taken": "0087"},
        {"action": "set-date", "taken": 9999},
        {"action": "reject-class", "thing": "t0", "kind": "thing"},
        {"action": "set-place", "place": "Addo", "position": ["keep"]},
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


def test_every_action_is_stored_and_read_back():
    relation = {"subject": "t0", "predicate": "rides", "object": "t1"}
    made = corrections(
        RIDE,
        {"action": "add-thing", "kind": "horse", "box": RIGHT},
        {"action": "reject-class", "thing": "t0", "kind": "boy"},
        {"action": "add-class", "thing": "t0", "kind": "girl"},
        {"action": "reject-relation", **relation},
        {"action": "add-relation", **relation},
        {"action": "reject-thing", "thing": "t2"},
        {"action": "shift-time", "by": "+1h"},
        {"action": "set-date", "taken": None},
        {"action": "set-place", "place": "Addo"},
        {"action": "set-caption", "caption": "Ann"},
        {"action": "set-title", "title": "Ann"},
        {"action": "set-description", "description": None},
        {"action": "set-rating", "rating": 3},
        {"action": "add-keyword", "keyword": "Family|Ann"},
        {"action": "remove-keyword", "keyword": "Ann"},
        {"action": "set-name", "thing": "t1", "name": "Star"},
        {"action": "reject-name", "thing": "t1", "name": "Moon"},
        {"action": "add-person", "name": "Ann"},
        {"action": "remove-person", "name": "Ann"},
        {"action": "add-attribute", "thing": "t1", "attribute": "brown"},
        {"action": "reject-attribute", "attribute": "jpeg"},
    )
    assert {correction.action() for correction in made} == set(ACTIONS) - {"reject-text"}  # RIDE has no text.
    assert load(dump(made), list[AnyCorrection]) == made


@pytest.mark.parametrize(("kind", "left"), [("pet", ["cat", "animal"]), ("animal", ["cat"])])
def test_a_cat_that_is_no_pet_stays_with_its_relations(kind, left):
    photo = make_scene("cat", ["Cat", "Couch"], [(0, "liesOn", 1)])
    made = corrections(photo, {"action": "reject-class", "thing": "t0", "kind": kind})
    found = details(photo, made)
    assert found["things"][0]["classes"] == left
    assert ("cat", "liesOn", "couch") in predicates(found)
    again = corrections(photo, {"action": "add-class", "thing": "t0", "kind": "pet"}, made=made)
    assert {"pet", "animal"} <= set(details(photo, again)["things"][0]["classes"])


@pytest.mark.parametrize(
    ("thing", "kind", "sentence", "classes"),
    [
        (
            Thing("Person", 0.9, LEFT, (("Man", 0.8),)),
            "woman",
            "The person is a woman, not a man.",
            {"person", "woman"},
        ),
        (Thing("Person", 0.9, LEFT, (("Boy", 0.8),)), "man", "The person is a man, not a boy.", {"person", "man"}),
        (Thing("Person", 0.9, LEFT, (("Man", 0.8),)), "chef", "The person is a chef.", {"person", "man", "chef"}),
        (Thing("Man", 0.9), "woman", "The man is a woman, not a man.", {"person", "woman"}),
        (Thing("Cat", 0.9, LEFT), "fox", "The cat is a fox, not a cat.", {"fox", "wild animal", "animal"}),
    ],
)
def test_a_class_withdraws_those_that_it_rules_out(thing, kind, sentence, classes):
    photo = make_scene("one", [thing, Thing("Couch", 0.9, RIGHT)])
    made = corrections(
        photo,
        {"action": "add-class", "thing": "t0", "kind": kind},
        {"action": "add-relation", "subject": "t0", "predicate": "on", "object": "t1"},
    )
    assert made[0].sentence == sentence
    assert set(details(photo, made)["things"][0]["classes"]) == classes
    for some in (made, made[1:]):
        assert [relation["subject_id"] for relation in details(photo, some)["relations"]] == ["t0"]


def test_a_box_over_another_adds_one_more_whatever_new_weights_find():
    first, second = Thing("Elephant", 0.9, (0.1, 0.1, 0.5, 0.5)), Thing("Elephant", 0.9, (0.2, 0.1, 0.5, 0.5))
    made = corrections(make_scene("herd", [first]), {"action": "add-thing", "kind": "elephant", "box": second.box})
    for things in ([first], [second, first]):
        assert labels(details(make_scene("herd", things), made)) == ["elephant", "elephant"]


@pytest.mark.parametrize("kind", ["ball", "soccer ball"])
def test_a_drawn_box_goes_to_the_thing_that_had_none(kind):
    photo = make_scene("kick", [Thing("Person", 0.9, LEFT), Thing("Ball", 0.6)], [(0, "kicks", 1)])
    made = corrections(photo, {"action": "add-thing", "kind": kind, "box": RIGHT})
    found = details(photo, made)
    assert [(t["id"], t["box"], kind in t["classes"]) for t in found["things"][1:]] == [("t1", list(RIGHT), True)]
    assert ("person", "kicks", "ball") in predicates(found)
    made = corrections(photo, {"action": "add-thing", "kind": "ball", "box": LEFT}, made=made)
    assert labels(details(photo, made)) == ["ball", "ball", "person"]


def test_things_keep_their_numbers_when_one_is_rejected():
    photo = make_scene("herd", ["Elephant"] * 3)
    made = corrections(photo, *({"action": "reject-thing", "thing": thing} for thing in ("t0", "t1")))
    assert [correction.sentence for correction in made] == [f"Rejected the thing “elephant {n}”." for n in (1, 2)]
    assert [thing["numbered"] for thing in details(photo, made)["things"]] == ["elephant 3"]


HOME = 'tr:home a tr:Spot ; rdfs:label "Home"@en ; geo:lat 37.571 ; geo:long 126.98 ; tr:radius 500 .'


@pytest.mark.parametrize(
    ("fields", "latitude", "smallest"),
    [
        ({"place": "Seoul"}, 37.57, "Seoul"),
        ({"place": "Asia", "position": "ask"}, 37.57, "Asia"),
        ({"place": "home"}, 37.57, "Seoul"),
        ({"place": "Seoul", "position": "drop"}, None, "Seoul"),
        ({"place": "Addo"}, None, "Addo"),
        ({"place": "Addo", "position": "keep"}, 37.57, "Addo"),
    ],
)
def test_naming_a_place_keeps_a_position_that_lies_in_it(fields, latitude, smallest):
    photo = make_scene("street", latitude=37.57, longitude=126.98, places=SEOUL)
    found = details(photo, corrections(photo, {"action": "set-place", **fields}, ontology=HOME))
    assert (found["latitude"], found["places"][0]) == (latitude, smallest)
    with pytest.raises(Conflict, match="not in Addo"):
        corrections(photo, {"action": "set-place", "place": "Addo", "position": "ask"})
