import errno
import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from pyoxigraph import Store

from kg.editor import Editor
from kg.errors import InvalidInput, RecordDamaged
from kg.exchange.copy_import import import_copy
from kg.exchange.rdf_export import export_library
from kg.exchange.rdf_import import import_library
from kg.layout import Layout
from kg.reader import Reader
from kg.storage import dated_copies
from kg.storage.progress import Progress
from kg.writer import Writer
from tests.folders import contents_of, in_own_mounts
from tests.scenes import ADDO, SEOUL, graph_of, make_scene, photos_matching, write_library

SCENES = [make_scene(str(n), ["Person", "Horse"], [(0, "rides", 1)], places=SEOUL, taken="2021-07") for n in range(3)]
IDS = {scene.id for scene in SCENES}
RULE = 'CONSTRUCT { ?p tr:tag "equestrian" } { ?p tr:depicts [ tr:rides [] ] }'


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write_library(tmp_path_factory.mktemp("library"), SCENES)


@pytest.fixture
def library(original, tmp_path):
    return shutil.copytree(original, tmp_path / "library")


def add_to_each(root, kind):
    with Reader(root) as reader, Editor(reader, patience=60) as editor:
        return [editor.correct(scene.id, {"action": "add-thing", "kind": kind}) for scene in SCENES]


@pytest.fixture(scope="module")
def corrected(original, tmp_path_factory):
    root = shutil.copytree(original, tmp_path_factory.mktemp("corrected") / "library")
    add_to_each(root, "dog")
    return root


def opened_whole(root, kind="dog"):
    """Whether that took a rebuild."""
    repairs = []
    with Reader(root, on_repair=repairs.append) as reader:
        assert photos_matching(reader, kind) == IDS
        assert (reader.status()["corrections"], reader.progress()) == (len(IDS), None)
    return bool(repairs)


@pytest.mark.skipif(not shutil.which("rsync"), reason="needs rsync")
@pytest.mark.parametrize("moment", ["app open", "ingest", "reason", "commit"])
def test_a_copy_refreshed_at_a_quiet_moment_is_whole_whatever_the_last_one_left(library, tmp_path, moment):
    copy = tmp_path / "copy"

    def rsync(*_):
        # To the nanosecond: these steps are quicker than a person's.
        done = subprocess.run(["rsync", "-a", "--modify-window=-1", f"{library}/", copy])
        assert done.returncode in (0, 24)  # 24: a file vanished meanwhile, as the writer's scratch files do.

    with Reader(library) as app:
        app.status()
        with Writer(library) as writer:
            writer.put(SCENES[:1])
            writer.publish()
            writer.put(SCENES[1:])
            writer.report_progress(Progress("ingest", 1, 2))
            if moment == "reason":
                writer.reason(rsync, everything=True)
            elif moment == "ingest":
                rsync()
            elif moment == "commit":
                with writer.records.database.writing() as db:
                    db.execute("PRAGMA cache_size = 1")  # So that the journal is in use before the commit.
                    writer.records.put(SCENES)
                    rsync()
                assert (copy / "record.sqlite-journal").stat().st_size
        if moment == "app open":
            rsync()
    assert (copy / "index.sqlite-wal").stat().st_size
    add_to_each(library, "dog")
    rsync()
    assert not opened_whole(copy)
    assert graph_of(copy) == graph_of(library)
    add_to_each(copy, "cat")
    with Reader(copy) as reader:
        assert photos_matching(reader, "dog and cat") == IDS


def test_an_index_with_a_stale_log_or_from_another_time_is_rebuilt(library, tmp_path):
    earlier = shutil.copytree(library, tmp_path / "earlier")
    with Reader(library) as app:
        app.status()
        write_library(library, SCENES)
        stale_log = (library / "index.sqlite-wal").read_bytes()
    add_to_each(library, "dog")
    (library / "index.sqlite-wal").write_bytes(stale_log)
    assert opened_whole(library)
    shutil.copy(library / "record.sqlite", earlier)
    assert opened_whole(earlier)


def harm(path, how):
    size = path.stat().st_size
    if how == "remove":
        path.unlink()
    else:
        os.truncate(path, {"empty": 0, "halve": size // 2, "shorten": size - 1}[how])


@pytest.mark.parametrize("how", ["remove", "empty", "halve", "shorten"])
def test_a_damaged_record_is_refused_and_nothing_is_touched(library, how):
    harm(library / "record.sqlite", how)
    before = contents_of(library)
    with pytest.raises(RecordDamaged, match="backup"), Reader(library) as reader:
        reader.status()
    with pytest.raises(RecordDamaged, match="backup"), Writer(library):
        pass
    assert contents_of(library) == before


@pytest.mark.parametrize("how", ["remove", "halve"])
@pytest.mark.parametrize(
    "pattern",
    [
        *("library.json", "settings.json", "record.sqlite-journal", "copies/*", "index.sqlite", "index.sqlite-wal"),
        *("graph/*/CURRENT", "graph/*/MANIFEST-*", "graph/*/OPTIONS-*", "graph/*/*.sst"),
    ],
)
def test_harm_to_any_other_file_loses_nothing(corrected, tmp_path, pattern, how):
    library = shutil.copytree(corrected, tmp_path / "library")
    harm(max(library.glob(pattern), key=lambda path: path.stat().st_size), how)
    opened_whole(library)
    with Reader(library) as reader, reader.view() as view:
        assert view.store.query("ASK { GRAPH ?photo { ?thing a <urn:triptych:Dog> } }")


@pytest.mark.parametrize("name", ["backup.nq", "graph.ttl"])
def test_an_export_holds_a_correction_that_no_writer_has_applied(corrected, tmp_path, name):
    library = shutil.copytree(corrected, tmp_path / "library")
    with Writer(library) as writer, Reader(library) as reader, Editor(reader, patience=0) as editor:
        writer.put([make_scene("new", places=ADDO)])
        assert not editor.correct(SCENES[0].id, {"action": "set-caption", "caption": "Mine"})["applied"]
        editor.undo(editor.corrections(SCENES[1].id)[0]["id"])
        assert export_library(reader, tmp_path / name) == 4
    with Reader(library) as reader:
        export_library(reader, tmp_path / f"later-{name}")

    def quads_in(file):
        (store := Store()).load(path=tmp_path / file)  # A store gives each literal its canonical form.
        return {quad for quad in map(str, store) if "_:" not in quad and "last copy" not in quad}

    early, later = quads_in(name), quads_in(f"later-{name}")
    assert early == later
    assert any('"Mine"' in quad for quad in early)
    assert sys.platform == "win32" or stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o600


FROM_A_READ_ONLY_MOUNT = """
import subprocess, sys
from triptych import Library

library, backup = sys.argv[1:]
subprocess.run(["mount", "--bind", "-o", "ro", library, library], check=True)
with Library(library) as opened:
    print(opened.export(backup), opened.sparql("ASK { ?thing a tr:Dog }"))
"""


def test_a_library_is_exported_from_a_read_only_mount(corrected, tmp_path):
    assert in_own_mounts(FROM_A_READ_ONLY_MOUNT, corrected, tmp_path / "backup.nq").split() == ["3", "True"]
    import_library(tmp_path / "restored", tmp_path / "backup.nq")
    opened_whole(tmp_path / "restored")


ON_A_FULL_DISK = """
import shutil, subprocess, sys
from pathlib import Path
from triptych import Library, TriptychError

library, disk, backup, photo = sys.argv[1:]
subprocess.run(["mount", "-t", "tmpfs", "none", disk], check=True)
root = shutil.copytree(library, Path(disk, "library"))
used = shutil.disk_usage(disk).used
for room in (0, 100, 100_000):
    subprocess.run(["mount", "-o", f"remount,size={used + 1024 * room}", disk], check=True)
    with Library(root) as opened:
        try:
            print(opened.correct(photo, "set-caption", caption=f"Room for {room}")["applied"])
        except TriptychError as error:
            print("refused" if "disk is full" in str(error) else error)
        opened.export(backup, overwrite=True)
        print(Path(backup).read_text().count("Set the caption"), len(opened.corrections()), sep="/")
"""


def test_on_a_full_disk_a_correction_is_either_refused_or_kept_and_exported(original, tmp_path):
    (tmp_path / "disk").mkdir()
    said = in_own_mounts(ON_A_FULL_DISK, original, tmp_path / "disk", tmp_path / "backup.nq", SCENES[0].id).split()
    # A correction's sentence is in the photo's record, and in the graph of corrections.
    assert said[:4] == ["refused", "0/0", "False", "2/1"]
    assert said[4:] == ["True", "4/2"]


def test_a_library_works_where_there_are_no_hard_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    with Writer(tmp_path) as writer:
        for scene in SCENES:
            writer.put([scene])
            writer.publish()
            assert {path.stat().st_nlink for path in tmp_path.glob("graph/snapshot-*/*")} == {1}
    add_to_each(tmp_path, "dog")
    assert not opened_whole(tmp_path)
    assert sum("Dog>" in quad and "photo:" in quad for quad in graph_of(tmp_path)) == len(IDS)


def test_a_file_that_another_process_has_open_does_not_stop_the_writer(library, monkeypatch):
    rename, refusals = Path.replace, {"progress.json": 100, "settings.json": 2}

    def as_on_windows(source, target):
        if refusals.get(target.name):
            refusals[target.name] -= 1
            raise PermissionError(errno.EACCES, "Access is denied")
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    (library / "settings.json").unlink()
    with Writer(library) as writer:
        writer.report_progress(Progress("ingest", 1, 2))
    assert (library / "settings.json").exists()


def test_a_few_dated_copies_are_kept_and_only_when_something_was_said(library):
    assert not (library / "copies").exists()
    (library / "copies").mkdir()
    for day in range(1, 10):
        (library / "copies" / f"2020-01-0{day}.json").write_text("{}")
    add_to_each(library, "dog")
    copies = sorted((library / "copies").iterdir())
    assert (len(copies), copies[0].stem, copies[-1].stem) == (dated_copies.KEPT_DAYS, "2020-01-04", str(date.today()))
    copies[-1].rename(library / "copies" / "2020-02-01.json")
    write_library(library, SCENES)
    assert not copies[-1].exists()


def test_restoring_an_older_record_does_not_overwrite_todays_copy(library, original):
    add_to_each(library, "dog")
    shutil.copy(original / "record.sqlite", library)
    with Writer(library):
        pass
    kept, _ = dated_copies.copy_paths(Layout(library))
    with Writer(library) as writer:
        import_copy(writer, kept)
    opened_whole(library)


@pytest.mark.parametrize("how", ["remove", "empty"])
def test_a_rule_that_is_lost_on_the_day_it_was_written_can_be_brought_back(library, how):
    (library / "rules" / "ride.rq").write_text(RULE)
    write_library(library, [])
    harm(library / "rules" / "ride.rq", how)
    with Writer(write_library(library, [])) as writer:
        import_copy(writer, dated_copies.copy_paths(writer.layout)[0])
    assert (library / "rules" / "ride.rq").read_text() == RULE


@pytest.mark.skipif(not shutil.which("rsync"), reason="needs rsync")
def test_a_backup_can_be_restored_under_an_open_app(library, corrected):
    with Reader(library) as app:
        assert photos_matching(app, "dog") == set()
        subprocess.run(["rsync", "-aI", f"{corrected}/", library], check=True)
        assert photos_matching(app, "dog") == IDS


def test_a_photo_that_was_corrected_since_it_was_counted_is_not_removed(corrected, tmp_path):
    with Writer(shutil.copytree(corrected, tmp_path / "library")) as writer:
        assert writer.remove(sorted(IDS), counted={min(IDS): 1}) == [min(IDS)]


def test_a_dated_copy_brings_the_users_work_into_a_new_library(library, tmp_path):
    (library / "rules" / "ride.rq").write_text(RULE)
    made = add_to_each(library, "dog")
    [copy] = (library / "copies").iterdir()
    again = [replace(SCENES[0], id="0" * 16), SCENES[1]]
    root = write_library(tmp_path / "new", again)
    for _ in range(2):
        with Writer(root) as writer:
            assert import_copy(writer, copy) == 2
    with Reader(root) as reader, Editor(reader) as editor:
        assert photos_matching(reader, "equestrian dog") == {scene.id for scene in again}
        assert [c["id"] for c in editor.corrections()] == [c["id"] for c in made[:2]]
    harm(copy, "halve")
    with pytest.raises(InvalidInput, match="not a whole dated copy"), Writer(root) as writer:
        import_copy(writer, copy)


@pytest.mark.parametrize("value", ["'{}'", "CAST(x'ff' AS TEXT)"])
def test_a_value_that_cannot_be_read_is_named_as_damage(library, value):
    with closing(sqlite3.connect(library / "record.sqlite")) as db, db:
        db.execute(f"UPDATE results SET value = {value} WHERE photo = ?", (SCENES[0].id,))
    with Reader(library) as reader, pytest.raises(RecordDamaged, match="is damaged"):
        reader.photo(SCENES[0].id)
