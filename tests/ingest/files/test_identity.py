"""Whatever happens to the files, each photo keeps its id, facts and corrections."""

import hashlib
import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from kg.layout import Layout
from kg.writer import Writer
from tests.ingest.pictures import bag, dng, exif, jpeg, noise, quadrants, retouched, write, xmp

A, B, C = (jpeg(noise(seed)) for seed in range(3))
EDITED_A = jpeg(retouched(noise(0)))
SHOT = "2021:07:04 10:15:00"


def holdings(library):
    """Each photo's file names, with a question mark on those that are missing."""
    ids = [hit.id for hit in library.search("").results]
    files = {photo_id: library.photo(photo_id)["files"] for photo_id in ids}
    return {i: sorted(Path(f["path"]).name + "?" * f["missing"] for f in each) for i, each in files.items()}


def minted(data):
    return hashlib.sha256(data).hexdigest()[:16]


@pytest.fixture
def a(library, folder, analysed):
    """A photo that is ingested and corrected."""
    path = write(folder / "a.jpg", A)
    library.ingest(folder)
    library.correct(path, "set-caption", caption="Mine")
    analysed.clear()
    return path


def test_a_second_run_does_nothing(library, folder, a, analysed):
    summary = library.ingest(folder)
    assert (summary.added, summary.unchanged, summary.updated, analysed) == (0, 1, 0, [])
    write(a, A)
    assert (library.ingest(folder).reanalysed, analysed) == (0, [])


def test_a_moved_folder_runs_no_model(library, folder, a, analysed):
    moved = folder.rename(folder.with_name("moved"))
    (moved / "a.jpg").rename(moved / "renamed.jpg")
    assert library.ingest(moved).updated == 1
    assert (holdings(library), analysed) == ({minted(A): ["renamed.jpg"]}, [])
    assert library.photo(moved / "renamed.jpg")["caption"] == "Mine"


def test_a_move_keeps_what_the_old_name_and_sidecar_said(library, folder):
    path = write(folder / "IMG_20210704_101500.jpg", A)
    write(path.with_suffix(".xmp"), xmp("", bag("dc:subject", "kept")))
    library.ingest(folder)
    path.rename(folder / "beach.jpg")
    for _ in "moved", "then edited":
        library.ingest(folder)
        photo = library.photo(minted(A))
        assert (photo["taken"], photo["keywords"]) == ("2021-07-04T10:15:00", ["kept"])
        write(folder / "beach.jpg", EDITED_A)


def test_copies_are_one_photo(library, folder, analysed):
    for name in "a.jpg", "b.jpg", "sub/c.jpg":
        write(folder / name, A)
    write(folder / "sub/c.xmp", xmp("", bag("dc:subject", "third")))
    summary = library.ingest(folder)
    assert (summary.added, summary.duplicates, len(analysed)) == (1, 2, 1)
    assert library.photo(minted(A))["keywords"] == ["third"]
    (folder / "sub/c.jpg").unlink()
    library.ingest(folder)
    assert holdings(library) == {minted(A): ["a.jpg", "b.jpg", "c.jpg?"]}
    assert Path(library.photo(minted(A))["path"]).exists()


def test_an_edit_in_place_keeps_the_id_and_corrections(library, folder, a, analysed):
    before = Layout(library.path).thumbnail(minted(A)).read_bytes()
    write(a, EDITED_A)
    write(folder / "0 backup of the edit.jpg", EDITED_A)
    assert (library.ingest(folder).reanalysed, len(analysed)) == (1, 1)
    assert holdings(library) == {minted(A): ["0 backup of the edit.jpg", "a.jpg"]}
    assert library.photo(a)["caption"] == "Mine"
    assert Layout(library.path).thumbnail(minted(A)).read_bytes() != before

    write(folder / "original.jpg", A)
    assert library.ingest(folder).added == 1
    assert library.photo(folder / "original.jpg")["id"] != minted(A)


def test_one_of_two_copies_edited_becomes_its_own_photo(library, folder):
    original, edit = (jpeg(image, exif=exif(SHOT)) for image in (noise(0), retouched(noise(0))))
    first, _ = (write(folder / name, original) for name in ("a.jpg", "b.jpg"))
    library.ingest(folder)
    library.correct(first, "set-caption", caption="Mine")
    write(first, edit)
    library.ingest(folder)
    assert holdings(library) == {minted(original): ["b.jpg"], minted(edit): ["a.jpg"]}
    assert {library.photo(photo)["caption"] for photo in holdings(library)} == {"Mine"}


def test_the_id_follows_the_content_when_a_name_is_reused(library, folder, a):
    a.rename(folder / "z.jpg")
    write(a, B)
    library.ingest(folder)
    assert holdings(library) == {minted(A): ["z.jpg"], minted(B): ["a.jpg"]}
    assert library.photo(a)["caption"] != "Mine"


def test_swapped_names(library, folder, a, analysed):
    b = write(folder / "b.jpg", B)
    library.ingest(folder)
    write(a, B), write(b, A)
    library.ingest(folder)
    assert (holdings(library), len(analysed)) == ({minted(A): ["b.jpg"], minted(B): ["a.jpg"]}, 1)


def test_a_photo_overwritten_by_another_stays_as_missing(library, folder, a):
    write(folder / "b.jpg", B)
    library.ingest(folder)
    (folder / "b.jpg").replace(a)
    for _ in range(2):
        library.ingest(folder)
        assert holdings(library) == {minted(A): ["a.jpg?"], minted(B): ["a.jpg"]}
    assert list(library.prune(lambda plan: True).photos) == [minted(A)]


def test_an_edit_that_breaks_the_file_loses_nothing(library, folder, a):
    write(a, A[:300])
    assert library.ingest(folder).skipped[str(a)].startswith("broken")
    assert library.photo(a)["caption"] == "Mine"
    write(a, EDITED_A)
    assert library.ingest(folder).reanalysed == 1
    assert (holdings(library), library.status()["skipped"]) == ({minted(A): ["a.jpg"]}, [])


def test_another_card_with_the_same_name_is_another_photo(library, folder):
    first, second = jpeg(noise(0), exif=exif(SHOT)), jpeg(noise(1), exif=exif("2022:01:01 10:00:00"))
    path = write(folder / "IMG_0001.JPG", first)
    library.ingest(folder)
    path.unlink()
    library.ingest(folder)
    write(path, second)
    library.ingest(folder)
    assert holdings(library) == {minted(first): ["IMG_0001.JPG?"], minted(second): ["IMG_0001.JPG"]}


@pytest.mark.parametrize("arrivals", [["x.DNG x.jpg"], ["x.DNG", "x.jpg"], ["x.jpg", "x.DNG"]])
def test_raw_and_jpeg_are_one_photo(library, folder, arrivals):
    content = {"x.DNG": dng(quadrants(), SHOT), "x.jpg": jpeg(noise(0, (60, 40)), exif=exif(SHOT))}
    write(folder / "x.DNG.xmp", xmp('xmp:Rating="5"'))
    ids = set()
    for names in arrivals:
        for name in names.split():
            write(folder / name, content[name])
        library.ingest(folder)
        ids.update(holdings(library))
    [photo] = map(library.photo, ids)
    assert (len(photo["files"]), photo["path"], photo["width"], photo["rating"]) == (2, str(folder / "x.jpg"), 60, 5)


def test_the_same_name_from_two_cameras_is_no_pair(library, folder):
    write(folder / "x.dng", dng(quadrants(), "2010:01:01 10:00:00"))
    write(folder / "x.jpg", jpeg(exif=exif(SHOT)))
    assert library.ingest(folder).added == 2


def test_a_pair_with_a_broken_jpeg_is_read_from_its_raw(library, folder):
    write(folder / "x.dng", dng(quadrants()))
    write(folder / "x.jpg", A[:700])
    assert list(library.ingest(folder).skipped) == [str(folder / "x.jpg")]
    assert list(holdings(library).values()) == [["x.dng"]]


def test_a_changed_sidecar_runs_no_model(library, folder, a, analysed):
    sidecar = write(folder / "a.jpg.xmp", xmp("", bag("dc:subject", "regatta")))
    write(folder / "a.jpg.json", json.dumps({"geoData": {"latitude": 37.57, "longitude": 126.98}}))
    assert library.ingest(folder).updated == 1
    assert library.search("keyword:regatta in Seoul").total == 1
    sidecar.unlink()
    library.ingest(folder)
    photo = library.photo(a)
    assert (photo["keywords"], photo["country"], photo["caption"], analysed) == ([], "South Korea", "Mine", [])


def test_older_models_work_is_redone(library, folder, a, analysed):
    with Writer(library.path) as writer:
        scene = writer.get(minted(A))
        writer.put(
            [
                replace(
                    scene,
                    results={**scene.results, "scene_graph": replace(scene.results["scene_graph"], version="older")},
                )
            ]
        )
    assert (library.ingest(folder).reanalysed, len(analysed)) == (1, 1)
    assert library.photo(a)["models"].items() >= scene.analysis.models.items()
    assert library.photo(a)["caption"] == "Mine"


def test_a_lost_thumbnail_is_made_again(library, folder, a, analysed):
    thumbnail = Layout(library.path).thumbnail(minted(A))
    before = thumbnail.read_bytes()
    shutil.rmtree(thumbnail.parent)
    library.ingest(folder)
    assert (thumbnail.read_bytes(), analysed) == (before, [])


def test_an_excluded_file_is_not_missing(library, folder, a):
    assert library.ingest(folder, exclude="a.*").missing == 0
    assert holdings(library) == {minted(A): ["a.jpg"]}


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_an_unplugged_drive_loses_nothing(library, folder, a, analysed, mount_point_stays):
    away = folder.rename(folder.with_name("away"))
    if mount_point_stays:
        folder.mkdir()
    assert library.ingest(folder).missing == 1
    plan = library.prune(lambda plan: True)
    assert (plan.photos, list(plan.unplugged)) == ({}, [minted(A)])
    assert holdings(library) == {minted(A): ["a.jpg?"]}
    if mount_point_stays:
        folder.rmdir()
    away.rename(folder)
    library.ingest(folder)
    assert (holdings(library), library.photo(a)["caption"], analysed) == ({minted(A): ["a.jpg"]}, "Mine", [])


def test_prune_removes_what_was_deleted_and_only_once_confirmed(library, folder, a):
    write(folder / "junk/b.jpg", B), write(folder / "junk/copy.jpg", A)
    library.ingest(folder)
    shutil.rmtree(folder / "junk")
    assert not library.prune(lambda plan: False).removed
    assert len(holdings(library)) == 2
    assert list(library.prune(lambda plan: True).photos) == [minted(B)]
    assert holdings(library) == {minted(A): ["a.jpg"]}
    assert not Layout(library.path).thumbnail(minted(B)).exists()
    a.unlink()
    assert list(library.prune(lambda plan: True, include_unplugged=True).photos) == [minted(A)]


@pytest.mark.parametrize("seed", range(3))
def test_after_any_shuffle_of_files_the_library_matches_the_folder(library, folder, seed):
    chance = random.Random(seed)
    paths = [folder / f"{name}.jpg" for name in "abcd"]
    known = set()
    for _ in range(8):
        for path in chance.sample(paths, chance.randint(1, 4)):
            if data := chance.choice([A, B, C, None]):
                write(path, data)
            else:
                path.unlink(missing_ok=True)
        library.ingest(folder)
        now = holdings(library)
        assert known <= now.keys()
        known = set(now)
        on_disk = {}
        for path in filter(Path.exists, paths):
            on_disk.setdefault(path.read_bytes(), []).append(path.name)
        present = [[name for name in names if "?" not in name] for names in now.values()]
        assert sorted(filter(None, present)) == sorted(on_disk.values())
    again = library.ingest(folder)
    assert (again.added, again.reanalysed, again.updated) == (0, 0, 0)
