import pytest

from kg.editor import Editor
from kg.errors import Conflict, InvalidInput, NotFound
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
    assert preview["photos"] == [
        {"id": PARK.id, "caption": "a photo", "adds": ["the photo's tag is walkies"], "removes": []}
    ]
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


SUMMER = ["the photo's season is summer"]


@pytest.mark.parametrize(
    ("text", "adds", "removes"),
    [
        ("", [], SUMMER),
        ('CONSTRUCT { ?p tr:season "winter" } WHERE { ?p tr:month 1 }', [], SUMMER),
        ('CONSTRUCT { ?p tr:season "wet" } WHERE { ?p tr:month 7 }', ["the photo's season is wet"], SUMMER),
        ('CONSTRUCT { ?p tr:season "summer" } WHERE { ?p tr:month 7 }', [], []),
    ],
    ids=["emptied", "narrowed", "reworded", "the same"],
)
def test_a_preview_counts_the_photos_that_gain_or_lose(editor, text, adds, removes):
    preview = editor.preview_rule(text, "season")
    assert (preview["count"], preview["gaining"], preview["losing"]) == (len(removes), len(adds), len(removes))
    assert [(photo["adds"], photo["removes"]) for photo in preview["photos"]] == [(adds, removes)] * len(removes)


def test_a_stale_save_or_delete_changes_nothing(editor):
    first = editor.add_rule("dogs", DOGS)["version"]
    second = editor.save_rule("dogs", DOGS + " # newer", version=first)["version"]
    for stale in (
        lambda: editor.save_rule("dogs", DOGS + " # stale", version=first),
        lambda: editor.delete_rule("dogs", version=first),
        lambda: editor.add_rule("DOGS", DOGS),
        lambda: editor.save_rule("deleted", DOGS, version=first),
    ):
        with pytest.raises(Conflict):
            stale()
    assert [(r["name"], r["version"]) for r in editor.rules() if r["origin"] == "own"] == [("dogs", second)]


def test_rules_are_renamed_in_any_script(reader, editor):
    name = editor.add_rule("dogs", DOGS)["name"]
    for new_name in ("Dogs", "कुत्तों की सैर", "犬" * 84):
        name = editor.rename_rule(name, new_name)["name"]
        assert [path.name for path in reader.layout.rules.glob("*.rq")] == [f"{new_name}.rq"]
    assert name in reader.why(PARK.id, "photo tag walkies")["because"]
    with pytest.raises(InvalidInput, match="Shorten it to 84"):
        editor.save_rule("犬" * 100, DOGS)
    with pytest.raises(Conflict):
        editor.rename_rule(name, "Season")
    with pytest.raises(InvalidInput, match="keep its name"):
        editor.save_rule("season", "", new_name="seasons")


@pytest.mark.parametrize("label", ["dogs", "!!!", "42", "the", "A Dog!", "people", "puppies", "hot-dogs", "bikes"])
def test_a_word_that_is_taken_or_no_word_is_refused_as_a_class(editor, label):
    with pytest.raises(InvalidInput):
        editor.add_class(label, "thing")
    with pytest.raises(InvalidInput):
        editor.add_class("lighthouse", "thing", synonyms=[label])
    assert editor.classes() == []


def test_an_edited_class_keeps_its_rules_and_what_else_its_file_says(reader, editor):
    name = editor.add_class("lighthuose", "vehicle", synonyms=["beacon"])["name"]
    file = reader.layout.ontology / f"class-{name}.ttl"
    file.write_text(file.read_text() + f'tr:{name} rdfs:comment "Mine" .')
    editor.save_rule("coast", f'CONSTRUCT {{ ?p tr:tag "seaside trip" }} WHERE {{ ?p tr:depicts [ a tr:{name} ] }}')
    assert editor.edit_class(name, label="lighthouse", parent="building")["applied"]
    for sentence in ("lighthouses", "beacon", "building", 'tag:"seaside trip"'):
        assert photos_matching(reader, sentence) == {COAST.id}
    assert "Mine" in file.read_text()
    with pytest.raises(InvalidInput, match="itself"):
        editor.edit_class(name, parent="lighthouse")


def test_forgetting_a_class_keeps_its_kinds_and_spares_the_rules_that_use_it(reader, editor):
    editor.add_class("seamark", "building")
    editor.add_class("lighthouse", "seamark")
    editor.save_rule("marks", 'CONSTRUCT { ?p tr:tag "marked" } WHERE { ?p tr:depicts [ a tr:Seamark ] }')
    with pytest.raises(Conflict, match=r"marks\.rq"):
        editor.remove_class("Seamark")
    assert photos_matching(reader, "tag:marked") == {COAST.id}
    assert editor.remove_class("Seamark", force=True)["kinds"] == ["lighthouse"]
    assert [(own["label"], own["parents"]) for own in editor.classes()] == [("lighthouse", ["building"])]
    assert photos_matching(reader, "building") == {COAST.id}


def test_a_place_is_renamed_and_moved(reader, editor):
    name = editor.add_place("Grans", 50.01, -5.0)["name"]
    editor.add_place("Work", 10, 10)
    assert reader.photo(COAST.id)["places"] == []
    editor.edit_place(name, label="Gran's", radius=2000)
    assert reader.photo(COAST.id)["places"] == ["Gran's"]
    for change in ({"label": "work"}, {"label": "!!!"}, {"latitude": 91}):
        with pytest.raises(InvalidInput):
            editor.edit_place(name, **change)
