import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import IFD, Base
from PIL.TiffImagePlugin import IFDRational

from ingest.decode import decode
from ingest.files.sidecars import Sidecars
from ingest.metadata import dates, path_dates
from tests.ingest.metadata.reading import read
from tests.ingest.pictures import bag, exif, gps, jpeg, write, xmp

SEOUL = {"latitude": 37.57, "longitude": 126.98}
NOON_UTC = {"timestamp": "1625400000"}


def test_sources_in_their_documented_order(metadata):
    sources = [
        ("sidecar", xmp('exif:DateTimeOriginal="2001-01-01T01:00:00"'), "XMP sidecar exif:DateTimeOriginal"),
        ("exif", exif("2002:01:01 01:00:00"), "EXIF DateTimeOriginal"),
        ("xmp", xmp('photoshop:DateCreated="2003-01-01"').encode(), "XMP photoshop:DateCreated"),
        ("iptc", [(2, 55, b"20040101"), (2, 60, b"010000+0200")], "IPTC DateCreated"),
        ("takeout", {"photoTakenTime": {"timestamp": "1104580800"}}, "Takeout photoTakenTime"),
        ("name", "IMG_20060101_010000.jpg", "file name"),
    ]
    for rank, (_, _, source) in enumerate(sources):
        found = metadata(**{key: value for key, value, _ in sources[rank:]})
        assert found.taken.startswith(f"{2001 + rank}-01-01")
        assert found.sources["taken"].label.startswith(source)
    assert metadata(exif=exif(DateTime="2020:01:01 10:00:00")).taken is None


@pytest.mark.parametrize(
    ("text", "taken"),
    [
        ("2021:07:04 10:15:00\0", "2021-07-04T10:15:00"),
        ("2021-07-04T10:15:00.123+09:00", "2021-07-04T10:15:00"),
        ("2021-07-04T10:15-05:00", "2021-07-04T10:15:00"),
        ("2021/7/4 1:05:00 PM", "2021-07-04T13:05:00"),
        ("2021:07:04 24:15:00", "2021-07-04T00:15:00"),
        ("2021:07:04   :  :  ", "2021-07-04"),
        ("2021-07-04", "2021-07-04"),
        ("1965-07", "1965-07"),
        ("1965", "1965"),
        ("1965:00:00 00:00:00", "1965"),
        ("0000:00:00 00:00:00", None),
        ("    :  :     :  :  ", None),
        ("1970:01:01 00:00:00", None),
        ("1601:01:01 10:00:00", None),
        ("4501:01:01 10:00:00", None),
        ("2021:02:30 10:00:00", None),
        ("2021:07:04 61:00:00", None),
    ],
)
def test_written_dates(text, taken):
    assert dates.written(text) == taken


@pytest.mark.parametrize(
    ("name", "taken"),
    [
        ("IMG_20210704_101500.jpg", "2021-07-04T10:15:00"),
        ("IMG_20210704_101500123_HDR.jpg", "2021-07-04T10:15:00"),
        ("IMG20210704101500.jpg", "2021-07-04T10:15:00"),
        ("2021-07-04 10.15.00.jpg", "2021-07-04T10:15:00"),
        ("Screenshot_2021-07-04-10-15-00-123.png", "2021-07-04T10:15:00"),
        ("Screenshot 2021-07-04 at 1.15.00\u202fPM.png", "2021-07-04T13:15:00"),
        ("IMG-20210704-WA0001.jpg", "2021-07-04"),
        ("20210704_12345.jpg", "2021-07-04"),
        ("2021-07-04_0042.jpg", "2021-07-04"),
        ("PXL_20231006_063000139.jpg", "2023-10-06T06:30:00Z"),
        ("2012031456_a1b2c3d4e5.jpg", None),
        ("191003287_2915c11d8e.jpg", None),
        ("20120314569912.jpg", None),
        ("received_20120314101500123.jpg", None),
        ("FB_IMG_1625400000000.jpg", None),
        ("COCO_val2014_000020140102.jpg", None),
        ("ab20210704cd4e0f9a1b.jpg", None),
        ("20210704-aaaa-4bbb-8ccc-0123456789ab.jpg", None),
        ("03-04-2021.jpg", None),
        ("IMG_2021.jpg", None),
        ("20211304.jpg", None),
    ],
)
def test_dates_in_names(name, taken):
    assert path_dates.in_name(name) == taken


@given(st.datetimes(datetime(1981, 1, 1), datetime(2025, 1, 1)), st.sampled_from(["", "+02:00", "-0700", "+02"]))
def test_any_clock_time_comes_back_as_written(moment, offset):
    clock = moment.isoformat(timespec="seconds")
    assert dates.written(f"{moment:%Y:%m:%d %H:%M:%S}") == dates.written(moment.isoformat() + offset) == clock
    assert path_dates.in_name(f"IMG_{moment:%Y%m%d_%H%M%S}.jpg") == clock


def test_utc_becomes_local_through_the_position(metadata):
    assert metadata(takeout={"photoTakenTime": NOON_UTC, "geoData": SEOUL}).taken == "2021-07-04T21:00:00"
    in_utc = xmp('exif:DateTimeOriginal="2021-07-04T02:00:00Z"')
    assert metadata(sidecar=in_utc, exif=exif(gps=gps(40.7, -74))).taken == "2021-07-03T22:00:00"
    by_satellite = gps(37.57, 126.98) | {29: "2021:07:04", 7: (12.0, 0.0, 0.5)}
    assert metadata(exif=exif(gps=by_satellite)).taken == "2021-07-04T21:00:00"


def test_without_a_position_no_zone_is_invented(metadata):
    nowhere = {"photoTakenTime": NOON_UTC, "geoData": {"latitude": 0.0, "longitude": 0.0}}
    assert (metadata(takeout=nowhere).taken, metadata(takeout=nowhere).latitude) == ("2021-07-04", None)
    assert metadata("IMG_20210704_140000.jpg", takeout=nowhere).taken == "2021-07-04T14:00:00"


def test_an_editors_zone_is_not_the_captures(metadata):
    tags = exif("2021:07:04 10:15:00", gps(37.57, 126.98))
    tags.get_ifd(IFD.Exif)[Base.OffsetTime] = "-08:00"
    for zone in ("Z", "+02:00"):
        sidecar = xmp(f'exif:DateTimeOriginal="2021-07-04T10:15:00{zone}"')
        assert metadata(exif=tags, sidecar=sidecar).taken == "2021-07-04T10:15:00"


@pytest.mark.parametrize(
    ("latitude", "longitude", "country"),
    [
        (37.57, 126.98, "South Korea"),
        (40.7, -74.0, "United States"),
        (-33.9, 151.2, "Australia"),
        (-0.2, -78.5, "Ecuador"),
    ],
)
def test_gps_in_every_quadrant(metadata, latitude, longitude, country):
    def in_xmp(value, letters):
        return f"{int(abs(value))},{abs(value) % 1 * 60:.6f}{letters[value < 0]}"

    sidecar = xmp(f'exif:GPSLatitude="{in_xmp(latitude, "NS")}" exif:GPSLongitude="{in_xmp(longitude, "EW")}"')
    decimal = xmp(f'exif:GPSLatitude="{latitude}" exif:GPSLongitude="{longitude}"')
    for found in (
        metadata(exif=exif(gps=gps(latitude, longitude))),
        metadata(sidecar=sidecar),
        metadata(sidecar=decimal),
    ):
        assert (found.latitude, found.longitude) == pytest.approx((latitude, longitude))
        assert found.places[-2].name == country


@pytest.mark.parametrize(
    "tags",
    [
        gps(0, 0),
        gps(91, 10),
        gps(10, 181),
        gps(48, 2) | {9: "V"},
        gps(48, 2) | {2: (IFDRational(0, 0),) * 3},
        gps(48, 2) | {4: (IFDRational(1, 0),) * 3},
        {1: "N", 2: (48.0, 0.0, 0.0)},
    ],
)
def test_a_bad_position_is_absent_and_the_rest_is_kept(metadata, tags):
    found = metadata(exif=exif("2021:07:04 10:15:00", tags))
    assert (found.latitude, found.longitude, found.places, found.taken) == (None, None, (), "2021-07-04T10:15:00")


def test_the_users_words(metadata):
    title = '<rdf:li xml:lang="de">Hafen</rdf:li><rdf:li xml:lang="x-default">Harbour &amp; boats</rdf:li>'
    regions = (
        '<rdf:li><rdf:Description rs:Name="Bo" rs:Type="Face"/></rdf:li>'
        '<rdf:li rdf:parseType="Resource"><rs:Name>Rex</rs:Name><rs:Type>Pet</rs:Type></rdf:li>'
    )
    elements = (
        f"<dc:title><rdf:Alt>{title}</rdf:Alt></dc:title><dc:description>At last</dc:description>"
        f'<rs:Regions rdf:parseType="Resource"><rs:RegionList><rdf:Bag>{regions}</rdf:Bag></rs:RegionList></rs:Regions>'
        + bag("dc:subject", "cafe\u0301", "sea", " sea ", "")
        + bag("ext:PersonInImage", "Ann")
    )
    found = metadata(sidecar=xmp('xmp:Rating="4"', elements), exif=exif(Make="NIKON CORPORATION", Model="NIKON D80"))
    assert (found.title, found.description, found.rating) == ("Harbour & boats", "At last", 4)
    assert (found.keywords, found.people, found.camera) == (("café", "sea"), ("Ann", "Bo", "Rex"), "NIKON D80")
    assert found.sources["keywords"].label == "XMP sidecar dc:subject"
    assert metadata(sidecar=xmp("", bag("lr:hierarchicalSubject", "Trips|Rome"))).keywords == ("Trips", "Rome")
    assert metadata(sidecar=xmp('xmp:Rating="0"'), exif=exif(Rating=5)).rating is None
    assert metadata(exif=exif(XPKeywords="Köln; 서울\0".encode("utf-16-le"))).keywords == ("Köln", "서울")
    assert metadata(exif=exif(ImageDescription="Grüße".encode())).description == "Grüße"
    assert metadata(exif=exif(ImageDescription="OLYMPUS DIGITAL CAMERA   ")).description is None
    assert metadata(iptc=[(1, 90, b"\x1b%G"), (2, 25, "Köln".encode())]).keywords == ("Köln",)
    assert metadata(iptc=[(2, 25, "Köln".encode("latin-1")), (2, 25, b"Dom")]).keywords == ("Köln", "Dom")
    from_google = metadata(takeout={"geoData": {}, "title": "a.jpg", "description": "Hi", "people": [{"name": "Ann"}]})
    assert (from_google.title, from_google.description, from_google.people) == (None, "Hi", ("Ann",))


def test_a_written_place_works_without_gps(metadata):
    in_xmp = metadata(sidecar=xmp('photoshop:City="Paris" photoshop:State="TX" photoshop:Country="USA"'))
    assert [place.name for place in in_xmp.places] == ["Paris", "Texas", "United States", "North America"]
    in_iptc = metadata(iptc=[(2, 90, b"Seoul")])
    assert ([place.name for place in in_iptc.places], in_iptc.latitude) == (["Seoul", "South Korea", "Asia"], None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_sidecars_from_a_windows_editor(tmp_path, encoding):
    write(tmp_path / "A.XMP", xmp("", bag("dc:subject", "Köln")).replace("\n", "\r\n").encode(encoding))
    write(tmp_path / "a.jpg.json", json.dumps({"geoData": SEOUL}).encode(encoding))
    found, _ = read(write(tmp_path / "a.jpg", jpeg()))
    assert (found.keywords, found.latitude) == (("Köln",), 37.57)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.xmp", "<x:xmpmeta"),
        ("a.xmp", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'),
        ("a.xmp", " " * (9 << 20)),
        ("a.jpg.json", "{"),
        ("a.jpg.json", "[" * 100_000),
    ],
    ids=["cut", "entities", "huge", "cut JSON", "deep JSON"],
)
def test_a_broken_sidecar_is_named_and_the_photo_kept(tmp_path, name, data):
    write(tmp_path / name, data)
    found, [warning] = read(write(tmp_path / "a.jpg", jpeg(exif=exif("2021:07:04 10:15:00"))))
    assert found.taken == "2021-07-04T10:15:00"
    assert name in warning


LONG = "Screenshot_20190704-101500_Some Very Long App Name"


@pytest.mark.parametrize(
    ("photo", "sidecar"),
    [
        ("IMG_1.JPG", "IMG_1.JPG.json"),
        ("IMG_1.jpg", "IMG_1.json"),
        ("IMG_1.jpg", "IMG_1.jpg.supplemental-metadata.json"),
        ("PXL_20231006_063000139.MP.jpg", "PXL_20231006_063000139.MP.jpg.supplemental-met.json"),
        (f"{LONG[:47]}.jpg", f"{LONG[:46]}.json"),
        (f"{LONG[:47]}(1).jpg", f"{LONG[:46]}(1).json"),
        ("IMG_1(2).jpg", "IMG_1.jpg(2).json"),
        ("IMG_1(2).jpg", "IMG_1.jpg.supplemental-metadata(2).json"),
        ("scan (2).jpg", "scan (2).jpg.json"),
        ("IMG_1-edited.jpg", "IMG_1.jpg.supplemental-metadata.json"),
        (f"{LONG[:47]}(1).jpg", f"{LONG[:46]}.json"),
        (f"{LONG[:43]}-edi.jpg", f"{LONG[:43]}.jp.json"),
        ("IMG_1-EFFECTS.jpg", "IMG_1.jpg.json"),
        ("IMG_1-EFFECTS-edited.jpg", "IMG_1.jpg.json"),
        ("IMG_1-编辑.jpg", "IMG_1.jpg.json"),
        ("IMG_1-edited(1).jpg", "IMG_1.jpg(1).json"),
        ("IMG_1(1)-modifie\u0301.jpg", "IMG_1.jpg(1).json"),
    ],
)
def test_takeout_names(photo, sidecar):
    assert Sidecars([sidecar, "IMG_1.jpg(9).json", "IMG_11.jpg.json", "metadata.json"]).of(photo) == [sidecar]


def test_a_numbered_duplicate_never_takes_the_originals_json():
    assert Sidecars(["IMG_1.jpg.json"]).of("IMG_1(1).jpg") == []


def test_real_camera_files(shared_data):
    for name, expected in json.loads((shared_data / "camera/expected.json").read_bytes()).items():
        found, _ = read(shared_data / "camera/photos" / name)
        country = next((place.name for place in found.places if place.kind == "country"), None)
        actual = {"taken": found.taken, "latitude": found.latitude, "longitude": found.longitude, "country": country}
        for key in expected.keys() - {"season"}:
            assert actual[key] == pytest.approx(expected[key], abs=1e-4), name
    found, _ = read(shared_data / "camera/takeout/PXL_20231006_063029647.jpg")
    assert (found.taken, found.place_names[0]) == ("2023-10-06T08:30:29", "Paris")


def test_keywords_of_all_sidecars_or_else_of_all_embedded_sources_count(metadata, tmp_path):
    embedded = {"exif": exif(XPKeywords="old".encode("utf-16le")), "xmp": xmp("", bag("dc:subject", "new")).encode()}
    assert metadata(**embedded).keywords == ("old", "new")
    assert metadata(sidecar=xmp("", bag("dc:subject", "one")), **embedded).keywords == ("one",)
    write(tmp_path / "photo.xmp", xmp("", bag("dc:subject", "two")))
    assert read(tmp_path / "photo.jpg")[0].keywords == ("one", "two")


def test_a_scan_is_dated_by_its_content_and_not_by_its_scanning(metadata):
    scanned = xmp('xmp:CreateDate="2020-05-05T10:00:00"').encode()
    assert metadata(xmp=scanned, iptc=[(2, 55, b"19650704")]).taken == "1965-07-04"


def test_a_sidecar_that_gives_only_the_day_keeps_the_cameras_time(metadata):
    camera = exif("2019:01:01 10:15:00")
    assert metadata(sidecar=xmp('photoshop:DateCreated="2019-01-01"'), exif=camera).taken == "2019-01-01T10:15:00"
    assert metadata(sidecar=xmp('photoshop:DateCreated="1965"'), exif=camera).taken == "1965"


def test_a_grey_scan_that_names_its_scanner_is_no_raw_file(tmp_path):
    Image.new("I;16", (400, 300), 64 * 257).save(tmp_path / "scan.tif", tiffinfo={Base.Make: "EPSON", Base.Model: "V"})
    assert decode(str(tmp_path / "scan.tif")).image.getpixel((5, 5)) == (64, 64, 64)
