import errno
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

from kg.errors import StorageError
from kg.reader import Reader
from kg.search.index import writer as index
from kg.storage.graph_buffer import GraphBuffer
from kg.storage.transaction import WriteTransaction
from kg.writer import Writer
from tests.scenes import SEOUL, graph_of, make_scene, photo_id, photos_matching, photos_where, write_library

SCENES = [make_scene(str(n), ["Person", "Horse"], [(0, "rides", 1)], places=SEOUL, taken="2021-07") for n in range(4)]
IDS = {scene.id for scene in SCENES}
ROOT = Path(__file__).parents[3]

WRITES_FOREVER = """
import itertools, sys
from kg.writer import Writer
from tests.scenes import SEOUL, make_scene

with Writer(sys.argv[1]) as writer:
    print(flush=True)
    for n in itertools.count(writer.records.count()):
        writer.put([make_scene(str(n), ["Person", "Horse"], [(0, "rides", 1)], places=SEOUL, taken="2021-07")])
        print(n, flush=True)
        if n % 3 == 0:
            writer.publish()
"""


@pytest.fixture
def library(tmp_path):
    return write_library(tmp_path / "library", SCENES)


def whole_photos(root):
    """Their ids, having checked that the index, the graph and the records agree."""
    with Reader(root) as reader:
        with reader.view() as view:
            ids = set(view.catalogue.ids())
            assert set(view.records.ids()) == ids
        assert photos_where(reader, "?photo a tr:Photo") == ids
        assert photos_where(reader, "?photo tr:depicts [ tr:on [ a tr:Animal ] ] ; tr:season []") == ids
        assert photos_matching(reader, "person riding horse") == ids
    return ids


def test_after_kill_9_the_library_opens_and_nothing_that_was_put_is_lost(library):
    rng, put = random.Random(7), set(IDS)
    for _ in range(4):
        with subprocess.Popen(
            [sys.executable, "-c", WRITES_FOREVER, library], stdout=subprocess.PIPE, cwd=ROOT
        ) as child:
            assert child.stdout.readline()
            time.sleep(rng.uniform(0.05, 0.6))
            child.kill()
            put |= {photo_id(number) for number in child.stdout.read().decode().split()}
        assert whole_photos(library) >= IDS
    write_library(library, [])
    assert whole_photos(library) >= put
    assert [path.name[:8] for path in (library / "graph").iterdir()] == ["snapshot"]


@pytest.mark.parametrize(
    ("owner", "step", "error"),
    [
        (index, "put", sqlite3.OperationalError("database or disk is full")),
        (GraphBuffer, "save", OSError(errno.ENOSPC, "No space left on device")),
    ],
)
def test_a_full_disk_is_named_and_the_next_run_finishes(tmp_path, monkeypatch, owner, step, error):
    library = write_library(tmp_path / "library", SCENES[:1])

    def fail(*_, **__):
        raise error

    with monkeypatch.context() as patch, pytest.raises(StorageError, match="disk is full"), Writer(library) as writer:
        writer.put(SCENES[1:2])
        patch.setattr(owner, step, fail)
        writer.put(SCENES[2:3])
    assert whole_photos(library) >= {SCENES[0].id, SCENES[1].id}
    assert whole_photos(write_library(library, SCENES[2:])) == IDS


WRITES_UNTIL_REFUSED = """
import resource, sys
from kg.errors import StorageError
from kg.writer import Writer
from tests.scenes import SEOUL, make_scene

resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]), int(sys.argv[2])))
try:
    with Writer(sys.argv[1]) as writer:
        writer.put(make_scene(str(n), ["Person", "Horse"], [(0, "rides", 1)], taken="2021-07") for n in range(40))
except StorageError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("largest_file", [1000, 40_000, 100_000])
def test_writes_that_the_system_really_refuses(library, largest_file):
    command = [sys.executable, "-B", "-c", WRITES_UNTIL_REFUSED, library, str(largest_file)]
    assert "Could not write" in subprocess.check_output(command, cwd=ROOT, text=True)
    assert whole_photos(library) >= IDS


READS_WITH_NO_ROOM = """
import resource, sys
from kg.reader import Reader
from tests.scenes import photos_matching

resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
with Reader(sys.argv[1]) as reader:
    print(reader.status()["photos"], *photos_matching(reader, "horse"))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_library_can_be_searched_when_not_a_byte_can_be_written(library):
    command = [sys.executable, "-B", "-c", READS_WITH_NO_ROOM, library]
    count, *found = subprocess.check_output(command, cwd=ROOT, text=True).split()
    assert (int(count), set(found)) == (len(IDS), IDS)


def test_ctrl_c_in_the_middle_of_a_photo_keeps_the_ones_before(tmp_path, monkeypatch):
    store = WriteTransaction.store

    def interrupted(transaction, built, *arguments, **options):
        changed = store(transaction, built, *arguments, **options)
        if built.graphs[0].id == SCENES[2].id:
            raise KeyboardInterrupt
        return changed

    monkeypatch.setattr(WriteTransaction, "store", interrupted)
    with pytest.raises(KeyboardInterrupt), Writer(tmp_path) as writer:
        for scene in SCENES:
            writer.put([scene])
    assert whole_photos(tmp_path) == {scene.id for scene in SCENES[:2]}


def delete_index(library):
    for path in library.glob("index.sqlite*"):
        path.unlink()


def overwrite_index(library):
    (library / "index.sqlite").write_bytes(b"not a database" * 1000)


def age_index(library):
    with sqlite3.connect(library / "index.sqlite") as db:
        db.execute("UPDATE library SET value = 'old' WHERE key = 'version'")
    db.close()


def delete_graph(library):
    shutil.rmtree(next(library.glob("graph/snapshot-*")))


@pytest.mark.parametrize("harm", [delete_index, overwrite_index, age_index, delete_graph])
def test_a_reader_alone_rebuilds_what_is_derived(library, harm):
    before = graph_of(library)
    harm(library)
    assert whole_photos(library) == IDS
    assert graph_of(library) == before


def test_damage_deep_in_the_index_is_mended_when_it_is_met(library):
    with sqlite3.connect(library / "index.sqlite") as db:
        page = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'catalogue_photos'").fetchone()[0]
        size = db.execute("PRAGMA page_size").fetchone()[0]
    db.close()
    with (library / "index.sqlite").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    with Writer(library) as writer:
        assert writer.reason(everything=True).photos == len(IDS)
    assert whole_photos(library) == IDS


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot delete an open file")
def test_an_index_deleted_under_a_running_app_and_ingest_comes_back(library):
    with Reader(library) as reader, Writer(library) as writer:
        assert photos_matching(reader, "horse") == IDS
        writer.put([make_scene("new", ["Dog"])])
        delete_index(library)
        writer.tick()
        assert photos_matching(reader, "animal") == IDS | {photo_id("new")}
