import os
import sys

import pytest

from ingest.files.scan import Scanner
from tests.ingest.pictures import write

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")


def scan(folder, *exclude, roots=None):
    found = Scanner(exclude, lambda: None).scan(map(str, roots or [folder]))
    return [os.path.relpath(file.path, folder).replace(os.sep, "/") for file in found]


def make(folder, names):
    for name in names.split():
        write(folder / name, b"x")


def test_of_an_apple_library_only_the_originals_are_read(folder):
    new, old = "Photos.photoslibrary", "iPhoto.photolibrary"
    make(folder, f"{new}/originals/A/a.heic {new}/resources/derivatives/A/a_1.jpeg {new}/scopes/b.jpg {new}/x.plist")
    make(folder, f"{old}/Masters/2010/c.jpg {old}/Thumbnails/2010/c.jpg")
    assert scan(folder) == [f"{new}/originals/A/a.heic", f"{old}/Masters/2010/c.jpg"]
    assert scan(folder, roots=[folder / new / "resources"]) == [f"{new}/resources/derivatives/A/a_1.jpeg"]


def test_clutter_is_passed_over(folder):
    make(folder, "a.jpg ._a.jpg .DS_Store .git/b.jpg @eaDir/a.jpg/t.jpg $RECYCLE.BIN/c.jpg #recycle/d.jpg Thumbs.db")
    make(folder, "a.xmp a.jpg.json a.AAE Previews.lrdata/e.jpg sub/g")
    make(folder, "lib/library.json lib/ontology/x lib/thumbnails/f.webp")
    assert scan(folder) == ["a.jpg", "sub/g"]


def test_a_hidden_folder_is_read_when_it_is_named(folder):
    make(folder, ".private/a.jpg")
    assert scan(folder, roots=[folder / ".private"]) == [".private/a.jpg"]


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("*.PNG", ["a.jpg", "2020/raw/c.jpg", "raw/d.jpg"]),
        ("raw", ["a.jpg", "2020/b.png"]),
        ("raw/", ["a.jpg", "2020/b.png"]),
        ("2020/raw", ["a.jpg", "2020/b.png", "raw/d.jpg"]),
        ("**/raw/**", ["a.jpg", "2020/b.png"]),
        ("./raw", ["a.jpg", "2020/b.png", "2020/raw/c.jpg"]),
        ("[", ["a.jpg", "2020/b.png", "2020/raw/c.jpg", "raw/d.jpg"]),
    ],
)
def test_exclude(folder, monkeypatch, pattern, left):
    make(folder, "a.jpg 2020/b.png 2020/raw/c.jpg raw/d.jpg")
    monkeypatch.chdir(folder)
    assert scan(folder, pattern) == left


@pytest.mark.parametrize("pattern", ["Private[2020]", "./Private[2020]", "Private[2020]/*.jpg"])
def test_exclude_takes_brackets_as_they_stand_too(folder, monkeypatch, pattern):
    make(folder, "a.jpg Private[2020]/b.jpg")
    monkeypatch.chdir(folder)
    assert scan(folder, pattern) == ["a.jpg"]


def test_exclude_holds_for_what_a_shell_has_named(folder):
    make(folder, "a.jpg private.jpg private/b.jpg trips/c.jpg")
    assert scan(folder, "private*", roots=sorted(folder.iterdir())) == ["a.jpg", "trips/c.jpg"]


@posix
def test_links_are_followed_and_loops_end(folder, tmp_path):
    make(tmp_path, "photos/real/a.jpg elsewhere/b.jpg c.jpg")
    links = {"real/up": folder, "alias": folder / "real", "out": tmp_path / "elsewhere", "c.jpg": tmp_path / "c.jpg"}
    for name, target in (links | {"self": folder / "self", "dangling.jpg": folder / "none"}).items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.jpg")
    assert scan(folder) == ["c.jpg", "real/a.jpg", "out/b.jpg"]


def test_a_file_named_outright_has_its_sidecars(folder):
    make(folder, "a.jpg a.jpg.xmp a.xmp b.jpg")
    [found] = Scanner((), lambda: None).scan([str(folder / "a.jpg"), str(folder / "a.xmp")])
    assert found.sidecars == (str(folder / "a.jpg.xmp"), str(folder / "a.xmp"))
