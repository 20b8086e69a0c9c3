"""Attributes in the graph: facts and hints, garments, kinds of photo, "why?", rules and corrections."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.decode.formats import RAW_EXTENSIONS
from kg.errors import InvalidInput, NotFound
from kg.model.analysis import Thing
from kg.model.attributes import Attributes, Garment, ThingAttributes
from kg.model.photo import ATTRIBUTES, StageResult
from kg.reader import Reader
from kg.views.provenance import explain
from ontology.vocabulary import builtin_vocabulary
from tests.kg.corrections.making import LEFT, NEARLY_LEFT, RIGHT, corrections
from tests.scenes import details, make_scene, photos_where, reasoner_for, write_library

DOG = (0.4, 0.7, 0.2, 0.2)


def shirt(box, colour, score=0.8):
    return Garment("Shirt", box, {"Clothing": 0.9, "Shirt": score, "Jacket": 0.2}, {colour: 0.9, "pink": 0.1})


CAP = Garment("Hat", (0.1, 0.2, 0.1, 0.1), {"Hat": 0.3}, {"green": 0.8})
FOUND = Attributes(
    "test-attributes",
    (
        ThingAttributes("Person", LEFT, {"smiling": 0.7}, (shirt((0.1, 0.3, 0.2, 0.2), "red"), CAP)),
        ThingAttributes("Person", RIGHT, {}, (shirt((0.6, 0.3, 0.2, 0.2), "blue"),)),
        ThingAttributes("Dog", DOG, {"black": 0.9, "running": 0.6, "brown": 0.3}, region=b"\x01" * 768),
        ThingAttributes("Shirt", None, {"red": 0.6}),
    ),
    {"blurry": 0.8, "dark": 0.2},
    "A black dog.",
)
THINGS = [Thing("Person", 0.9, LEFT), Thing("Person", 0.9, RIGHT), Thing("Dog", 0.9, DOG), Thing("Shirt", 0.7)]
PARK = make_scene(
    "park", [*THINGS, Thing("Bench", 0.8)], [(0, "wears", 3), (1, "wears", 3), (1, "sitsOn", 4)], attributes=FOUND
)


def graph(scene, made=(), **config):
    with reasoner_for(**config) as reasoner:
        return reasoner.derive(scene, made).graph


def things(scene, made=(), **config):
    return {thing.id: thing for thing in graph(scene, made, **config).things}


def test_likely_attributes_are_facts_and_the_rest_are_hints():
    found, dog = graph(PARK), things(PARK)["t2"]
    assert (dog.attributes, dog.attribute_hints) == ({"black": 0.9, "running": 0.6}, {"brown": 0.3})
    assert dog.region == b"\x01" * 768
    assert found.attributes == {"blurry": 0.8, "horizontal": 1, "jpeg": 1}
    assert found.attribute_hints == {"dark": 0.2}
    assert things(PARK)["t0"].garment_hints == (CAP,)
    assert [(a["group"], a["label"]) for a in details(PARK)["things"][2]["attributes"]] == [
        ("colour", "black"),
        ("doing", "running"),
    ]


def test_each_person_wears_their_own_shirt_in_place_of_the_groups():
    found = things(PARK)
    worn = {(s, *found[o].attributes) for s, predicate, o in graph(PARK).relations if predicate == "wears"}
    assert worn == {("t0", "red"), ("t1", "blue")}
    assert [thing.class_hints for thing in found.values() if thing.kind == "Shirt"] == [{"Jacket": 0.2}] * 2


@pytest.mark.parametrize(("red", "kinds"), [(0.9, ["Person", "Clothing"]), (0.3, ["Person"])])
def test_a_top_of_no_known_class_is_stated_only_for_its_colour(red, kinds):
    top = Garment("Clothing", LEFT, {"Clothing": 0.9, "Shirt": 0.3}, {"red": red})
    scene = make_scene("top", THINGS[:1], attributes=Attributes("test", (ThingAttributes("Person", LEFT, {}, (top,)),)))
    assert [thing.kind for thing in graph(scene).things] == kinds


def test_a_tag_stays_for_a_wearer_who_has_no_garments_of_their_own():
    scene = make_scene("dressed", THINGS, [(0, "wears", 3, 0.9), (2, "wears", 3, 0.5)], attributes=FOUND)
    assert [s for s, predicate, o in graph(scene).relations if (predicate, o) == ("wears", "t3")] == ["t2"]
    assert things(scene)["t3"].attributes == {}


def test_attributes_of_an_earlier_scene_graph_go_to_no_other_thing():
    scene = make_scene("moved", [Thing("Person", 0.9, NEARLY_LEFT)], attributes=FOUND)
    assert [thing.attributes for thing in graph(scene).things] == [{}]


def test_sparql_finds_attributes_with_their_scores_and_authors(tmp_path):
    with Reader(write_library(tmp_path, [PARK, make_scene("plain", ["Dog"])])) as reader:
        for pattern in (
            "?photo tr:depicts [ tr:doing tr:smiling ; tr:wears [ a tr:Shirt ; tr:colour tr:red ] ]",
            "?photo tr:photoKind tr:blurry",
            "?photo tr:depicts ?dog . [] a tr:Attribute ; rdf:subject ?dog ; rdf:object tr:black ; tr:score 0.9 ;"
            " prov:wasAttributedTo <urn:triptych:model:test-attributes>",
        ):
            assert photos_where(reader, pattern) == {PARK.id}
        assert not photos_where(reader, "?photo tr:depicts [ tr:doing tr:smiling ; tr:wears/tr:colour tr:blue ]")
        assert reader.photo(PARK.id) == details(PARK)


def test_why_names_the_model_the_relation_or_the_file():
    with reasoner_for() as reasoner:
        derivation = reasoner.derive(PARK)
    black, sitting, jpeg = (
        explain(derivation, [], f) for f in ("t2 colour black", "t1 doing sitting", "photo photoKind jpeg")
    )
    assert (black["statement"], black["model"], black["score"]) == ("dog is black", "test-attributes", 0.9)
    assert sitting["because"] == "By the ontology: whoever sits on something is sitting."
    assert [premise["statement"] for premise in sitting["premises"]] == ["person 2 sits on bench"]
    caption = explain(derivation, [], "caption")
    assert derivation.graph.caption == "A black dog."
    assert caption["model"] == "test-captioner, revised by test-attributes"
    assert jpeg["because"] == "From the file: path."


def test_rules_read_and_conclude_attributes_of_the_users_own():
    config = {
        "ontology": 'tr:spoilt a tr:PhotoKind ; rdfs:label "spoilt" .',
        "rules": {
            "spoilt": "CONSTRUCT { ?photo tr:photoKind tr:spoilt }"
            " WHERE { ?photo tr:photoKind tr:blurry ; tr:depicts [ tr:doing tr:running ] }"
        },
    }
    assert "spoilt" in graph(PARK, **config).attributes
    made = corrections(PARK, {"action": "reject-attribute", "attribute": "spoilt"}, **config)
    assert "spoilt" not in graph(PARK, made, **config).attributes


def test_attributes_are_corrected_and_the_correction_outlasts_new_weights():
    made = corrections(
        PARK,
        {"action": "reject-attribute", "thing": "t2", "attribute": "black"},
        {"action": "add-attribute", "thing": "t2", "attribute": "gray"},
        {"action": "reject-attribute", "thing": "t1", "attribute": "sitting"},
        {"action": "add-attribute", "thing": "g1", "attribute": "white"},
        {"action": "reject-attribute", "attribute": "out of focus"},
    )
    assert [correction.sentence for correction in made[:2]] == ["The dog is not black.", "The dog is grey."]
    new_weights = replace(FOUND, things=FOUND.things[::-1])
    for scene in (PARK, replace(PARK, results={**PARK.results, ATTRIBUTES: StageResult("new", new_weights)})):
        found = things(scene, made)
        assert found["t2"].attributes == {"grey": 1, "running": 0.6}
        assert found["t1"].attributes == {}
        assert sorted(sorted(t.attributes) for t in found.values() if t.kind == "Shirt") == [["blue", "white"], ["red"]]
        assert "blurry" not in graph(scene, made).attributes


def test_a_rejected_person_takes_their_garments_along():
    made = corrections(PARK, {"action": "reject-thing", "thing": "t0"})
    assert [thing.attributes for thing in graph(PARK, made).things if thing.kind == "Shirt"] == [{"blue": 0.9}]


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({"action": "reject-attribute", "thing": "t2", "attribute": "pink"}, NotFound, "not said to be pink"),
        ({"action": "add-attribute", "thing": "t2", "attribute": "blurry"}, InvalidInput, "whole photo"),
        ({"action": "add-attribute", "attribute": "red"}, InvalidInput, "id of the thing"),
        ({"action": "add-attribute", "thing": "t2", "attribute": "fluffy"}, InvalidInput, "no attribute called"),
    ],
)
def test_a_correction_that_makes_no_sense_is_refused(fields, error, message):
    with pytest.raises(error, match=message):
        corrections(PARK, fields)


@pytest.mark.parametrize(
    ("photo", "kinds"),
    [
        ({"path": "/p/a.JPG", "width": 3000, "height": 4000}, "portrait jpeg"),
        ({"path": "/p/a.heic", "width": 9000, "height": 2500}, "horizontal panorama heic"),
        ({"path": "/p/a.jpg", "width": 4000, "height": 1800}, "horizontal jpeg"),
        ({"path": "/p/a.webp", "width": 1080, "height": 1080}, "square webp"),
        ({"path": "/p/Screenshot_20210704.png", "width": 1080, "height": 6000}, "screenshot portrait png"),
        ({"path": "C:\\p\\Capture d’e\u0301cran 2021.png"}, "screenshot horizontal png"),
        ({"path": "/p/IMG_0042.PNG"}, "screenshot horizontal png"),
        ({"path": "/p/a.png", "things": [Thing("Screenshot", 0.8)]}, "screenshot horizontal png"),
        ({"path": "/Screenshots/a.jpg", "camera": "Canon EOS R"}, "horizontal jpeg"),
        *[({"path": f"/p/a{extension}"}, "horizontal raw") for extension in sorted(RAW_EXTENSIONS)],
    ],
)
def test_a_photos_shape_and_files_give_it_kinds(photo, kinds):
    assert set(graph(make_scene(**photo)).attributes) == set(kinds.split())


@given(st.lists(st.tuples(st.booleans(), st.sampled_from(["black", "brown", "running", "sleeping"])), max_size=6))
def test_the_last_word_on_an_attribute_stands(wishes):
    made, expected = [], {"black", "running"}
    for add, name in wishes:
        if add or name in expected:
            request = {"action": "add-attribute" if add else "reject-attribute", "thing": "t2", "attribute": name}
            made = corrections(PARK, request, made=made)
            expected = expected | {name} if add else expected - {name}
    dog = things(PARK, made)["t2"]
    assert set(dog.attributes) == expected
    assert expected.isdisjoint(dog.attribute_hints)


def test_the_ontologys_attributes_name_real_terms_and_share_no_word():
    vocabulary = builtin_vocabulary()
    words = [word.lower() for term in vocabulary.attributes.values() for word in term.words]
    assert len(words) == len(set(words))
    for term in vocabulary.attributes.values():
        assert term.applies_to <= vocabulary.classes.keys()
        assert set(term.implied_by) <= vocabulary.relations.keys()
