"""A photo is known by its picture: tagging and editing keep it, and another picture gets nothing of it."""

import shutil
import subprocess

import pytest
from PIL import Image, ImageOps
from PIL.ExifTags import IFD, Base

from kg.layout import Layout
from tests.ingest.pictures import dng, exif, jpeg, noise, write

SHOT, AN_HOUR_ON = "2021:07:04 10:15:00", "2021:07:04 11:15:00"


@pytest.fixture
def pictures(sample_photos):
    return {path.stem: Image.open(path).convert("RGB") for path in sorted(sample_photos.iterdir())}


def captioned(library, folder, files):
    """Ingests the files, and gives each its name as its caption. Returns their ids."""
    paths = [write(folder / name, data) for name, data in files.items()]
    library.ingest(folder)
    return [library.correct(path, "set-caption", caption=path.stem)["photo"] for path in paths]


def shot(image, taken=SHOT, fraction=None):
    tags = exif(taken)
    if fraction:
        tags.get_ifd(IFD.Exif)[Base.SubsecTimeOriginal] = fraction
    return jpeg(image, exif=tags)


@pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")
@pytest.mark.parametrize("moved", [False, True])
def test_scans_that_are_tagged_and_renumbered_keep_their_own_corrections(library, folder, analysed, moved):
    ids = captioned(library, folder, {f"{n}.jpg": jpeg(noise(n)) for n in range(3)})
    analysed.clear()
    subprocess.run(["exiftool", "-q", "-overwrite_original", "-Subject=attic", folder], check=True)
    for number in 2, 1, 0:
        (folder / f"{number}.jpg").rename(folder / f"{number + 1}.jpg")
    now = folder.rename(folder.with_name("renamed")) if moved else folder
    summary = library.ingest(now)
    assert (summary.added, summary.updated, summary.missing, analysed) == (0, 3, 0, [])
    for number, photo_id in enumerate(ids):
        photo = library.photo(now / f"{number + 1}.jpg")
        assert (photo["id"], photo["caption"], photo["keywords"]) == (photo_id, str(number), ["attic"])
        assert len(photo["files"]) == 1


def test_a_tagged_file_is_known_long_after_it_went_missing(library, folder, analysed):
    [photo_id] = captioned(library, folder, {"a.jpg": shot(noise(0))})
    (folder / "a.jpg").unlink()
    library.ingest(folder)
    analysed.clear()
    path = write(folder.with_name("elsewhere") / "b.jpg", shot(noise(0), AN_HOUR_ON))
    library.ingest(path)
    assert (library.photo_id(path), library.photo(path)["taken"], analysed) == (photo_id, "2021-07-04T11:15:00", [])


def test_tagging_one_of_two_copies_leaves_one_photo_with_the_new_tags(library, folder, analysed):
    photo_id, _ = captioned(library, folder, {"a backup.jpg": shot(noise(0)), "b.jpg": shot(noise(0))})
    analysed.clear()
    write(folder / "b.jpg", shot(noise(0), AN_HOUR_ON))
    for again in False, "metadata":
        library.ingest(folder, again=again)
        photo = library.photo(folder / "b.jpg")
        assert (photo["id"], photo["taken"], len(photo["files"])) == (photo_id, "2021-07-04T11:15:00", 2)
    assert analysed == []


def test_a_pair_that_is_tagged_and_moved_stays_one_photo(library, folder, analysed):
    photo_id, _ = captioned(library, folder, {"x.jpg": shot(noise(0)), "x.dng": dng(noise(0), SHOT)})
    analysed.clear()
    shutil.rmtree(folder)
    write(folder / "new/y.jpg", shot(noise(0), AN_HOUR_ON)), write(folder / "new/y.dng", dng(noise(0), AN_HOUR_ON))
    library.ingest(folder)
    assert [file["path"][-5:] for file in library.photo(photo_id)["files"]] == ["y.jpg", "y.dng"]
    assert (library.status()["photos"], analysed) == (1, [])


def test_edits_are_recognised_under_new_names_and_times(library, folder, pictures):
    edits = {
        "astronaut": lambda image: image.reduce(2),
        "cat": lambda image: image.crop((60, 20, 400, 280)),
        "coffee": lambda image: image.transpose(Image.Transpose.ROTATE_90),
        "rocket": ImageOps.mirror,
    }
    ids = captioned(library, folder, {f"{name}.jpg": shot(pictures[name]) for name in edits})
    shutil.rmtree(folder)
    paths = [
        write(folder / f"new/{number}.jpg", shot(edit(pictures[name]), AN_HOUR_ON))
        for number, (name, edit) in enumerate(edits.items())
    ]
    write(folder / "cat.jpg", shot(pictures["motorcycle"]))
    summary = library.ingest(folder)
    assert (summary.added, summary.reanalysed, summary.missing) == (1, 4, 0)
    assert [(p["id"], p["caption"], p["taken"][11:13]) for p in map(library.photo, paths)] == [
        (photo_id, name, "11") for photo_id, name in zip(ids, edits, strict=True)
    ]
    assert library.photo(folder / "cat.jpg")["corrections"] == []
    assert library.ingest(folder).stages == {}


def test_an_original_that_only_moved_keeps_its_id_from_a_crop_that_is_read_first(library, folder, pictures):
    [photo_id] = captioned(library, folder, {"cat.jpg": shot(pictures["cat"])})
    write(folder / "0 crop.jpg", shot(pictures["cat"].crop((60, 20, 400, 280))))
    for number in range(40):  # More than identification runs ahead of the models.
        write(folder / f"1 {number}.jpg", jpeg(noise(0)) + bytes([number]))
    moved = (folder / "cat.jpg").rename(folder / "z.jpg")
    library.ingest(folder)
    assert library.photo_id(moved) == photo_id != library.photo_id(folder / "0 crop.jpg")


@pytest.mark.parametrize("taken", [None, SHOT])
def test_another_picture_under_the_same_name_and_time_inherits_nothing(library, folder, taken):
    write(folder / "a.jpg.json", '{"description": "Of the first"}')
    [first] = captioned(library, folder, {"a.jpg": shot(noise(0), taken)})
    (folder / "a.jpg.json").unlink()
    library.ingest(write(folder / "a.jpg", shot(noise(1), taken)))
    new, old = library.photo(folder / "a.jpg"), library.photo(first)
    assert (new["corrections"], new["description"], old["caption"], old["missing"]) == ([], None, "a", True)


def test_the_shots_of_a_burst_stay_apart(library, folder, pictures):
    def frame(shift, taken=SHOT):
        return shot(pictures["coffee"].crop((shift, 0, 580 + shift, 400)), taken)

    ids = captioned(library, folder, {"1.jpg": frame(0), "2.jpg": frame(3), "3.jpg": frame(6)})
    write(folder / "1.jpg", frame(3, AN_HOUR_ON)), write(folder / "2.jpg", frame(0, AN_HOUR_ON))
    write(folder / "3.jpg", frame(9))
    assert library.ingest(folder).added == 1
    now = [library.photo_id(folder / f"{number}.jpg") for number in (1, 2, 3)]
    assert (now[:2], now[2] in ids) == ([ids[1], ids[0]], False)


def test_an_edit_is_known_by_name_and_time_where_the_thumbnail_is_lost(library, folder):
    [photo_id] = captioned(library, folder, {"a.jpg": shot(noise(0))})
    Layout(library.path).thumbnail(photo_id).unlink()
    library.ingest(write(folder / "a.jpg", shot(noise(0).crop((0, 0, 64, 64)))))
    assert library.photo_id(folder / "a.jpg") == photo_id


def test_each_new_photo_is_compared_with_only_a_few_of_the_missing(library, folder, monkeypatch):
    from ingest.files import identify

    for number in range(20):
        write(folder / f"{number}/a.jpg", shot(noise(0)) + bytes([number]))
    library.ingest(folder)
    shutil.rmtree(folder)
    compared, real = [], identify.recognise_edit
    monkeypatch.setattr(identify, "recognise_edit", lambda *pair, **how: compared.append(1) or real(*pair, **how))
    assert library.ingest(write(folder / "a.jpg", shot(noise(1)))).added == 1
    assert 0 < len(compared) <= 9
