"""The archives here were made by the release that wrote format 1. Never make them again."""

import lzma
import os
import shutil
import tarfile
from pathlib import Path

import pytest
from filelock import FileLock

from kg.editor import Editor
from kg.errors import StorageError
from kg.exchange.rdf_import import import_library
from kg.layout import Layout
from kg.migration import upgrade
from kg.reader import Reader
from kg.storage.transaction import WriteTransaction
from tests.folders import contents_of, in_own_mounts
from tests.scenes import make_scene, photo_id, photos_matching

HERE = Path(__file__).parent


def unpacked(name, folder):
    with tarfile.open(HERE / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "library"


@pytest.fixture
def library(tmp_path):
    return unpacked("format-1", tmp_path)


def assert_whole(root):
    with Reader(root) as reader:
        ride, coast = reader.photo(photo_id("ride")), reader.photo(photo_id("coast"))
        assert (ride["caption"], ride["taken"], ride["season"]) == ("Ann's first ride", "2021-07-04T10:15:00", "summer")
        assert (ride["places"], ride["keywords"]) == (["stables", "Seoul", "South Korea", "Asia"], ["holiday"])
        assert [(r["subject"], r["predicate"], r["object"], r["score"]) for r in ride["relations"]] == [
            ("person", "rides", "horse", 0.8)
        ]
        assert [thing["label"] for thing in ride["things"]] == ["person", "horse", "dog"]
        assert [c["action"] for c in ride["corrections"]] == ["reject-thing", "add-thing", "set-caption"]
        assert (coast["path"], coast["missing"], coast["season"]) == ("/photos/caf\udce9/coast.jpg", True, "winter")
        assert photos_matching(reader, "lighthouse") == {coast["id"]}
        assert photos_matching(reader, "equestrian") == {ride["id"]}
        analysis = reader.stored(ride["id"]).record.analysis
        assert (analysis.hints[0].subject, analysis.embedding) == ("Fence", make_scene("ride").analysis.embedding)
        assert reader.layout.thumbnail(ride["id"]).read_bytes().startswith(b"RIFF")
        harbour = reader.stored(photo_id("harbour"))
        assert harbour.record.metadata.places[0].hemisphere == "south"
        assert (harbour.corrections[0].thing.frame, harbour.corrections[0].thing.alone) == ((640, 480), True)
        assert reader.status()["problem"] is None
        assert reader.status()["format"] == 2
    assert not {"store", "inbox", "folders.json"} & {path.name for path in root.iterdir()}


def test_a_library_opens_whole_and_shows_the_progress_of_its_upgrade(library):
    reports = []
    with Reader(library, on_repair=reports.append) as reader:
        reader.status()
    assert [(p.task, p.total) for p in reports if p.done == p.total] == [("upgrade", 3), ("verify", 3), ("rebuild", 3)]
    assert_whole(library)


def test_an_export_imports_whole(tmp_path):
    (tmp_path / "old.nq").write_bytes(lzma.decompress((HERE / "format-1.nq.xz").read_bytes()))
    assert import_library(tmp_path / "library", tmp_path / "old.nq") == 3
    assert_whole(tmp_path / "library")
    with Reader(tmp_path / "library") as reader, reader.view() as view:
        assert view.records.folders() == {"/photos"}


def test_what_a_killed_writer_had_saved_and_the_queued_corrections_are_kept(tmp_path):
    with Reader(unpacked("format-1-killed", tmp_path)) as reader:
        assert photos_matching(reader, "cat") == {photo_id("unpublished")}
        ride = reader.photo(photo_id("ride"))
        assert (ride["caption"], [c["action"] for c in ride["corrections"]]) == ("Queued", ["set-caption"])
        assert reader.status()["skipped"] == [{"path": "/photos/empty.jpg", "reason": "the file is empty"}]


def test_what_an_earlier_copy_left_in_a_backup_is_not_trusted(library, tmp_path):
    earlier = unpacked("format-1-killed", tmp_path / "earlier")
    shutil.copytree(earlier / "store", library / "store", dirs_exist_ok=True)
    shutil.copy(earlier / "index.sqlite-wal", library)
    assert_whole(library)
    with Reader(library) as reader:
        assert reader.status()["photos"] == 3


def test_a_higher_snapshot_from_an_abandoned_copy_is_not_taken(library, tmp_path):
    abandoned = unpacked("format-1-killed", tmp_path / "abandoned")
    shutil.copytree(abandoned / "store" / "snapshot-3", library / "store" / "snapshot-30")
    (library / "record.sqlite.partial").write_text("from a copy made during an upgrade")
    assert_whole(library)
    assert not (library / "record.sqlite.partial").exists()


def test_a_queued_correction_that_an_earlier_copy_left_is_not_applied_again(tmp_path):
    library = unpacked("format-1-killed", tmp_path)
    for folder in (library / "inbox", library / "store" / "snapshot-3" / "records"):
        os.utime(folder, (folder.stat().st_mtime + 3600,) * 2)
    with Reader(library) as reader:
        assert [c["action"] for c in reader.photo(photo_id("ride"))["corrections"]] == ["add-thing"]


def test_the_upgrade_waits_for_an_app_of_the_old_release_to_be_stopped(library):
    lease = FileLock(library / "store" / "lease-12-app")
    with lease, pytest.raises(StorageError, match="older Triptych"), Reader(library) as reader:
        reader.status()
    assert_whole(library)


@pytest.mark.parametrize("pattern", ["CURRENT", "MANIFEST-*", "*.sst"])
@pytest.mark.parametrize("harm", ["remove", "halve"])
def test_damaged_records_are_refused_and_nothing_is_touched(library, pattern, harm):
    path = max(library.glob(f"store/snapshot-*/records/{pattern}"), key=lambda path: path.stat().st_size)
    path.unlink() if harm == "remove" else path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    before = contents_of(library)
    with pytest.raises(StorageError, match=r"damaged.*Nothing was changed"), Reader(library) as reader:
        reader.status()
    assert contents_of(library) == before


def test_a_lost_snapshot_or_marker_does_not_make_an_empty_library(library, tmp_path):
    (library / "library.json").unlink()
    assert_whole(library)
    shutil.rmtree((other := unpacked("format-1", tmp_path / "other")) / "store")
    with pytest.raises(StorageError, match="backup"), Reader(other) as reader:
        reader.status()


@pytest.mark.parametrize(
    ("owner", "step"), [(upgrade, "_verify"), (Layout, "mark"), (WriteTransaction, "publish"), (shutil, "rmtree")]
)
def test_an_upgrade_that_is_interrupted_is_finished_by_the_next(library, monkeypatch, owner, step):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    records = contents_of(library / "store")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt), Reader(library) as reader:
        patch.setattr(owner, step, interrupt)
        reader.status()
    assert contents_of(library / "store") == records
    assert_whole(library)


def test_an_old_backup_copied_over_an_upgraded_library_does_not_replace_its_record(library, tmp_path):
    with Reader(library) as reader, Editor(reader, patience=60) as editor:
        editor.correct(photo_id("coast"), {"action": "set-caption", "caption": "Later work"})
    unpacked("format-1", tmp_path)
    with pytest.raises(StorageError, match="newer record"), Reader(library) as reader:
        reader.status()
    (library / "library.json").unlink()
    with Reader(library) as reader:
        assert reader.photo(photo_id("coast"))["caption"] == "Later work"


ON_A_DISK_THAT_GROWS = """
import shutil, subprocess, sys
from pathlib import Path
from kg.errors import StorageError
from kg.reader import Reader
from tests.kg.migration.test_format1 import assert_whole

library, disk = map(Path, sys.argv[1:])
subprocess.run(["mount", "-t", "tmpfs", "none", disk], check=True)
shutil.copytree(library, disk / "library")
used, refusals = shutil.disk_usage(disk).used, 0
for room in (0, 20, 100, 200, 400, 800, 100_000):
    subprocess.run(["mount", "-o", f"remount,size={used + 1024 * room}", disk], check=False)
    try:
        with Reader(disk / "library") as reader:
            reader.status()
    except StorageError as error:
        assert "Could not write" in str(error), error
        refusals += 1
assert_whole(disk / "library")
print(refusals)
"""


def test_an_upgrade_survives_a_full_disk_at_each_step(library, tmp_path):
    (tmp_path / "disk").mkdir()
    assert int(in_own_mounts(ON_A_DISK_THAT_GROWS, library, tmp_path / "disk")) >= 3
