import os
import signal
import stat
import subprocess
import sys
import threading

import pytest

from ingest.threads import in_threads, uninterrupted
from kg.errors import LibraryBusy
from kg.layout import Layout
from kg.writer import Writer
from tests.ingest.pictures import jpeg, noise, write
from triptych import Library, TriptychError


def fill(folder, count):
    return [write(folder / f"{seed}.jpg", jpeg(noise(seed, (96 + seed, 64)))) for seed in range(count)]


def test_bad_files_are_skipped_with_a_reason_and_shift_nothing(library, folder, sample_photos, analysed):
    for number, name in enumerate(("cat", "motorcycle", "coffee")):
        data = (sample_photos / f"{name}.jpg").read_bytes()
        write(folder / f"{number}a.jpg", data[: len(data) // 3])
        write(folder / f"{number}b.jpg", data)
    write(folder / "empty.jpg", b""), write(folder / "clip.mp4", b"\0\0\0\x18ftypisom")
    for _ in range(2):
        summary = library.ingest(folder)
        reasons = sorted(reason.split(" (")[0] for reason in summary.skipped.values())
        assert (reasons, len(analysed)) == (["broken"] * 4 + ["empty file"], 3)
    assert {file["path"]: file["reason"] for file in library.status()["skipped"]} == summary.skipped
    for number, label in enumerate(("cat", "motorcycle", "cup")):
        assert any(label in thing["classes"] for thing in library.photo(folder / f"{number}b.jpg")["things"])
    (folder / "empty.jpg").unlink()
    library.ingest(folder)
    assert len(library.status()["skipped"]) == 4


def test_a_photo_that_fails_in_the_models_spares_its_batch_and_is_tried_again(library, folder, monkeypatch):
    from ingest.models.analyser import Analyser

    paths, working = fill(folder, 4), Analyser.analyse

    def failing(self, photos, **_):
        if any(photo.aspect == 98 / 64 for photo in photos):
            raise RuntimeError("not a number")
        return working(self, photos)

    monkeypatch.setattr(Analyser, "analyse", failing)
    assert list(library.ingest(folder).skipped) == [str(paths[2])]
    assert [library.photo(paths[seed])["width"] for seed in (0, 1, 3)] == [96, 97, 99]
    monkeypatch.setattr(Analyser, "analyse", working)
    assert library.ingest(folder).added == 1


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_any_name(library, folder):
    names = ["a b.jpg", "\"q'.jpg", "#1 100%.jpg", "e\u0301.jpg", os.fsdecode(b"caf\xe9/\xff.jpg"), "new\nline.jpg"]
    paths = [write(folder / name, jpeg(noise(0)) + bytes([index])) for index, name in enumerate(names)]
    assert library.ingest(folder).added == len(names)
    assert [library.photo(path)["path"] for path in paths] == list(map(str, paths))
    assert library.ingest(folder).unchanged == len(names)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_originals_are_only_read_and_the_library_is_private(folder, analysed):
    [path] = fill(folder, 1)
    before = (path.read_bytes(), path.stat().st_mtime_ns, path.stat().st_ctime_ns)
    folder.chmod(0o555)
    with Library(folder.parent / "inside") as library:
        assert library.ingest(folder.parent).added == 1
        assert library.ingest(folder.parent).skipped == {}
        assert library.status()["files"] == 1
    folder.chmod(0o755)
    assert (path.read_bytes(), path.stat().st_mtime_ns, path.stat().st_ctime_ns) == before
    assert list(folder.iterdir()) == [path]
    assert stat.S_IMODE(library.path.stat().st_mode) == 0o700


def test_a_run_with_nothing_to_analyse_imports_no_model(library, folder):
    [path] = fill(folder, 1)
    library.ingest(folder)
    path.rename(folder / "moved.jpg"), write(folder / "clip.mov", b"video")
    script = (
        "import sys, triptych; print(triptych.Library(sys.argv[1]).ingest(sys.argv[2]).updated, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, library.path, folder], text=True).split() == [
        "1",
        "False",
    ]


def test_a_deleted_index_is_rebuilt_without_the_models(library, folder, analysed):
    fill(folder, 2)
    library.ingest(folder)
    Layout(library.path).index.unlink()
    assert (library.ingest(folder).unchanged, len(analysed), library.search("").total) == (2, 2, 2)


def test_a_second_ingest_is_turned_away(library, folder):
    with Writer(library.path), pytest.raises(LibraryBusy, match="Another ingest"):
        library.ingest(folder)


def test_a_mistyped_path_leaves_no_library(library, folder):
    with pytest.raises(TriptychError, match="no file or folder"):
        library.ingest(folder / "typo")
    assert not library.path.exists()


def test_missing_models_say_what_to_do(folder, tmp_path):
    fill(folder, 1)
    with pytest.raises(TriptychError, match=r"Copy it there from https://huggingface\.co/"):
        Library(tmp_path / "library", models=tmp_path / "none").ingest(folder)


def test_ctrl_c_keeps_what_was_finished(library, folder, monkeypatch):
    fill(folder, 4)
    put = Writer.put

    def interrupted(self, scenes):
        signal.raise_signal(signal.SIGINT)
        put(self, scenes)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Writer, "put", interrupted)
        library.ingest(folder)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("ingest")]
    assert library.status()["photos"] == 1
    assert library.ingest(folder).added == 3


def test_ctrl_c_waits_for_the_end_of_a_write():
    finished = []
    with pytest.raises(KeyboardInterrupt), uninterrupted():
        signal.raise_signal(signal.SIGINT)
        finished.append(True)
    assert finished


def test_only_a_little_work_runs_ahead():
    items = iter(range(1000))
    results = in_threads(lambda item: -item, items, 2, lambda: None)
    assert [next(results) for _ in range(3)] == [(0, 0), (1, -1), (2, -2)]
    assert next(items) <= 7
