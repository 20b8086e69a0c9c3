import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from kg.errors import LibraryBusy
from tests.scenes import graph_of, make_scene, write_library
from triptych import Library
from triptych.cli import main


@pytest.fixture
def library(tmp_path, sample_photos):
    photos = shutil.copytree(sample_photos, tmp_path / "photos")
    scenes = [make_scene(name, ["Cat"], path=str(photos / f"{name}.jpg")) for name in ("cat", "coffee", "gone")]
    for at, scene in enumerate(scenes[:2]):
        status = Path(scene.files[0].path).stat()
        scenes[at] = replace(
            scene, files=(replace(scene.files[0], size=status.st_size, modified_ns=status.st_mtime_ns),)
        )
    with Library(write_library(tmp_path / "library", scenes)) as opened:
        yield opened


def check(library):
    return CliRunner().invoke(main, ["check", "--library", str(library.path)])


def overwrite_middle(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 3)
        file.write(b"\xff" * 200)


def test_check_makes_missing_and_damaged_thumbnails_again(library):
    report = library.check()
    assert (report.photos, report.mended, report.thumbnails_remade) == (3, [], 2)
    assert report.without_thumbnail == [make_scene("gone").id]
    thumbnail = next(library.path.glob("thumbnails/*/*.webp"))
    thumbnail.write_bytes(thumbnail.read_bytes()[:500])
    assert "Made 1 missing or damaged thumbnail again" in check(library).stdout
    Image.open(thumbnail).load()


@pytest.mark.parametrize("part", ["graph", "index"])
def test_check_finds_and_mends_damage_that_opening_does_not_meet(library, part):
    before = graph_of(library.path)
    if part == "graph":
        for table in library.path.glob("graph/*/*.sst"):
            if table.stat().st_size > 10_000:
                overwrite_middle(table)
    else:
        with closing(sqlite3.connect(library.path / "index.sqlite")) as db, db:
            db.execute("DELETE FROM catalogue_photos")
    assert library.check().mended
    assert (graph_of(library.path), library.status()["photos"], library.check().mended) == (before, 3, [])


def test_check_fails_on_a_damaged_record(library):
    with closing(sqlite3.connect(library.path / "record.sqlite")) as db, db:
        db.execute("UPDATE results SET value = substr(value, 2)")
    result = check(library)
    assert (result.exit_code, "record.sqlite, is damaged" in result.stderr) == (1, True)


def test_prune_counts_corrections_and_leaves_the_library_free_while_it_asks(library):
    gone = make_scene("gone").id
    library.correct(gone, "set-caption", caption="One")

    def correct_then_agree(plan):
        assert (list(plan.photos), plan.corrections) == ([gone], 1)
        library.correct(gone, "add-thing", kind="dog")
        assert library.editor.apply(patience=60)["applied"]
        return True

    with pytest.raises(LibraryBusy, match="has changed"):
        library.prune(correct_then_agree)
    result = CliRunner().invoke(main, ["prune", "--yes", "--library", str(library.path)])
    assert "1 photo to remove, with 2 corrections" in result.stderr
    assert library.status()["photos"] == 2
