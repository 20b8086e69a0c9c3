import json
import stat
import sys
import threading
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

from kg.errors import LibraryBusy, NoLibrary, NotFound, StorageError
from kg.model.analysis import Thing, WeakDetection
from kg.model.metadata import Place
from kg.model.photo import File
from kg.model.sources import Source, SourceKind
from kg.reader import Reader
from kg.storage.progress import Progress
from kg.storage.record_database import create_database
from kg.storage.record_store import RecordStore, SkippedFile
from kg.storage.serialisation import dump_photo, load_photo
from kg.writer import Writer
from ontology.ntriples import as_lines
from tests.scenes import (
    ADDO,
    SEOUL,
    graph_of,
    make_scene,
    photos_matching,
    photos_where,
    reasoner_for,
    write_library,
)

RIDE = make_scene("ride", ["Person", "Horse"], [(0, "rides", 1), (0, "wears", 1)], places=SEOUL, taken="2021-07-04")
DOG = make_scene("dog", ["Dog"], path='/photos/caf\udce9 #1/dog\'s "day".jpg', places=ADDO)


@pytest.fixture
def library(tmp_path):
    return write_library(tmp_path / "library", [RIDE, DOG])


def snapshots_in(library):
    return sorted(path.name for path in (library / "graph").iterdir() if not path.name.startswith("lease-"))


texts = st.text(st.characters(exclude_categories=()), max_size=12).filter(lambda t: json.loads(json.dumps(t)) == t)
scores = st.floats(0, 1)


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    create_database(path := tmp_path_factory.mktemp("record") / "record.sqlite")
    with closing(RecordStore(path)) as opened:
        yield opened


@settings(max_examples=60)
@given(text=texts, score=scores, latitude=st.floats(-90, 90), keywords=st.lists(texts, max_size=3))
def test_any_scene_comes_back_whole_and_makes_valid_rdf(records, text, score, latitude, keywords):
    scene = make_scene(
        "any",
        [Thing("Person", score, (score, 0, 1 - score, 1), (("Child", score),)), Thing("Sky", score)],
        [(0, "under", 1, score)],
        hints=[WeakDetection(score, "Dog"), WeakDetection(score, "Dog", "in", "Water")],
        caption=text,
        path=f"/{text}/{text}",
        models={"predicates": "a b/c@<1>"},
        title=text,
        keywords=tuple(keywords),
        latitude=latitude,
        longitude=-latitude,
        places=(Place(text, "town", text, tuple(keywords)),),
        sources={"title": Source(SourceKind.XMP, text)},
    )
    records.put([replace(scene, files=()), scene])
    assert records.get(scene.id).record == scene
    assert load_photo(dump_photo(records.get(scene.id))) == (scene, ())
    with reasoner_for() as reasoner:
        triples = reasoner.derive(scene).triples
    assert len(list(parse(as_lines(triples), RdfFormat.N_TRIPLES))) == len(triples)


def test_the_graph_holds_what_was_seen_and_inferred_and_nothing_bulky(library):
    with Reader(library) as reader:
        pattern = """?photo tr:depicts ?p, ?h ; tr:takenIn [ rdfs:label "Asia"@en ] ; tr:folder "photos" .
            ?p tr:on ?h ; tr:centreX 0.25 ; tr:region "xywh=percent:0,25,50,50" . ?h a tr:Animal .
            [] rdf:subject ?p ; rdf:predicate tr:rides ; rdf:object ?h ; tr:score 0.8 ; prov:wasAttributedTo []"""
        assert photos_where(reader, pattern) == {RIDE.id}
        assert photos_where(reader, "?photo tr:depicts [ tr:wears [] ]") == set()
        assert reader.status()["rejections"] == [{"relation": "person wears horse", "count": 1}]
        assert reader.stored(DOG.id).record == DOG
        assert reader.photo_ids_at(DOG.files[0].path) == [DOG.id]
        with pytest.raises(NotFound):
            reader.photo("not > an id")
    quads = graph_of(library)
    assert max(map(len, quads)) < 400
    assert len({quad.rsplit(" ", 1)[0] for quad in quads}) == len(quads), "a triple in two graphs is counted twice"


def test_replacing_and_removing_leave_no_trace(library, tmp_path):
    cat = make_scene("ride", ["Cat"])
    with Writer(library) as writer:
        thumbnail = writer.layout.thumbnail(DOG.id)
        thumbnail.parent.mkdir()
        thumbnail.write_bytes(b"picture")
        writer.put([cat])
        writer.remove([DOG.id, "f" * 16])
        assert (writer.get(cat.id), writer.get(DOG.id)) == (cat, None)
    assert graph_of(library) == graph_of(write_library(tmp_path / "fresh", [cat]))
    assert not thumbnail.exists()


def test_files_and_skipped_files_are_kept(library):
    gone = replace(DOG.files[0], missing=True, modified_ns=-(10**19))
    moved = File("/moved/ride.jpg", 1, 2, "hash", seen_ns=5)
    versions = dict.fromkeys(DOG.results, "test")
    broken = SkippedFile("/photos/\udcff.jpg", "The file is empty.", 0, 7)
    with Writer(library) as writer:
        writer.put_files({DOG.id: [gone], RIDE.id: [moved]})
        writer.skip(broken)
        writer.skip(SkippedFile("/mended.jpg", "Cut short."))
        writer.forget_skipped(["/mended.jpg"])
    with Writer(library) as writer:
        assert sorted(writer.records.entries()) == sorted(
            [(DOG.id, gone, versions, None), (RIDE.id, moved, versions, None)]
        )
        assert (writer.records.skipped(), writer.get(DOG.id).files) == ([broken], (gone,))
    with Reader(library) as reader:
        assert reader.status()["missing"] == [gone.path]
        assert photos_matching(reader, "dog") == {DOG.id}
        assert photos_where(reader, '?photo tr:folder "moved"') == {RIDE.id}


def test_a_writer_that_changes_nothing_publishes_nothing(library):
    before = snapshots_in(library)
    with Writer(library) as writer:
        writer.tick()
    assert snapshots_in(library) == before
    assert len(before) == 1


def test_one_writer_at_a_time_and_its_progress_shows(library):
    with Reader(library) as reader:
        with Writer(library) as writer:
            writer.report_progress(Progress("ingest", 1, 10))
            assert reader.progress() == Progress("ingest", 1, 10)
            with pytest.raises(LibraryBusy, match="already writing"), Writer(library, wait=0):
                pass
        assert reader.progress() is None


def test_a_view_keeps_its_snapshot_until_it_is_done(library):
    with Reader(library) as reader:
        with reader.view() as view:
            for name in ("one", "two"):
                write_library(library, [make_scene(name)])
            assert len(snapshots_in(library)) == 2
            assert (
                view.catalogue.count()
                == len(list(view.store.query("SELECT * { GRAPH ?g { ?g a <urn:triptych:Photo> } }")))
                == 2
            )
        assert reader.status()["photos"] == 4
        assert len(snapshots_in(library)) == 1


def test_readers_always_find_index_and_store_agreeing(library):
    failures, done = [], threading.Event()

    def read(reader):
        while not done.wait(0.01):
            try:
                with reader.view() as view:
                    stored = view.store.query("SELECT * { GRAPH ?g { ?g a <urn:triptych:Photo> } }")
                    assert len(list(stored)) == view.catalogue.count()
                    del stored
            except Exception as error:
                failures.append(repr(error))

    with Reader(library) as one, Reader(library) as other, Writer(library) as writer:
        threads = [threading.Thread(target=read, args=(reader,)) for reader in (one, one, other)]
        for thread in threads:
            thread.start()
        try:
            for number in range(8):
                writer.put([make_scene(str(number), ["Dog"])])
                writer.publish()
        finally:
            done.set()
            for thread in threads:
                thread.join()
    assert failures == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_the_folder_is_private(tmp_path):
    tmp_path.chmod(0o755)
    assert stat.S_IMODE(write_library(tmp_path, []).stat().st_mode) == 0o700


def test_a_newer_format_is_refused_untouched(library):
    (library / "library.json").write_text('{"format": 99}')
    before = sorted(library.rglob("*"))
    with pytest.raises(StorageError, match="newer Triptych"):
        Reader(library)
    with pytest.raises(StorageError, match="newer Triptych"), Writer(library):
        pass
    assert sorted(library.rglob("*")) == before


def test_no_library_is_made_unless_asked(tmp_path):
    with pytest.raises(NoLibrary):
        Reader(tmp_path / "none")
    assert not (tmp_path / "none").exists()
    with Reader(write_library(tmp_path / "new", [])) as reader:
        assert reader.status()["photos"] == 0


def test_lost_records_are_not_passed_off_as_an_empty_library(library):
    (library / "record.sqlite").unlink()
    with pytest.raises(StorageError, match="backup"), Reader(library) as reader:
        reader.status()
