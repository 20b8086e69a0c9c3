from dataclasses import replace

import pytest

from kg.editor import Editor
from kg.errors import Conflict, InvalidInput, NotFound
from kg.reader import Reader
from kg.writer import Writer
from tests.kg.corrections.making import OneTown
from tests.scenes import SEOUL, graph_of, make_scene, photos_matching, photos_where, write_library

SCENES = [
    make_scene("walk", ["Person", "Dog"], [(0, "holds", 1)], taken="2021-07-04T10:15:00"),
    make_scene("pack", ["Dog", "Dog", "Person", "Person"], [(2, "holds", 0), (3, "holds", 1)], taken="2021"),
    make_scene("view", ["Boat"], latitude=37.5, longitude=127.0, places=SEOUL),
]
IDS = WALK, PACK, VIEW = [scene.id for scene in SCENES]
ENDS = {"subject": "person", "object": "dog"}


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    root = write_library(tmp_path_factory.mktemp("batches"), SCENES)
    with Reader(root, gazetteer=OneTown()) as reader, Editor(reader, patience=60) as editor:
        yield reader, editor


@pytest.fixture
def reader(opened):
    return opened[0]


@pytest.fixture
def editor(opened):
    yield opened[1]
    for batch in opened[1].batches():
        opened[1].undo(batch["id"])


def test_a_batch_is_undone_as_a_whole_or_on_one_photo(reader, editor):
    before = graph_of(reader.layout.root)
    batch = editor.correct_all(IDS, {"action": "add-keyword", "keyword": "Box 12"})
    assert (batch["photos"], batch["applied"]) == (3, True)
    assert photos_matching(reader, 'keyword:"Box 12"') == set(IDS)
    single = editor.correct(WALK, {"action": "set-rating", "rating": 4})
    assert [(each["id"], each["photos"]) for each in editor.batches()] == [(single["id"], 1), (batch["id"], 3)]

    [own] = editor.corrections(PACK)
    assert (own["batch"], editor.undo(own["id"])["photos"]) == (batch["id"], 1)
    assert photos_where(reader, "[] a tr:Correction ; tr:corrects ?photo") == {WALK, VIEW}
    assert [editor.undo(each["id"])["photos"] for each in (batch, single)] == [2, 1]
    assert graph_of(reader.layout.root) == before


@pytest.mark.parametrize(
    ("request_", "changed", "sentence", "matches"),
    [
        ({"action": "reject-thing", "thing": "animals"}, [WALK, PACK], "dog", []),
        ({"action": "reject-thing", "thing": "thing"}, IDS, "boat or person", []),
        ({"action": "add-class", "thing": "dog", "kind": "cat"}, [WALK, PACK], "two cats", [PACK]),
        ({"action": "add-thing", "kind": "boat"}, [WALK, PACK], "boat", IDS),
        ({"action": "reject-relation", "predicate": "holds", **ENDS}, [WALK, PACK], "person holding dog", []),
        ({"action": "add-relation", "predicate": "feeds", **ENDS}, [WALK], "person feeding dog", [WALK]),
        ({"action": "set-name", "thing": "dog", "name": "Rex"}, [WALK], "person:Rex", [WALK]),
        ({"action": "add-person", "name": "Anna"}, IDS, "person:Anna", IDS),
        ({"action": "shift-time", "by": "+9h"}, [WALK], "in the evening", [WALK]),
    ],
)
def test_a_batch_leaves_the_photos_where_it_has_no_clear_meaning(reader, editor, request_, changed, sentence, matches):
    batch = editor.correct_all(IDS, request_)
    assert (batch["photos"], set(batch["unchanged"])) == (len(changed), set(IDS) - set(changed))
    assert photos_matching(reader, sentence) == set(matches)


@pytest.mark.parametrize(
    ("photos", "request_", "error"),
    [
        ([*IDS, "0" * 16], {"action": "set-rating", "rating": 3}, NotFound),
        (IDS, {"action": "reject-thing", "thing": "t1"}, InvalidInput),
        (IDS[:2], {"action": "reject-relation", "subject": "t0", "predicate": "holds", "object": "t1"}, InvalidInput),
        (IDS, {"action": "set-place", "place": "Addo", "position": "ask"}, Conflict),
        (IDS, {"action": "reject-thing", "thing": "zebra"}, NotFound),
        ([], {"action": "set-rating", "rating": 3}, NotFound),
    ],
)
def test_a_batch_is_all_or_nothing(editor, photos, request_, error):
    with pytest.raises(error):
        editor.correct_all(photos, request_)
    assert editor.corrections() == []


def test_a_running_ingest_applies_a_batch_and_an_edited_copy_stays_in_it(tmp_path):
    copy = replace(SCENES[0], id="0" * 16)
    with Writer(tmp_path) as writer, Reader(tmp_path) as reader, Editor(reader, patience=0) as editor:
        writer.put(SCENES)
        writer.publish()
        batch = editor.correct_all(IDS, {"action": "set-title", "title": "Lisbon"})
        assert not batch["applied"]
        writer.put([copy])
        writer.copy_corrections(WALK, copy.id)
        writer.tick()
        assert photos_matching(reader, '"Lisbon"') == {*IDS, copy.id}
        assert editor.undo(batch["id"])["photos"] == 4
        # The second goes by the first, which searches do not show yet.
        editor.correct_all(IDS, {"action": "add-class", "thing": "dog", "kind": "cat"})
        assert editor.correct_all(IDS, {"action": "reject-thing", "thing": "pet"})["photos"] == 2
        with pytest.raises(NotFound):
            editor.correct_all(IDS, {"action": "reject-thing", "thing": "dog"})


def test_a_batch_shifts_and_places_photos_as_earlier_corrections_left_them(reader, editor):
    editor.correct(VIEW, {"action": "set-date", "taken": "1999-12-31"})
    editor.correct(WALK, {"action": "set-date", "taken": None})
    editor.correct(VIEW, {"action": "reject-thing", "thing": "t0"})
    assert set(editor.correct_all(IDS, {"action": "shift-time", "by": "+1d"})["unchanged"]) == {WALK, PACK}
    assert reader.photo(VIEW)["taken"] == "2000-01-01"
