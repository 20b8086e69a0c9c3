import errno
import io
import json
import os
import shutil
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from pathvalidate import is_valid_filename
from PIL import ExifTags, Image

from kg.model.photo import File
from kg.model.video import Clip
from kg.sending.archive import Member, zipped
from kg.sending.copies import Copy
from kg.sending.file_names import FileNames, name_key
from tests.kg.sending.files import picture, scene_of
from tests.scenes import make_video
from triptych import TriptychError
from triptych.cli import main


def contents(target):
    if target.suffix == ".zip":
        with zipfile.ZipFile(target) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    return {path.name: path.read_bytes() for path in target.iterdir()}


@pytest.mark.parametrize("name", ["sent", "sent.zip"])
def test_equal_names_are_kept_apart_and_a_pair_together(holding, tmp_path, name):
    first, second = picture(tmp_path / "a/Café.jpg"), picture(tmp_path / "b/CAFE\u0301.JPG", "blue")
    (raw := second.with_suffix(".NEF")).write_bytes(b"raw")
    duplicate = Path(shutil.copy(first, tmp_path / "duplicate.jpg"))
    library = holding(scene_of(first, duplicate), scene_of(second, raw))
    progress = []
    report = library.collect(tmp_path / name, [first, second], on_progress=progress.append)
    assert contents(tmp_path / name) == {
        "Café.jpg": first.read_bytes(),
        "CAFÉ (2).JPG": second.read_bytes(),
        "CAFÉ (2).NEF": b"raw",
    }
    assert (report.photos, report.left_out) == (2, [])
    assert [(one.done, one.total) for one in progress] == [(0, 2), (1, 2), (2, 2)]


def test_nothing_is_overwritten_and_a_second_run_adds_nothing(holding, tmp_path):
    photo, theirs = picture(tmp_path / "a.jpg"), picture(tmp_path / "sent/A.JPG", "blue").read_bytes()
    os.utime(photo, (10**9, 10**9))
    library = holding(scene_of(photo))
    assert library.collect(tmp_path / "sent", photo).written == ["a (2).jpg"]
    assert library.collect(tmp_path / "sent", photo).already_there == 1
    assert contents(tmp_path / "sent") == {"A.JPG": theirs, "a (2).jpg": photo.read_bytes()}
    assert (tmp_path / "sent/a (2).jpg").stat().st_mtime == 10**9
    library.collect(tmp_path / "sent.zip", photo)
    for taken in (tmp_path / "sent.zip", photo, library.path / "rules"):
        with pytest.raises(TriptychError, match="Choose another"):
            library.collect(taken, photo)


@pytest.mark.parametrize("has_links", [True, False])
def test_a_file_that_appears_meanwhile_is_not_overwritten(holding, tmp_path, monkeypatch, has_links):
    def no_links(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    photos = [picture(tmp_path / "a.jpg"), picture(tmp_path / "b.jpg", "blue")]
    library, rival = holding(*map(scene_of, photos)), tmp_path / "sent/b.jpg"
    if not has_links:
        monkeypatch.setattr(os, "link", no_links)
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    with pytest.raises(TriptychError, match="exists"):
        library.collect(rival.parent, photos, on_progress=lambda at: at.done == 1 and rival.write_bytes(b"theirs"))
    assert contents(rival.parent) == {"a.jpg": photos[0].read_bytes(), "b.jpg": b"theirs"}


@pytest.mark.parametrize(("name", "left"), [("sent", ["a.jpg"]), ("sent/all.zip", [])])
def test_an_interrupted_run_leaves_no_half_file(holding, tmp_path, monkeypatch, name, left):
    class Interrupted(io.BytesIO):
        def read(self, *_):
            if self.tell():
                raise KeyboardInterrupt
            return super().read(10)

    photos = [picture(tmp_path / "a.jpg"), picture(tmp_path / "b.jpg", "blue")]
    library, opened = holding(*map(scene_of, photos)), Copy.open
    monkeypatch.setattr(
        Copy, "open", lambda one: Interrupted(bytes(99)) if "b.jpg" in one.original.path else opened(one)
    )
    with pytest.raises(KeyboardInterrupt):
        library.collect(tmp_path / name, photos)
    assert list(contents(tmp_path / "sent")) == left


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files with no name")
def test_even_a_kill_would_leave_nothing_of_a_zip(holding, tmp_path):
    photo, seen = picture(tmp_path / "a.jpg"), []
    holding(scene_of(photo)).collect(
        tmp_path / "sent/all.zip", photo, on_progress=lambda _: seen.extend((tmp_path / "sent").iterdir())
    )
    assert (seen, list(contents(tmp_path / "sent/all.zip"))) == ([], ["a.jpg"])


def test_videos_and_clips_go_with_originals_and_never_with_sized_copies(holding, tmp_path):
    still, clip, film = (
        picture(tmp_path / "live.jpg"),
        tmp_path / "live.MOV",
        picture(tmp_path / "film.mp4", format="PNG"),
    )
    clip.write_bytes(b"ISO6709 +48.8+002.3/")
    library = holding(scene_of(still, clip=Clip(3, path=str(clip))), make_video(scene_of(film)))
    assert library.collect(tmp_path / "whole", [still, film]).written == ["live.jpg", "live.MOV", "film.mp4"]
    report = library.collect(tmp_path / "sized", [still, film], size=100)
    assert list(contents(tmp_path / "sized")) == ["live.jpg"]
    assert [(file.path, "video" in file.reason) for file in report.left_out] == [(str(film), True)]


def test_missing_and_replaced_files_are_reported_and_a_tagged_one_is_sent(holding, tmp_path):
    gone, replaced, tagged = (picture(tmp_path / f"{name}.jpg") for name in ("gone", "replaced", "tagged"))
    library = holding(*map(scene_of, (gone, replaced, tagged)))
    gone.unlink()
    picture(replaced, "blue")
    picture(tagged, comment="tagged since")
    result = CliRunner().invoke(
        main, ["collect", str(tmp_path / "sent"), "--search", "", "--library", str(library.path)]
    )
    assert result.exit_code == 0
    assert list(contents(tmp_path / "sent")) == ["tagged.jpg"]
    assert f"{gone}: missing" in result.stderr
    assert f"{replaced}: changed since the last ingest" in result.stderr
    with pytest.raises(TriptychError, match=r"gone\.jpg: missing"):
        library.collect(tmp_path / "none.zip", gone)
    assert not (tmp_path / "none.zip").exists()


def test_a_sized_copy_is_upright_and_holds_only_its_time(holding, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (48.0, 51.0, 30.0), 3: "E", 4: (2.0, 17.0, 40.0)})
    photo = picture(tmp_path / "turned.jpeg", size=(600, 400), exif=exif, xmp=b"<x>secret</x>", comment="secret")
    photo.write_bytes(photo.read_bytes() + b"\0\0\0\x18ftypmp42 a motion photo's secret clip")
    library = holding(scene_of(photo, taken="2021-07-04T10:15:00", latitude=48.9, longitude=2.3))
    library.correct(photo, "set-date", taken="1999-12-31 23:00")
    library.collect(tmp_path / "sent", photo, size=150)
    with Image.open(tmp_path / "sent/turned.jpg") as sent:
        assert sent.size == (100, 150)
        assert sent.getpixel((90, 10))[0] > 240
        assert [marker for marker, _ in sent.applist] == ["APP0", "APP1"]
        assert list(sent.getexif()) == [ExifTags.IFD.Exif]
        assert sent.getexif().get_ifd(ExifTags.IFD.Exif) == {ExifTags.Base.DateTimeOriginal: "1999:12:31 23:00:00"}
    assert b"secret" not in (tmp_path / "sent/turned.jpg").read_bytes()
    with pytest.raises(TriptychError, match="longer side"):
        library.collect(tmp_path / "other", photo, size=0)


@pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")
def test_exiftool_finds_no_position_in_sized_copies_of_cameras_files(holding, tmp_path, shared_data):
    def positions(*paths):
        command = ["exiftool", "-json", "-ee", "-a", "-location:all", "-*gps*", "-preview:all", *paths]
        return {tags.pop("SourceFile"): tags for tags in json.loads(subprocess.check_output(command))}

    files = [path for path in (shared_data / "camera").rglob("*") if path.suffix.lower() in (".jpg", ".heic", ".dng")]
    located = [Path(path) for path, tags in positions(*files).items() if "GPSLatitude" in tags][:6]
    holding(*map(scene_of, located)).collect(tmp_path / "sent", search="", size=300)
    assert list(positions(tmp_path / "sent").values()) == [{}] * 6


ODD_STEMS = st.sampled_from(["a", "A", "a (2)", "CON", "nul.tar", "é", "e\u0301", "ß", "SS", "a.", " ", "é" * 200])


@given(st.lists(ODD_STEMS | st.text(st.characters(exclude_characters="/\0") | st.just("\udce9"), max_size=6)))
def test_any_names_open_on_windows_and_stay_apart(stems):
    namer = FileNames()
    names = [name for stem in stems for name in namer.name([Copy(File(f"/photos/{stem}.jpg", 0, 0, ""))])]
    assert len(set(map(name_key, names))) == len(stems)
    assert all(is_valid_filename(name, "windows") and len(name.encode()) < 150 and name[0] != "." for name in names)


@pytest.mark.skipif(sys.platform == "win32", reason="needs sparse files")
def test_a_zip_passes_four_gigabytes_in_little_memory(tmp_path):
    size = 2**32 + 5
    with (tmp_path / "large").open("wb") as large:
        large.truncate(size)
    members = [Member("large.mov", (tmp_path / "large").open("rb"), 0), Member("après.jpg", io.BytesIO(b"last"), 2**33)]
    tracemalloc.start()
    with (tmp_path / "all.zip").open("wb") as file:
        for chunk in zipped(members):
            file.seek(len(chunk), io.SEEK_CUR) if chunk == bytes(len(chunk)) else file.write(chunk)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        assert (archive.getinfo("large.mov").file_size, archive.read("après.jpg")) == (size, b"last")
    assert peak < 5_000_000
