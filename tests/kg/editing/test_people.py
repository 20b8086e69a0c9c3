"""Renames, merges, other names, hiding and suggestions, through a real library."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.editor import Editor
from kg.errors import Conflict, InvalidInput, NotFound
from kg.exchange.copy_import import import_copy
from kg.exchange.rdf_export import export_library
from kg.exchange.rdf_import import import_library
from kg.model.attributes import Attributes, ThingAttributes
from kg.model.collections import Mark
from kg.model.people import PeopleDirectory, Rename, person_key
from kg.reader import Reader
from kg.search.assist import name_suggestions
from kg.search.searcher import Searcher
from kg.storage.dated_copies import copy_paths
from kg.writer import Writer
from tests.folders import contents_of
from tests.kg.search.family import MARIE, PAIR, PIERRE, RIDE, body, face, named_scene, titles
from tests.scenes import graph_of, make_video, photo_id, photos_where, unit_vector, write_library


def looking(title, *looks, kind="Dog", **rest):
    """A thing for each look, which is an individual and how far this box strays from them."""
    things = [body(kind, 0.2 + 0.4 * at) for at in range(len(looks))]
    vectors = [unit_vector(who) + stray * unit_vector(f"{title} {who}") for who, stray in looks]
    regions = [np.rint(127 * vector / np.abs(vector).max()).astype(np.int8).tobytes() for vector in vectors]
    described = tuple(ThingAttributes(t.kind, t.box, {}, region=r) for t, r in zip(things, regions, strict=True))
    embedding = vectors[0] / np.linalg.norm(vectors[0])
    return named_scene(title, things, attributes=Attributes("test", described), embedding=embedding, **rest)


SCENES = [
    named_scene("rides", *RIDE, [face(MARIE, 0.2), face(PIERRE, 0.7)]),
    named_scene("maiden", PAIR, faces=[face("Maria Skłodowska", 0.2)]),
    named_scene("listed", PAIR, people=["marie curie"]),
    looking("named", ("rex", 0), faces=[face("Rex", 0.2, True)], taken="2020-05-01T10:00:00"),
    looking("close", ("rex", 0.2)),
    looking("pair", ("rex", 0.4), ("fido", 0)),
    looking("other day", ("rex", 0.6), taken="2021-05-01T10:00:00"),
    looking("same day", ("rex", 0.62), taken="2020-05-01T17:00:00"),
    looking("stranger", ("fido", 0.1)),
    looking("twin", ("rex", 0.1), faces=[face("Twin", 0.2, True)]),
    looking("costume", ("rex", 0.1), kind="Person"),
]


@pytest.fixture
def reader(tmp_path):
    with Reader(write_library(tmp_path / "library", SCENES)) as opened:
        yield opened


@pytest.fixture
def editor(reader):
    with Editor(reader, patience=60) as opened:
        yield opened


def found(reader, sentence):
    return titles(Searcher(reader).search(sentence))


def counts(reader):
    return {one.name: one.count for one in Searcher(reader).people() if not one.hidden}


def suggested(reader, name="Rex"):
    return [one.path.removeprefix("/photos/")[:-4] for one in Searcher(reader).name_suggestions(name)]


def test_an_individual_is_one_node_and_keeps_no_photos_facts(reader, editor):
    editor.correct(photo_id("listed"), {"action": "set-name", "thing": "t1", "name": PIERRE})
    pierre = f'?who rdfs:label "{PIERRE}" . ?photo tr:depicts ?thing . ?thing tr:identifiedAs ?who'
    assert photos_where(reader, pierre) == {photo_id("rides"), photo_id("listed")}
    assert photos_where(reader, f"{pierre} ; tr:wears []") == {photo_id("rides")}
    said = [quad for quad in graph_of(reader.layout.root) if quad.startswith("<urn:triptych:person:pierre_curie>")]
    assert [quad.endswith("<urn:triptych:people>") for quad in said] == [True, True]


def test_a_merge_and_a_rename_reach_later_photos_and_are_undone(reader, editor):
    before = counts(reader), graph_of(reader.layout.root)
    with pytest.raises(Conflict, match="merge them"):
        editor.rename_person("Maria Skłodowska", "MARIE CURIE")
    edits = [editor.merge_people("maria skłodowska", MARIE), editor.rename_person(MARIE, "Madame Curie")]
    assert found(reader, "Madame Curie") == {"rides", "maiden", "listed"}
    assert found(reader, "Madame Curie riding a horse") == {"rides"}
    assert found(reader, "person:Marie") == set()
    later = named_scene("later", PAIR, faces=[face("Maria Skłodowska", 0.7)])
    write_library(reader.layout.root, [later])
    assert counts(reader)["Madame Curie"] == 4
    editor.undo(edits[0]["id"])
    assert (counts(reader)["Madame Curie"], counts(reader)["Maria Skłodowska"]) == (2, 2)
    editor.undo(edits[1]["id"])
    with Writer(reader.layout.root) as writer:
        writer.remove([later.id])
    assert (counts(reader), graph_of(reader.layout.root)) == before


def test_a_saved_search_still_finds_somebody_who_is_renamed(reader, editor):
    searcher = Searcher(reader)
    editor.rename_person(PIERRE, "Person 1")
    sentences = ["Marie", "Marie Curie riding a horse", 'person:"Marie Curie"', "person", "Rex"]
    for number, sentence in enumerate(sentences):
        editor.save_search(f"s{number}", sentence)
    before = [set(searcher.matches(sentence)) for sentence in sentences]
    for old, new in [(MARIE, "Manya"), ("Manya", "Granny"), ("Rex", "Max"), ("Person 1", "Paul")]:
        editor.rename_person(old, new)
    assert all(before)
    assert [set(searcher.matches(f"album:s{number}")) for number in range(len(sentences))] == before
    assert searcher.matches('person:"Marie Curie"') == []


def test_a_name_that_a_rename_freed_is_somebody_else(reader, editor):
    editor.rename_person("Rex", "Old Rex")
    editor.correct(photo_id("stranger"), {"action": "set-name", "thing": "t0", "name": "Rex"})
    assert (found(reader, 'person:"Old Rex"'), found(reader, "person:Rex")) == ({"named"}, {"stranger"})


def test_other_names_work_in_searches_corrections_and_rules(reader, editor):
    editor.add_rule(
        "gran", 'CONSTRUCT { ?photo tr:tag "nan" } WHERE { ?photo tr:features [ skos:altLabel "grandma" ] }'
    )
    edit = editor.set_other_names(MARIE, ["grandma", "Mémé"])
    assert found(reader, "my grandma riding a horse") == found(reader, "meme to the left of Pierre") == {"rides"}
    assert found(reader, "tag:nan") == {"rides", "listed"}
    editor.correct(photo_id("maiden"), {"action": "set-name", "thing": "t1", "name": "Grandma"})
    assert counts(reader)[MARIE] == 3
    editor.undo(edit["id"])
    assert (counts(reader)[MARIE], found(reader, "tag:nan")) == (2, set())


def test_somebody_hidden_is_not_offered_and_is_still_found(reader, editor):
    editor.hide_person(PIERRE)
    searcher = Searcher(reader)
    offered = [*searcher.search("", facets=True).facets["person"], *searcher.complete("pie")]
    assert PIERRE not in [*counts(reader), *(option.label for option in offered)]
    assert found(reader, "Pierre") == {"rides"}
    editor.rename_person(PIERRE, "Peter")
    assert "Peter" not in counts(reader)
    editor.merge_people("Peter", "Twin")
    assert counts(reader)["Twin"] == 2


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        (lambda editor: editor.rename_person("Pierre", "Peter"), "Did you mean Pierre Curie"),
        (lambda editor: editor.rename_person(PIERRE, " "), "Give a name"),
        (lambda editor: editor.rename_person(PIERRE, "?!"), "a letter or a digit"),
        (lambda editor: editor.merge_people(PIERRE, "pierre curie"), "themselves"),
        (lambda editor: editor.set_other_names(PIERRE, "grandpa"), "as a list"),
        (lambda editor: editor.answer_suggestions("Rex", [], confirm=True), "from 1 to"),
    ],
)
def test_a_wrong_edit_is_refused(editor, edit, says):
    with pytest.raises((InvalidInput, NotFound), match=says):
        edit(editor)
    assert editor.person_edits() == []


def test_suggestions_come_likeliest_first_and_match_only_once_confirmed(reader, editor, monkeypatch):
    assert suggested(reader) == ["close", "pair", "same day", "other day"]
    assert found(reader, "Rex") == {"named"}
    batch = editor.answer_suggestions("rex", [(photo_id("close"), "t0"), (photo_id("pair"), "t0")], confirm=True)
    assert (found(reader, "Rex"), suggested(reader)) == ({"named", "close", "pair"}, ["same day", "other day"])
    editor.undo(batch["id"])
    assert found(reader, "Rex") == {"named"}
    monkeypatch.setattr(name_suggestions, "MOST_PHOTOS", 2)
    assert suggested(reader) == ["close", "pair"]


def test_a_video_is_asked_about_and_counted_once_and_a_hidden_photo_not_at_all(reader, editor):
    film = make_video(looking("film", ("rex", 0.3)), looking("later", ("rex", 0.1)))
    write_library(reader.layout.root, [film])
    editor.mark(Mark.HIDDEN, [photo_id("close"), photo_id("maiden")])
    first = Searcher(reader).name_suggestions("Rex")[0]
    assert (first.thing, first.picture.frame) == ("f1-t0", 1)
    assert suggested(reader) == ["film", "pair", "same day", "other day"]
    editor.answer_suggestions("Rex", [(film.id, "f1-t0")], confirm=False)
    assert "film" not in suggested(reader)
    editor.answer_suggestions("Rex", [(film.id, "f0-t0"), (film.id, "f1-t0")], confirm=True)
    assert (counts(reader)["Rex"], "Maria Skłodowska" in counts(reader)) == (2, False)


def test_all_of_it_is_in_the_backup_and_in_the_dated_copy(reader, editor, tmp_path):
    editor.answer_suggestions("Rex", [(photo_id("close"), "t0")], confirm=False)
    editor.rename_person("Rex", "King")
    editor.set_other_names("King", ["the boss"])
    editor.hide_person("Twin")
    editor.close()
    assert "close" not in suggested(reader, "King")
    export_library(reader, tmp_path / "all.nq")
    import_library(tmp_path / "restored", tmp_path / "all.nq")
    with Writer(write_library(tmp_path / "ingested again", SCENES)) as writer:
        import_copy(writer, copy_paths(reader.layout)[-1])
    for root in (tmp_path / "restored", tmp_path / "ingested again"):
        with Reader(root) as other:
            assert Searcher(other).people() == Searcher(reader).people()
            assert suggested(other, "the boss") == suggested(reader, "King")


def test_pruning_somebodys_last_photo_erases_their_edits(reader, editor):
    editor.rename_person("Twin", "qzxjvkwname")
    editor.set_other_names("qzxjvkwname", ["wvzkjxqother"])
    kept = editor.rename_person("Rex", "King")
    editor.close()
    reader.close()
    with Writer(reader.layout.root) as writer:
        writer.remove([photo_id("twin")])
    stored = b"".join(contents_of(reader.layout.root).values())
    assert b"qzxjvkwname" not in stored
    assert b"wvzkjxqother" not in stored
    assert [edit["id"] for edit in editor.person_edits()] == [kept["id"]]


@settings(max_examples=100)
@given(st.lists(st.tuples(*[st.sampled_from(["Ann", "ann", "Bo", "Cy"])] * 2), max_size=6), st.integers(0, 6))
def test_a_name_follows_each_later_rename_in_turn(renames, said):
    directory = PeopleDirectory(tuple(Rename(str(at), str(at), "", *pair) for at, pair in enumerate(renames)))
    name = "Ann"
    for old, new in renames[said:]:
        name = new if person_key(old) == person_key(name) else name
    assert directory.name_now("Ann", str(said)) == name
