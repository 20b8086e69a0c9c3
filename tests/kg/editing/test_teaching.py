import pytest

from kg.editor import Editor
from kg.errors import InvalidInput, NotFound
from kg.reader import Reader
from kg.writer import Writer
from ontology.errors import RuleError
from tests.scenes import WordEncoder, details, make_scene, photos_matching, reasoner_for, unit_vector, write_library

COAST = make_scene("coast", ["Boat"], embedding=unit_vector("lighthouse"), latitude=50.0, longitude=-5.0)
PARK = make_scene("park", ["Dog"], embedding=unit_vector("labrador"), taken="2021-07-04")
DOGS = 'CONSTRUCT { ?p tr:tag "walkies" } WHERE { ?p tr:depicts [ a tr:Dog ] }'


@pytest.fixture
def reader(tmp_path):
    with Reader(write_library(tmp_path / "library", [COAST, PARK]), WordEncoder()) as reader:
        yield reader


@pytest.fixture
def editor(reader):
    with Editor(reader, patience=60) as editor:
        yield editor


def test_a_new_class_is_found_in_photos_already_ingested(reader, editor):
    assert editor.add_class("lighthouse", "building", synonyms=["beacon"])["applied"]
    for sentence in ("lighthouses", "beacon", "building"):
        assert photos_matching(reader, sentence) == {COAST.id}
    assert [(c["name"], c["by_sight"], c["removable"]) for c in editor.classes()] == [("Lighthouse", True, True)]
    with pytest.raises(InvalidInput, match="already"):
        editor.add_class("Lighthouse")

    later = make_scene("later", embedding=unit_vector("lighthouse"))
    with Writer(reader.layout.root, wait=60) as writer:  # It has no encoder, and needs none.
        writer.put([later])
    assert photos_matching(reader, "lighthouse") == {COAST.id, later.id}

    editor.remove_class("Lighthouse")
    assert photos_matching(reader, "building") == set()


def test_a_class_waits_for_a_writer_that_has_an_encoder(reader):
    (reader.layout.ontology / "mine.ttl").write_text("tr:Lighthouse rdfs:subClassOf tr:Building .")
    for encoder, expected in ((None, set()), (WordEncoder(), {COAST.id})):
        with Writer(reader.layout.root, encoder) as writer:
            writer.reason()
        assert photos_matching(reader, "lighthouse") == expected


def test_a_kind_of_dog_is_not_a_second_dog():
    found = details(PARK, ontology="tr:Labrador rdfs:subClassOf tr:Dog .", encoder=WordEncoder())
    assert [thing["classes"][:2] for thing in found["things"]] == [["dog", "labrador"]]


def test_only_classes_that_nothing_else_defines_are_looked_for():
    ontology = """tr:Lighthouse rdfs:subClassOf tr:Building .
        tr:Zebra rdfs:subClassOf tr:Striped . tr:Striped a owl:Class .
        tr:Rider a owl:Class ; owl:equivalentClass [ owl:onProperty tr:rides ; owl:someValuesFrom tr:Horse ] .
        tr:Owner rdfs:subClassOf tr:Person .
        tr:Grandma rdfs:subClassOf tr:Woman ; tr:abstract true .
        tr:Selfie rdfs:subClassOf tr:Photo ."""
    with reasoner_for({"owner": "CONSTRUCT { ?x a tr:Owner } WHERE { ?x tr:walks [] }"}, ontology) as reasoner:
        assert [term.name for term in reasoner.knowledge.taught_classes()] == ["Lighthouse"]


def test_a_preview_names_what_the_ontology_lacks(editor):
    misspelt = 'CONSTRUCT { ?photo tr:tag "tr:Text" } WHERE { ?photo tr:depict [ a tr:Dgo ] } # tr:Comment'
    assert editor.preview_rule(misspelt)["unknown"] == ["tr:Dgo", "tr:depict"]
    assert not any(editor.preview_rule(rule["text"], rule["name"])["unknown"] for rule in editor.rules())


def test_a_rule_is_previewed_saved_and_deleted(reader, editor):
    preview = editor.preview_rule(DOGS)
    assert (preview["count"], preview["examined"]) == (1, 2)
    assert preview["photos"] == [{"id": PARK.id, "caption": "a photo", "adds": ["the photo's tag is walkies"]}]
    assert photos_matching(reader, "walkies") == set()

    assert editor.save_rule("Dog walks", DOGS)["applied"]
    assert photos_matching(reader, "walkies") == {PARK.id}
    with pytest.raises(RuleError) as refusal:
        editor.save_rule("dog walks", DOGS.replace("WHERE {", "\nWHERE {{"))
    assert (refusal.value.file, refusal.value.line) == ("Dog walks.rq", 2)
    assert [(r["name"], r["text"]) for r in editor.rules() if r["origin"] == "own"] == [("Dog walks", DOGS)]

    editor.delete_rule("Dog walks")
    assert photos_matching(reader, "walkies") == set()
    with pytest.raises(NotFound):
        editor.delete_rule("season")
    for name in ("../escape", ".hidden", "", "a/b"):
        with pytest.raises(InvalidInput):
            editor.save_rule(name, DOGS)


def test_one_synonym_is_not_taken_for_its_letters(reader, editor):
    editor.add_class("lighthouse", "building", synonyms="beacon")
    with reader.view() as view:
        assert view.vocabulary.classes["Lighthouse"].words == ("lighthouse", "lighthouses", "beacon")


def test_a_place_and_the_home_hemisphere(reader, editor):
    label = 'Gran\'s "café"'
    place = editor.add_place(label, 50.001, -5.0)
    assert reader.photo(COAST.id)["places"] == [label]
    assert [(p["label"], p["latitude"], p["radius"]) for p in editor.places()] == [(label, 50.001, 200)]
    editor.correct(PARK.id, {"action": "set-place", "place": label.upper()})
    assert photos_matching(reader, "in gran's café") == {COAST.id, PARK.id}
    editor.remove_place(place["name"])
    assert reader.photo(COAST.id)["places"] == []

    editor.undo(editor.corrections()[0]["id"])
    assert "time zone" in editor.settings()["source"]
    for hemisphere, season in (("south", "winter"), ("north", "summer")):
        assert editor.set_home_hemisphere(hemisphere)["applied"]
        assert photos_matching(reader, season) == {PARK.id}


def test_a_rule_saved_during_an_ingest_is_applied_by_it(reader):
    with Writer(reader.layout.root) as writer, Editor(reader, patience=0) as editor:
        assert not editor.save_rule("dogs", DOGS)["applied"]
        while editor.state()["needs_reason"]:
            writer.tick()
        assert photos_matching(reader, "walkies") == {PARK.id}
