import sqlite3
from contextlib import closing

from kg.editor import Editor
from kg.reader import Reader
from kg.storage import graph_buffer
from kg.storage.graph_buffer import GraphBuffer
from kg.storage.record_store import RecordStore
from tests.scenes import ADDO, SEOUL, graph_of, make_scene, photos_matching, write_library

SAME, RETITLED, REANALYSED, UNDONE = (make_scene(name, ["Dog"], places=SEOUL, title='A "dog"\n') for name in "abcd")


def as_from_another_release(library):
    with closing(sqlite3.connect(library / "index.sqlite")) as db, db:
        db.execute("UPDATE library SET value = 'old' WHERE key = 'version'")


def test_an_upgrade_writes_only_the_graphs_that_differ(tmp_path, monkeypatch):
    library = write_library(tmp_path / "library", [SAME, RETITLED, REANALYSED, UNDONE])
    with Reader(library) as reader, Editor(reader) as editor:
        correction = editor.correct(UNDONE.id, {"action": "add-thing", "kind": "Cat"})
    now = [SAME, make_scene("b", ["Dog"], places=ADDO, title="New"), make_scene("c", ["Horse"]), UNDONE]
    with closing(RecordStore(library / "record.sqlite")) as records:
        records.put(now[1:3])
        records.remove_correction(correction["id"])
    as_from_another_release(library)
    written, replace = [], GraphBuffer.replace
    monkeypatch.setattr(GraphBuffer, "replace", lambda *a, **k: written.append(a[1]) or replace(*a, **k))

    upgraded = graph_of(library)
    assert {scene.id for scene in now if any(scene.id in graph for graph in written)} == {s.id for s in now[1:]}
    assert upgraded == graph_of(write_library(tmp_path / "fresh", now))
    with Reader(library) as reader:
        assert photos_matching(reader, "dog") == {SAME.id, RETITLED.id, UNDONE.id}


def test_a_graph_with_a_photo_that_the_record_lacks_is_not_built_on(tmp_path):
    library = write_library(tmp_path / "library", [SAME, RETITLED])
    with closing(RecordStore(library / "record.sqlite")) as records:
        records.remove([RETITLED.id])
        records.forget_removed()
    as_from_another_release(library)
    assert graph_of(library) == graph_of(write_library(tmp_path / "fresh", [SAME]))


def test_a_graph_that_is_being_loaded_can_be_replaced(tmp_path, monkeypatch):
    versions = [make_scene(str(number % 3), [kind]) for number, kind in enumerate(["Dog", "Cat", "Horse", "Cow"] * 3)]
    expected = graph_of(write_library(tmp_path / "at once", versions[-3:]))
    monkeypatch.setattr(graph_buffer, "MOST_WAITING", 2)
    assert graph_of(write_library(tmp_path / "in turns", versions)) == expected
