"""Folders that go away, that have several names, or whose files are in the cloud."""

import json
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from ingest.files import reading
from ingest.files.spelling import known_spelling
from tests.ingest.pictures import jpeg, noise, retouched, write

_UNMOUNTING = """
import json, shutil, subprocess, sys
from triptych import Library

root, source, drive = sys.argv[1:]
with Library(root) as library:
    def state():
        summary = library.ingest(drive)
        [hit] = library.search("").results
        photo, plan = library.photo(hit.id), library.prune(lambda plan: True)
        return summary.missing, photo["missing"], photo["caption"], len(plan.photos), summary.reanalysed

    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", source + "-disk"], check=True)
    shutil.move(source + "/a.jpg", source + "-disk")
    states = []
    for command in ["mount", "--bind", source + "-disk"], ["umount"], ["mount", "--bind", source + "-disk"]:
        subprocess.run([*command, drive], check=True)
        states.append(state())
print(json.dumps(states))
"""


def may_mount(folder):
    command = ["unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", folder]
    return shutil.which("unshare") and subprocess.run(command, capture_output=True, check=False).returncode == 0


def test_a_drive_that_is_really_unmounted_loses_nothing(library, folder, tmp_path):
    if not may_mount(tmp_path):
        pytest.skip("may not mount a file system")
    library.ingest(write(folder / "a.jpg", jpeg(noise(0))))
    library.correct(folder / "a.jpg", "set-caption", caption="Mine")
    library.close()
    for name in "photos-disk", "drive":
        (tmp_path / name).mkdir()
    command = ["unshare", "-rm", sys.executable, "-c", _UNMOUNTING, library.path, folder, tmp_path / "drive"]
    mounted, unmounted = [0, False, "Mine", 0, 0], [1, True, "Mine", 0, 0]
    assert json.loads(subprocess.check_output(command)) == [mounted, unmounted, mounted]


def test_another_name_for_a_folder_splits_no_photo(library, folder, tmp_path):
    path = write(folder / "trip/a.jpg", jpeg(noise(0)))
    (link := tmp_path / "link").symlink_to(folder)
    library.ingest(link)
    for root in folder, folder / "trip", path:
        summary = library.ingest(root)
        assert (summary.unchanged, library.status()["files"]) == (1, 1)
    photo_id = library.photo_id(path)
    write(path, jpeg(retouched(noise(0))))
    assert (library.ingest(folder).added, library.photo_id(link / "trip/a.jpg")) == (0, photo_id)


def test_a_photo_that_has_two_paths_to_one_file_is_not_split_by_an_edit(library, folder, tmp_path):
    path = write(folder / "a.jpg", jpeg(noise(0)))
    (tmp_path / "linked.jpg").hardlink_to(path)
    library.ingest(folder, tmp_path / "linked.jpg")
    write(path, jpeg(retouched(noise(0))))
    assert (library.ingest(folder).added, library.status()["photos"]) == (0, 1)


def test_a_folder_above_a_known_one_is_spelt_as_that_one_is(folder, tmp_path):
    (folder / "trip").mkdir()
    (link := tmp_path / "link").symlink_to(folder)
    assert known_spelling(str(folder), {str(link / "trip")}) == str(link)
    assert known_spelling(str(tmp_path / "absent"), {str(link / "trip")}) == str(tmp_path / "absent")


def test_a_name_in_another_case_is_spelt_as_its_folder_lists_it(folder, monkeypatch):
    """As on macOS and Windows, where both names lead to the folder and a listing has only one."""
    (folder / "Trip").mkdir()
    (folder / "trip").symlink_to("Trip")
    listdir = os.listdir
    monkeypatch.setattr(os, "listdir", lambda path: [name for name in listdir(path) if name != "trip"])
    for known in set(), {str(folder)}:
        assert known_spelling(str(folder / "trip"), known) == str(folder / "Trip")


@pytest.mark.parametrize("flags", [{"st_file_attributes": 0x400020}, {"st_flags": 0x40000000}])
def test_a_file_that_is_only_in_the_cloud_is_never_opened(library, folder, monkeypatch, flags):
    known = write(folder / "known.jpg", jpeg(noise(0)))
    library.ingest(folder)
    new = write(folder / "new.jpg", jpeg(noise(1)))
    with monkeypatch.context() as patch:
        real = reading.is_placeholder
        patch.setattr(reading, "is_placeholder", lambda _: real(SimpleNamespace(**flags)))
        summary = library.ingest(folder, again=True)
    assert (summary.stages, summary.unchanged, library.photo(known)["missing"]) == ({}, 1, False)
    assert summary.skipped[str(new)].startswith("only in the cloud")
    assert library.ingest(folder).added == 1
