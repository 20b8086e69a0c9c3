import threading
import time

import pytest
from pyoxigraph import Store

from kg.editor import Editor
from kg.reader import Reader
from kg.storage import compaction, graph_buffer
from kg.storage.compaction import Compaction
from kg.storage.graph_base import base_of
from kg.writer import Writer
from tests.scenes import graph_of, make_scene, photos_matching, photos_where, write_library

DOGS = [make_scene(str(number), ["Dog"]) for number in range(3)]
CAT = {"action": "add-thing", "kind": "Cat"}


def snapshot_of(library):
    with Reader(library) as reader, reader.view() as view:
        return view.snapshot


def table_bytes(store):
    return sum(path.stat().st_size for path in store.glob("*.sst"))


@pytest.fixture
def library(tmp_path, monkeypatch):
    """Compacted, as after an ingest."""
    monkeypatch.setattr(compaction, "MANY_PHOTOS", 2)
    return write_library(tmp_path / "library", DOGS)


def test_the_wait_lasts_as_long_as_the_files_change(tmp_path, monkeypatch):
    polls, sleep, tester = [], time.sleep, threading.current_thread()

    def grow(seconds):
        if threading.current_thread() is not tester:
            return sleep(seconds)
        polls.append(None)
        return (tmp_path / "1.sst").write_bytes(bytes(min(len(polls), 15)))

    monkeypatch.setattr(time, "sleep", grow)
    compaction.wait_until_still(tmp_path)
    assert len(polls) > 20


def test_compacting_a_small_graph_shrinks_it_and_keeps_its_quads(library, tmp_path):
    quads, loose = set(Store.read_only(str(snapshot_of(library)))), Store(tmp_path / "loose")
    loose.extend(quad for quad in quads if "_:" not in str(quad))
    loose.backup(copy := tmp_path / "copy")
    assert compaction.compact(Compaction(copy), lambda: True) is None
    compacted = compaction.compact(Compaction(copy), lambda: False)
    assert set(Store.read_only(str(compacted))) == set(loose)
    assert table_bytes(compacted) < 0.8 * table_bytes(copy)


def test_merging_in_place_leaves_a_base_with_the_same_quads_in_one_file_a_table(library, tmp_path):
    with Reader(library) as reader, Editor(reader, patience=60) as editor:
        editor.correct(DOGS[0].id, CAT)
    quads = set(published := Store.read_only(str(snapshot_of(library))))
    published.backup(copy := tmp_path / "copy")
    before = len(list(copy.glob("*.sst")))
    compaction.merge_in_place(Compaction(copy, whole=True))
    base_of(copy).copy_to(tmp_path / "next", linking=True)
    assert set(Store(tmp_path / "next")) == quads
    assert len(list(copy.glob("*.sst"))) < before - 5


def test_corrections_and_their_undo_are_all_made_on_one_base(library):
    before, base = graph_of(library), base_of(snapshot_of(library))
    with Reader(library) as reader, Editor(reader, patience=60) as editor:
        made = [editor.correct(dog.id, CAT) for dog in DOGS]
        assert photos_where(reader, "?photo tr:depicts [ a tr:Cat ]") == {dog.id for dog in DOGS}
        for correction in made:
            editor.undo(correction["id"])
    assert graph_of(library) == before
    assert base_of(snapshot_of(library)).name == base.name
    assert len(list(snapshot_of(library).glob("*.sst"))) <= 2 * compaction.count_tables(base.files)


def test_a_base_is_given_up_when_its_edits_are_many(library, monkeypatch):
    monkeypatch.setattr(graph_buffer, "_LEAST_BULK_BYTES", 5000)
    bases = []
    with Reader(library) as reader, Editor(reader, patience=60) as editor:
        for dog in DOGS:
            editor.correct(dog.id, CAT)
            bases.append(base_of(snapshot_of(library)))
        assert photos_where(reader, "?photo tr:depicts [ a tr:Cat ]") == {dog.id for dog in DOGS}
    assert bases[0].edits and bases[0].name != bases[-1].name


def test_a_folder_that_another_program_put_in_the_snapshot_is_passed_over(library):
    (snapshot_of(library) / "@eaDir").mkdir()
    with Reader(library) as reader, Editor(reader, patience=60) as editor:
        editor.correct(DOGS[0].id, CAT)
        assert photos_where(reader, "?photo tr:depicts [ a tr:Cat ]") == {DOGS[0].id}


def test_a_compaction_that_is_cut_short_leaves_nothing_behind(library):
    graph = snapshot_of(library).parent
    with Writer(library) as writer:
        writer.in_a_hurry = lambda: any(graph.glob("*.reloaded"))
        writer.put(make_scene(f"more {number}", ["Dog"]) for number in range(40))
    assert not list(graph.glob("scratch-*"))


def test_a_damaged_list_of_edits_is_rebuilt(library):
    with Reader(library) as reader, Editor(reader, patience=60) as editor:
        editor.correct(DOGS[0].id, CAT)
        [listing] = snapshot_of(library).glob("base.json.gz")
        listing.write_bytes(listing.read_bytes()[:-20] + bytes(20))
        editor.correct(DOGS[1].id, CAT)
        assert photos_where(reader, "?photo tr:depicts [ a tr:Cat ]") == {DOGS[0].id, DOGS[1].id}


@pytest.mark.parametrize("replaces_the_base", [False, True])
def test_corrections_are_applied_during_compaction_and_outlast_it(tmp_path, monkeypatch, replaces_the_base):
    library, seen = write_library(tmp_path / "library", DOGS[:1]), []
    monkeypatch.setattr(compaction, "MANY_PHOTOS", 2)
    monkeypatch.setattr(graph_buffer, "_LEAST_BULK_BYTES", 1 if replaces_the_base else 4000)
    with Reader(library) as reader, Editor(reader, patience=0) as editor:

        def correct_meanwhile():
            if not seen:
                editor.correct(DOGS[0].id, CAT)
            seen.append(photos_matching(reader, "cat"))
            return False

        for scenes, compacts in ([make_scene("0", ["Dog", "Horse"])], False), (DOGS, True):
            with Writer(library) as writer:
                writer.in_a_hurry = correct_meanwhile
                writer.put(scenes)
            assert bool(seen) == compacts
        assert seen[1] == photos_where(reader, "?photo tr:depicts [ a tr:Cat ]") == {DOGS[0].id}
        assert photos_where(reader, "?photo tr:depicts [ a tr:Dog ]") == {dog.id for dog in DOGS}
