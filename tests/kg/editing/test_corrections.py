from dataclasses import replace

import pytest

from kg.editor import Editor
from kg.errors import NotFound
from kg.reader import Reader
from kg.writer import Writer
from tests.kg.corrections.making import (
    RIDE,
    RIDE_BY_NEW_WEIGHTS,
    OneTown,
)
from tests.scenes import (
    graph_of,
    photos_matching,
    photos_where,
    write_library,
)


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


def test_a_correction_of_a_thing_that_was_undone_is_listed_as_unapplied(tmp_path):
    with Reader(write_library(tmp_path, [RIDE])) as reader, Editor(reader, patience=60) as editor:
        helmet = editor.correct(RIDE.id, {"action": "add-thing", "kind": "helmet"})["id"]
        editor.correct(
            RIDE.id, {"action": "add-relation", "subject": "t0", "predicate": "wears", "object": f"u{helmet}"}
        )
        editor.undo(helmet)
        [wears] = editor.corrections()
        assert (wears["applied"], wears["unapplied"]) == (False, "You undid adding the thing that it names.")
        assert reader.photo(RIDE.id)["corrections"] == [wears]
        assert not editor.state()["needs_reason"]
