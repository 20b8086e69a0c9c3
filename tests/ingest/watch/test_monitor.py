"""From real changes in real folders to the paths that are ready to be ingested."""

import errno
import os
import shutil
import sys
import time
from contextlib import ExitStack, closing

import pytest
from watchdog.observers import Observer

from ingest.watch import arrival, monitor, pending
from ingest.watch.monitor import FolderMonitor
from ingest.watch.reach import Reach
from kg.writer import Writer
from tests.ingest.pictures import jpeg, write

PHOTO = jpeg()


class Watched:
    def __init__(self, *roots, exclude=(), rescan=None):
        self.said = []
        self.monitor = FolderMonitor(Reach(map(str, roots), exclude), rescan, self.said.append)
        while not self.monitor.is_ready():
            time.sleep(0.01)

    def settled(self, seconds=0.4):
        deadline, found = time.monotonic() + seconds, set()
        while time.monotonic() < deadline:
            found |= self.monitor.pending.take_settled()
            time.sleep(0.02)
        return found

    def expect(self, *paths):
        wanted, found, deadline = set(map(str, paths)), set(), time.monotonic() + 30
        while not found >= wanted and time.monotonic() < deadline:
            found |= self.settled(0.05)
        assert found | self.settled(0.2) == wanted


@pytest.fixture
def watched(monkeypatch):
    monkeypatch.setattr(arrival, "QUIET_SECONDS", 0.1)
    monkeypatch.setattr(pending, "_GONE_SECONDS", 0.1)
    monkeypatch.setattr(monitor, "_DRIVE_SECONDS", 0.05)
    monkeypatch.setattr(monitor, "_SHARE_QUIET_SECONDS", 0.1)
    with ExitStack() as stack:

        def start(*roots, **settings):
            stack.enter_context(closing((watch := Watched(*roots, **settings)).monitor))
            return watch

        yield start


def test_only_what_an_ingest_would_read_is_reported(folder, watched):
    with Writer(folder / "library"):
        pass
    for name in ("Private", ".hidden", "@eaDir"):
        (folder / name).mkdir()
    watch = watched(folder, exclude=["private", "*.gif"])
    for name in ("Private/a.jpg", ".hidden/a.jpg", "@eaDir/a.jpg", ".a.jpg", "a.gif", "Thumbs.db"):
        write(folder / name, PHOTO)
    write(folder / "library/thumbnails/ab/a.webp", PHOTO)
    watch.expect(write(folder / os.fsdecode(b"caf\xe9.jpg"), PHOTO), write(folder / "a.xmp", "<x/>"))


@pytest.mark.skipif(sys.platform != "linux", reason="only inotify reports that a file was closed")
def test_a_file_waits_until_its_writer_closes_it(folder, watched):
    watch = watched(folder)
    with (folder / "clip.mts").open("wb", buffering=0) as file:
        file.write(b"any part looks whole")
        assert not watch.settled()
    watch.expect(folder / "clip.mts")


def test_a_copy_that_goes_on_in_pieces_waits_for_the_last(folder, watched):
    watch, path = watched(folder), folder / "a.jpg"
    write(path, PHOTO[:-20].ljust(len(PHOTO), b"\0"))
    assert not watch.settled()
    with path.open("r+b") as file:
        file.write(PHOTO)
    watch.expect(path)


def test_saving_by_rename_and_moving_a_folder(folder, watched):
    path = write(folder / "trip" / "a.jpg", PHOTO)
    watch = watched(folder)
    backup = path.rename(path.with_name("a.jpg~"))
    watch.expect(path)
    write(path.with_name(".a.jpg.new"), PHOTO).rename(path)
    backup.unlink()
    watch.expect(path, backup)
    watch.expect(path.parent, moved := path.parent.rename(folder / "Spain"))
    watch.expect(write(moved / "b.jpg", PHOTO))


def test_a_folder_that_goes_and_comes_back_is_watched_again(folder, watched):
    old = write(folder / "a.jpg", PHOTO)
    watch = watched(folder)
    away = folder.rename(folder.with_name("away"))
    watch.expect(old)
    write(away / "b.jpg", PHOTO)
    shutil.copytree(away, away.with_name("back")).rename(folder)
    watch.expect(old, folder / "b.jpg")
    watch.expect(write(folder / "c.jpg", PHOTO))
    assert ["is not there" in line for line in watch.said] == [True, False]


def test_what_came_since_the_last_rescan_goes_with_its_drive(folder, watched):
    watch = watched(folder)
    watch.expect(new := write(folder / "a.jpg", PHOTO))
    folder.rename(folder.with_name("away"))
    watch.expect(new)


def test_linked_folders_and_single_files_are_watched(folder, tmp_path, watched):
    write(tmp_path / "elsewhere" / "a.jpg", PHOTO)
    single = write(tmp_path / "single.jpg", PHOTO)
    (tmp_path / "root").symlink_to(folder)
    watch = watched(tmp_path / "root", single)
    (folder / "loop").symlink_to(folder)
    (folder / "link").symlink_to(tmp_path / "elsewhere")
    watch.expect(tmp_path / "root/link/a.jpg")
    write(tmp_path / "elsewhere" / "b.jpg", PHOTO)
    write(tmp_path / "not named.jpg", PHOTO)
    watch.expect(tmp_path / "root/link/b.jpg", write(single, PHOTO))


def test_without_events_a_rescan_finds_the_changes(folder, watched, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(Observer, "schedule", refuse)
    gone, tagged, _ = (write(folder / f"{name}.jpg", PHOTO) for name in "abc")
    watch = watched(folder, rescan=0.05)
    gone.unlink()
    write(tagged.with_suffix(".xmp"), "<x/>")
    watch.expect(gone, tagged, write(folder / "new" / "d.jpg", PHOTO))
    assert len(watch.said) == 1 and "limit reached" in watch.said[0]


def test_a_rescan_does_not_report_again_what_events_have(folder, watched):
    gone = write(folder / "gone.jpg", PHOTO)
    watch = watched(folder)
    gone.unlink()
    watch.expect(gone, write(folder / "new.jpg", PHOTO))
    (folder / "link").symlink_to(write(folder.with_name("elsewhere") / "a.jpg", PHOTO).parent)
    watch.expect(folder / "link" / "a.jpg")


def test_a_flood_is_remembered_by_its_folders(folder, watched, monkeypatch):
    monkeypatch.setattr(pending, "MOST_PENDING", 20)
    (folder / "import").mkdir()
    watch = watched(folder)
    for number in range(300):
        write(folder / "import" / f"{number}.jpg", PHOTO)
    time.sleep(0.5)
    found = watch.settled()
    assert len(found) < 100 and str(folder / "import") in found
