"""Which of a file's dates is the day that the picture was taken."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL.PngImagePlugin import PngInfo

from ingest.metadata import dates, path_dates
from tests.ingest.metadata.reading import read
from tests.ingest.pictures import exif, gps, quadrants, with_tags, xmp

ANCHORAGE, LONDON = gps(61.2, -149.9), gps(51.5, -0.12)


def scanned(time="2020:03:29 16:05:00"):
    return with_tags(exif(), DateTimeDigitized=time)


def test_a_sidecars_creation_date_is_a_last_resort(metadata):
    sidecar = xmp('xmp:CreateDate="2024-07-19T20:11:00"')
    assert metadata(sidecar=sidecar, exif=exif("2017:09:03 12:20:11")).taken == "2017-09-03T12:20:11"
    assert metadata(sidecar=sidecar).taken == "2024-07-19T20:11:00"


def test_an_offset_of_zero_in_a_sidecar_is_utc(metadata):
    sidecar = xmp('exif:DateTimeOriginal="2018-06-30T06:41:07.000+00:00"')
    assert metadata(sidecar=sidecar, exif=exif(gps=ANCHORAGE)).taken == "2018-06-29T22:41:07"
    assert metadata(sidecar=sidecar, exif=exif("2018:06:29 22:41:07")).taken == "2018-06-29T22:41:07"
    assert metadata(sidecar=sidecar, exif=exif("2018:06:30 06:41:07", LONDON)).taken == "2018-06-30T06:41:07"
    assert metadata(sidecar=sidecar).taken == "2018-06-30T06:41:07"


@pytest.mark.parametrize("tags", [scanned(), exif("2020:03:29 16:05:00")])
def test_a_scan_that_a_person_has_dated_loses_the_scanners_date(metadata, tags):
    assert metadata(exif=tags, takeout={"photoTakenTime": {"timestamp": "272376000"}}).taken == "1978-08-19"
    assert metadata(exif=tags, xmp=xmp('photoshop:DateCreated="1904"').encode()).taken == "1904"
    assert metadata(exif=tags, iptc=[(2, 55, b"19980704")]).taken == "1998-07-04"


@pytest.mark.parametrize(
    ("circa", "own", "taken"),
    [
        ("1920s", "", "1920s"),
        ("circa 1925", "1925", "c. 1925"),
        ("c. 1925", "1931-05-04", "1931-05-04"),
        ("between the wars", "1925", "1925"),
    ],
)
def test_a_sidecars_vague_date_holds_until_its_own_date_is_changed(metadata, circa, own, taken):
    sidecar = xmp(f'ext:CircaDateCreated="{circa}" photoshop:DateCreated="{own}"')
    assert metadata(sidecar=sidecar, exif=exif("2020:03:29 16:05:00")).taken == taken


def test_a_mended_clock_is_not_undone_by_an_old_copy_or_a_name(metadata):
    mended = exif("2020:03:29 16:05:00")
    assert metadata(exif=mended, xmp=xmp('photoshop:DateCreated="2000-01-01T03:11:11"').encode()).taken[:4] == "2020"
    assert metadata("1987-06-01.jpg", exif=mended).taken[:4] == "2020"
    assert metadata("1987-06-01.jpg", exif=scanned()).taken == "1987-06-01"
    same_day = {"photoTakenTime": {"timestamp": "1585450000"}}
    assert metadata(exif=mended, takeout=same_day).taken == "2020-03-29T16:05:00"


@pytest.mark.parametrize("tags", [scanned("2002:12:08 12:00:00"), exif("2002:12:08 12:00:00")])
def test_androids_constant_is_no_date(metadata, tags):
    assert metadata("IMG_20150314_101112.jpg", exif=tags).taken == "2015-03-14T10:11:12"


@pytest.mark.parametrize("zone", ["GMT+02:00", " GMT-0700", "UTC+2"])
def test_a_zone_with_a_name(zone):
    assert dates.written(f"2024-06-02T15:10:41.204{zone}") == "2024-06-02T15:10:41"


@pytest.mark.parametrize(
    "written",
    ["2011:05:14 13:20:00", "Sat, 14 May 2011 13:20:00 +0200", "Sat May 14 13:20:00 2011", "14 May 2011 01:20:00 PM"],
)
def test_a_pngs_creation_time(tmp_path, written):
    chunks = PngInfo()
    chunks.add_text("Creation Time", written)
    quadrants().save(tmp_path / "a.png", pnginfo=chunks)
    assert read(tmp_path / "a.png")[0].taken == "2011-05-14T13:20:00"


@pytest.mark.parametrize(
    ("folder", "taken"),
    [
        ("1987-06 Lakeside", "1987-06"),
        ("1987_06_21 Lakeside", "1987-06-21"),
        ("19870621", "1987-06-21"),
        ("Lakeside 06.1987", "1987-06"),
        ("June 1987", "1987-06"),
        ("1987 Sept, Lakeside", "1987-09"),
        ("Cornwall holiday 2019", "2019"),
        ("Takeout/Photos from 2019", "2019"),
        ("2021/08", "2021-08"),
        ("2021/08/17", "2021-08-17"),
        ("2021/08 August/17", "2021-08-17"),
        ("2021/August", "2021-08"),
        ("2021/10 best", "2021"),
        ("1987-06 Lakeside/roll 2", "1987-06"),
        ("Holiday 2019/from Ann", None),
        ("2021/a/b", None),
        ("1980-1989", None),
        ("1980s", None),
        ("2019-20", None),
        ("MA-1952-0001", None),
        ("1920x1080", None),
        ("val2017", None),
        ("DCIM/100CANON", None),
        ("Backup 2024-01-05", None),
        ("takeout-20231021T071231Z-001", None),
    ],
)
def test_dates_in_folders(folder, taken):
    assert path_dates.of_folder(f"/photos/{folder}/a.jpg") == taken


def test_a_year_of_two_digits_needs_the_folders_word():
    name = "21-08-17 09-44-12 0381.jpg"
    assert path_dates.of_file(f"/photos/2021/08/{name}") == "2021-08-17T09:44:12"
    assert path_dates.of_file("/photos/1998/980704_12.jpg") == "1998-07-04"
    assert [path_dates.of_file(f"/photos/{folder}/{name}") for folder in ("2017", "2021/09", "misc")] == [None] * 3


@given(st.text("0129 -_./:TMayPM,+", max_size=30))
def test_any_text_gives_a_date_or_nothing(text):
    for time in (
        dates.written(text),
        dates.with_month_name(text),
        path_dates.of_file(text),
        path_dates.of_folder(text),
    ):
        assert time is None or dates.written(time) == time
