"""What users do to a folder after it is ingested: rename, reuse, export beside it, restore."""

import shutil

import pytest

from ontology.errors import TriptychError
from tests.ingest.pictures import bag, dng, exif, jpeg, noise, quadrants, write, xmp
from triptych import Library


def test_a_new_photo_under_an_old_name_is_new_even_with_no_ingest_between(library, folder):
    path = write(folder / "IMG_0001.JPG", jpeg(noise(0), exif=exif("2019:01:01 10:00:00")))
    library.ingest(folder)
    first = library.correct(path, "set-caption", caption="Grandma")["photo"]
    write(path, jpeg(noise(1), exif=exif("2024:01:01 10:00:00")))
    assert library.ingest(folder).added == 1
    assert library.photo(first)["caption"] == "Grandma" != library.photo(path)["caption"]


def test_a_date_mended_in_the_file_is_an_edit(library, folder):
    path = write(folder / "a.jpg", jpeg(quadrants(), exif=exif("2019:01:01 10:00:00")))
    library.ingest(folder)
    library.correct(path, "set-caption", caption="Mine")
    write(path, jpeg(quadrants(), exif=exif("2018:01:01 10:00:00")))
    assert library.ingest(folder).added == 0
    assert (library.photo(path)["caption"], library.photo(path)["taken"]) == ("Mine", "2018-01-01T10:00:00")


def test_an_undated_scan_that_has_a_backup_keeps_its_corrections_when_it_is_turned(library, folder):
    path, _ = (write(folder / name, jpeg(quadrants())) for name in ("scan.jpg", "backup.jpg"))
    library.ingest(folder)
    library.correct(path, "set-date", taken="1965")
    write(path, jpeg(quadrants().rotate(90, expand=True)))
    library.ingest(folder)
    assert library.photo(path)["taken"] == "1965"


def test_renaming_a_file_mends_the_date_that_its_name_gave(library, folder):
    path = write(folder / "2019-01-01.jpg", jpeg())
    library.ingest(folder)
    path = path.rename(folder / "1985-07-04.jpg")
    library.ingest(folder)
    assert library.photo(path)["taken"] == "1985-07-04"


def test_a_keyword_stays_withdrawn_when_the_sidecar_moves_too(library, folder):
    path = write(folder / "a.jpg", jpeg())
    sidecar = write(folder / "a.xmp", xmp("", bag("dc:subject", "bob")))
    library.ingest(folder)
    sidecar.unlink()
    write(folder / "b.xmp", xmp())
    path = path.rename(folder / "b.jpg")
    library.ingest(folder)
    assert library.photo(path)["keywords"] == []


def test_exported_sidecars_are_not_read_back_as_the_users_own_words(library, folder, sample_photos):
    path = shutil.copy(sample_photos / "cat.jpg", folder)
    library.ingest(folder)
    assert library.export_sidecars(folder).written == 1
    library.ingest(folder)
    assert (library.photo(path)["keywords"], library.photo(path)["description"]) == ([], None)


def test_a_restored_library_still_spares_an_absent_folder(library, folder, tmp_path):
    write(folder / "a.jpg", jpeg())
    library.ingest(folder)
    library.export(tmp_path / "backup.nq")
    shutil.rmtree(folder)
    with Library(tmp_path / "restored") as restored:
        restored.restore(tmp_path / "backup.nq")
        assert restored.prune(lambda plan: True).photos == {}


def test_a_folder_of_other_files_is_not_taken_over_as_a_library(folder, tmp_path):
    write(folder / "a.jpg", jpeg())
    with Library(folder) as misplaced, pytest.raises(TriptychError, match="holds other files"):
        misplaced.ingest(tmp_path)
    assert [path.name for path in folder.iterdir()] == ["a.jpg"]


@pytest.mark.parametrize("before", ["x.jpg", "x.dng", "x.jpg x.dng"])
def test_a_pair_from_another_card_does_not_replace_the_photo_of_that_name(library, folder, before):
    def shoot(names, seed, taken):
        content = {"x.jpg": jpeg(noise(seed), exif=exif(taken)), "x.dng": dng(noise(seed), taken)}
        for name in names.split():
            write(folder / name, content[name])
        return library.ingest(folder)

    shoot(before, 0, "2019:01:01 10:00:00")
    first = library.correct(folder / before.split()[0], "set-caption", caption="Grandma")["photo"]
    assert shoot("x.jpg x.dng", 1, "2024:01:01 10:00:00").added == 1
    old, new = library.photo(first), library.photo(folder / "x.jpg")
    assert (old["taken"], old["caption"], old["missing"]) == ("2019-01-01T10:00:00", "Grandma", True)
    assert (new["taken"], new["corrections"], len(new["files"])) == ("2024-01-01T10:00:00", [], 2)


def test_a_sidecar_that_repeats_the_time_does_not_hide_another_card(library, folder):
    path = write(folder / "a.jpg", jpeg(noise(0), exif=exif("2019:01:01 10:00:00")))
    sidecar = write(folder / "a.xmp", xmp('exif:DateTimeOriginal="2019-01-01T10:00:00"'))
    library.ingest(folder)
    first = library.photo_id(path)
    sidecar.unlink()
    write(path, jpeg(noise(1), exif=exif("2024:01:01 10:00:00")))
    assert library.ingest(folder).added == 1
    assert library.photo(first)["taken"] == "2019-01-01T10:00:00"


def test_a_new_scan_under_the_name_of_a_missing_one_is_new(library, folder):
    path = write(folder / "scan1.jpg", jpeg(noise(0)))
    library.ingest(folder)
    first = library.correct(path, "set-date", taken="1965")["photo"]
    path.unlink()
    library.ingest(folder)
    write(path, jpeg(noise(1)))
    library.ingest(folder)
    assert (library.photo(first)["taken"], library.photo(path)["taken"]) == ("1965", None)


@pytest.mark.parametrize(
    "arrivals", [["x.dng x.jpg"], ["x.dng", "x.jpg"], ["x.jpg", "x.dng"], ["x.dng x.jpg", "x.xmp"]]
)
def test_a_jpeg_without_tags_takes_those_of_its_raw_file(library, folder, arrivals):
    content = {"x.dng": dng(quadrants(), "2021:07:04 10:15:00"), "x.jpg": jpeg(), "x.xmp": xmp()}
    for names in arrivals:
        for name in names.split():
            write(folder / name, content[name])
        library.ingest(folder)
    photo = library.photo(folder / "x.jpg")
    assert (photo["taken"], photo["camera"]) == ("2021-07-04T10:15:00", "Test Mosaic")


def test_a_new_sidecar_does_not_move_the_date_to_that_in_a_copys_name(library, folder):
    path = write(folder / "IMG_20210704_101500.jpg", jpeg())
    library.ingest(folder)
    write(folder / "2024-01-01 copy.jpg", jpeg())
    write(folder / "2024-01-01 copy.xmp", xmp('xmp:Rating="3"'))
    library.ingest(folder)
    assert (library.photo(path)["taken"], library.photo(path)["rating"]) == ("2021-07-04T10:15:00", 3)


def test_exiftools_backup_does_not_make_an_edit_a_new_photo(library, folder):
    path = write(folder / "a.jpg", jpeg())
    library.ingest(folder)
    first = library.photo_id(path)
    path.rename(folder / "a.jpg_original")
    write(path, jpeg(exif=exif("2021:07:04 10:15:00")))
    assert (library.ingest(folder).added, library.photo_id(path)) == (0, first)


@pytest.mark.parametrize("seeds", [(0, 1), (1, 0)])
def test_an_exported_sidecar_is_of_the_photo_that_has_the_name_now(library, folder, tmp_path, seeds):
    for seed in seeds:
        write(folder / "a.jpg", jpeg(noise(seed), exif=exif(f"202{seed}:01:01 10:00:00")))
        library.ingest(folder)
    assert library.export_sidecars(tmp_path / "out").existing == []
    assert f"202{seeds[1]}-01-01T10:00:00" in (tmp_path / "out/a.jpg.xmp").read_text()
