"""The owner's words, and what cameras and programs write in their place."""

import json
import shutil
import subprocess

import pytest
from PIL import Image

from ingest.metadata import values
from tests.ingest.metadata.reading import read
from tests.ingest.pictures import bag, exif, gps, jpeg, with_tags, write, xmp

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")


@pytest.mark.parametrize(
    "text", ["KODAK Digital Still Camera", "GE DIGITAL CAMERA", "hdr", "_cuva", "sdr_HDRB", "DCF 1.0", "GC-X1 Image"]
)
def test_a_cameras_boilerplate_is_no_description_and_hides_none(metadata, text):
    tags = exif(ImageDescription=text, Make="JVC", Model="GC-X1")
    assert metadata(exif=tags).description is None
    assert metadata(exif=tags, xmp=xmp('dc:description="Geese"').encode()).description == "Geese"


@pytest.mark.parametrize("text", ["Dad with his new digital camera", "Mon", "beach", "My Canon at the beach", "写真"])
def test_the_owners_description_is_kept(metadata, text):
    assert metadata(exif=exif(ImageDescription=text.encode(), Make="Canon")).description == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_text_of_unmarked_encoding(metadata, encoding):
    text = "Déjeuner à l’hôtel"
    assert metadata(exif=exif(ImageDescription=text.encode(encoding))).description == text
    assert metadata(iptc=[(2, 120, text.encode(encoding))]).description == text
    assert metadata(comment=text.encode(encoding)).description == text


@pytest.mark.parametrize(
    ("code", "encoding"),
    [(b"ASCII\0\0\0", "utf-8"), (bytes(8), "utf-8"), (b"", "utf-8")]
    + [(b"UNICODE\0", f"utf-16-{order}") for order in ("le", "be")],
)
def test_a_caption_in_the_user_comment(metadata, code, encoding):
    tags = with_tags(exif(), UserComment=code + "Héron below the weir".encode(encoding))
    assert metadata(exif=tags).description == "Héron below the weir"
    assert metadata(exif=tags, iptc=[(2, 120, b"The caption")]).description == "The caption"


@pytest.mark.parametrize(
    "comment",
    [
        b"CREATOR: gd-jpeg v1.0 (using IJG JPEG v80), quality = 85",
        b"Created with GIMP",
        b"AppleMark\n",
        b"Lavc58.54.100",
        b"LEAD Technologies Inc. V1.01",
        b"File written by Adobe Photoshop\xa8 4.0",
        b"Processed with VSCO with c1 preset",
        b"R: 139 G: 255 B: 189",
        b"oplus_1048576",
        b"\x01\x02\xff some bytes",
        b"*",
    ],
)
def test_a_programs_comment_is_no_caption(metadata, comment):
    assert metadata(comment=comment).description is None


def test_a_screenshot_says_so(metadata):
    found = metadata(
        exif=with_tags(exif(), UserComment=b"ASCII\0\0\0Screenshot"), sidecar=xmp("", bag("dc:subject", "a"))
    )
    assert (found.keywords, found.description) == (("a", "screenshot"), None)


def test_parents_are_keywords_and_a_programs_own_tags_are_not(metadata):
    flat = bag("dc:subject", "Anna", "darktable", "format", "jpg", "changed")
    paths = bag("lr:hierarchicalSubject", "Family|Smith|Anna", "darktable|format|jpg", "darktable|changed")
    found = metadata(sidecar=xmp("", flat + paths))
    assert (found.keywords, found.keyword_paths) == (("Anna", "Family", "Smith"), ("Family|Smith|Anna",))


def test_a_press_photos_fields(metadata):
    expected = {"headline": "Ferry returns", "title": "Ferry returns", "creators": ("Ann",), "credit": "Gazette"}
    expected |= {"rights": "(c) Ann", "identifier": "MA-1952-0001", "sublocation": "North pier"}
    datasets = {105: "headline", 110: "credit", 116: "rights", 103: "identifier", 92: "sublocation"}
    in_iptc = metadata(iptc=[(2, 80, b"Ann"), *((2, n, expected[field].encode()) for n, field in datasets.items())])
    attributes = 'photoshop:Headline="{headline}" photoshop:Credit="{credit}" dc:rights="{rights}" '
    attributes += 'dc:identifier="{identifier}" core:Location="{sublocation}"'
    in_xmp = metadata(sidecar=xmp(attributes.format(**expected), bag("dc:creator", "Ann")))
    assert vars(in_iptc).items() >= expected.items() <= vars(in_xmp).items()


@pytest.mark.parametrize(
    ("make", "model", "camera"),
    [
        ("Eastman Kodak Company", "DC210 Zoom", "Eastman Kodak DC210 Zoom"),
        ("EASTMAN KODAK COMPANY", "KODAK CX7530", "KODAK CX7530"),
        ("SEIKO EPSON CORP.", "PhotoPC 850Z", "SEIKO EPSON PhotoPC 850Z"),
        ("OLYMPUS OPTICAL CO.,LTD", "C960Z", "OLYMPUS C960Z"),
        ("Phase One A/S", "IQ180", "Phase One IQ180"),
        ("", "X1", "X1"),
    ],
)
def test_a_maker_keeps_its_whole_name(make, model, camera):
    assert values.camera(make, model) == camera


def test_a_position_needs_its_sides_and_a_drones_needs_no_status(metadata):
    durban = gps(-29.86, 31.02)
    assert metadata(exif=exif(gps={2: durban[2], 4: durban[4]})).latitude is None
    assert metadata(exif=exif(gps=durban | {9: "V"}, Make="Panasonic")).latitude is None
    assert metadata(exif=exif(gps=durban | {9: "V"}, Make="DJI")).latitude == -29.86
    sidecar = xmp('exif:GPSStatus="V" exif:GPSLatitude="29,51.6S" exif:GPSLongitude="31,1.2E"')
    assert metadata(sidecar=sidecar).latitude == -29.86


def test_a_takeout_favourite_has_five_stars(metadata):
    assert metadata(takeout={"geoData": {}, "favorited": True}).rating == 5


@needs_exiftool
@pytest.mark.parametrize("options", [[], ["-G"], ["-g", "-n"], ["-G1", "-c", "%+.6f"]], ids=" ".join)
def test_exiftools_own_json(tmp_path, options):
    tags = exif("2013:12:30 19:20:00", gps(-33.9, -70.6), Make="Canon", Model="EOS")
    path = write(tmp_path / "a.jpg", jpeg(exif=tags, iptc=[(2, 25, b"skating"), (2, 25, b"2013"), (2, 120, b"On ice")]))
    write(tmp_path / "a.json", subprocess.check_output(["exiftool", "-json", *options, path]))
    found, _ = read(write(path, jpeg()))
    assert (found.taken, found.keywords, found.description) == ("2013-12-30T19:20:00", ("skating", "2013"), "On ice")
    assert (found.latitude, found.longitude, found.camera) == (-33.9, -70.6, "Canon EOS")


@pytest.mark.parametrize(
    "record", [[], [1], {"SourceFile": 1, "Keywords": {}, "Rating": [[]]}, {"geoData": [], "people": 1}]
)
def test_json_of_any_shape_says_nothing(tmp_path, record):
    write(tmp_path / "a.json", json.dumps(record))
    found, warnings = read(write(tmp_path / "a.jpg", jpeg()))
    assert (found.sources, warnings) == ({}, [])


@needs_exiftool
def test_xmp_that_overflows_a_jpeg_segment(tmp_path):
    path = write(tmp_path / "a.jpg", jpeg())
    write(tmp_path / "long.txt", "Long story. " * 9000)
    subprocess.run(["exiftool", "-q", f"-XMP:Description<={tmp_path / 'long.txt'}", "-XMP:Rating=3", path], check=True)
    assert b"Long story" not in Image.open(path).info["xmp"]
    found, _ = read(path)
    assert (found.description[:11], found.rating) == ("Long story.", 3)
