import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms
from PIL.ExifTags import IFD, Base

from ingest.decode import decode, render_jpeg, thumbnail_webp
from ingest.decode.formats import MAX_FILE_BYTES, UnreadablePhoto
from ingest.metadata import read_metadata
from tests.ingest.pictures import UPRIGHT, close, corners, dng, exif, jpeg, noise, quadrants, write

pytestmark = pytest.mark.filterwarnings("ignore:::PIL.Image", "ignore:::PIL.TiffImagePlugin")

FORMATS = ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "GIF", "BMP"]
T = Image.Transpose
AS_STORED = {2: T.FLIP_LEFT_RIGHT, 3: T.ROTATE_180, 4: T.FLIP_TOP_BOTTOM, 5: T.TRANSPOSE, 6: T.ROTATE_90}
AS_STORED |= {7: T.TRANSVERSE, 8: T.ROTATE_270}


def encoded(image, format, **options):
    output = io.BytesIO()
    image.save(output, format, **options)
    return output.getvalue()


@pytest.fixture
def decoded(tmp_path):
    return lambda data, name="photo.jpg": decode(str(write(tmp_path / name, data)))


@pytest.fixture
def reason(decoded):
    def refused(*arguments):
        with pytest.raises(UnreadablePhoto) as refusal:
            decoded(*arguments)
        return refusal.value.reason

    return refused


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("name", ["photo.JPG", "photo", "photo.mov"])
def test_every_format_is_known_by_its_content(decoded, format, name):
    photo = decoded(encoded(quadrants(), format), name)
    assert (photo.width, photo.height, photo.image.mode) == (96, 64, "RGB")
    assert close(corners(photo.image), UPRIGHT)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_orientation_is_applied_exactly_once(tmp_path, format, orientation):
    stored = quadrants().transpose(AS_STORED[orientation])
    path = str(write(tmp_path / "photo", encoded(stored, format, exif=exif(Orientation=orientation).tobytes())))
    photo = decode(path)
    assert (photo.width, photo.height) == (96, 64)
    for image in (
        photo.image,
        *(Image.open(io.BytesIO(b)) for b in (thumbnail_webp(photo.image), render_jpeg(path, 500))),
    ):
        assert image.size == (96, 64)
        assert close(corners(image), UPRIGHT)
        assert not image.getexif()


@pytest.mark.parametrize("orientation", range(1, 9))
def test_raw_is_developed_upright(decoded, orientation):
    upright = quadrants((192, 128))
    photo = decoded(
        dng(upright.transpose(AS_STORED[orientation]) if orientation > 1 else upright, orientation=orientation)
    )
    assert (photo.width, photo.height) == (192, 128)
    assert close(np.array(corners(photo.image)) > 128, np.array(UPRIGHT) > 128, 0)
    assert read_metadata(photo.embedded, [], [])[0].taken == "2021-07-04T10:15:00"


@pytest.mark.parametrize("turned_by_a_converter", [False, True])
def test_a_heic_whose_container_is_silent_goes_by_exif(decoded, turned_by_a_converter):
    tags = exif(Orientation=0x0101)  # Not an orientation, so the encoder writes no turn. It becomes 6 below.
    tags.get_ifd(IFD.Exif).update({Base.ExifImageWidth: 64, Base.ExifImageHeight: 96})
    stored = quadrants() if turned_by_a_converter else quadrants().transpose(AS_STORED[6])
    data = encoded(stored, "HEIF", exif=tags.tobytes())
    tag = b"\x01\x12\0\x03\0\0\0\x01"
    data = data.replace(tag + b"\x01\x01", tag + b"\0\x06")
    assert b"irot" not in data and tag + b"\0\x06" in data
    photo = decoded(data)
    assert (photo.width, photo.height) == (96, 64)
    assert close(corners(photo.image), UPRIGHT)


def test_real_files_come_out_upright(shared_data):
    photos = shared_data / "camera/photos"
    assert decode(str(photos / "iphone_7.heic")).height == 4032
    upright = corners(decode(str(photos / "Landscape_1.jpg")).image.reduce(30))
    for number in (3, 6, 8):
        assert close(corners(decode(str(photos / f"Landscape_{number}.jpg")).image.reduce(30)), upright)


def test_a_scanners_tiff_is_not_mistaken_for_raw(decoded):
    photo = decoded(encoded(quadrants(), "TIFF", exif=exif(Make="Nikon", Model="LS-5000")))
    assert close(corners(photo.image), UPRIGHT, 0)


@pytest.mark.parametrize(("mode", "format"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("P", "PNG"), ("RGBA", "WEBP")])
def test_other_colour_modes(decoded, mode, format):
    source = quadrants().quantize(4) if mode == "P" else quadrants().convert(mode)
    assert close(corners(decoded(encoded(source, format)).image), UPRIGHT)


@pytest.mark.parametrize(
    ("dtype", "white", "format"),
    [("u1", 255, "JPEG"), ("<u2", 65535, "PNG"), (">u2", 65535, "TIFF"), ("i4", 65535, "TIFF"), ("f4", 1, "TIFF")],
)
def test_grey_of_any_depth_keeps_its_tones(decoded, dtype, white, format):
    levels = np.kron([[0, 0.25], [0.5, 1]], np.ones((32, 32))) * white
    image = decoded(encoded(Image.fromarray(levels.astype(dtype)), format)).image
    assert close(corners(image), [(level,) * 3 for level in (0, 64, 128, 255)], 3)


@pytest.mark.parametrize(("mode", "format"), [("RGBA", "PNG"), ("LA", "PNG"), ("RGBA", "GIF"), ("RGBA", "HEIF")])
def test_transparency_shows_white(decoded, mode, format):
    image = Image.new("RGBA", (64, 64), (0, 0, 0, 0))
    image.paste((0, 0, 0, 255), (0, 0, 32, 32))
    assert close(corners(decoded(encoded(image.convert(mode), format)).image), [(0,) * 3] + [(255,) * 3] * 3, 5)


def test_an_embedded_profile_is_applied(decoded):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "BGR ".encode("utf-16-be"))
    assert close(corners(decoded(jpeg(icc_profile=swapped)).image)[0], UPRIGHT[2])
    assert close(corners(decoded(jpeg(icc_profile=b"damaged")).image), UPRIGHT)


def test_wide_gamut_without_a_profile(decoded):
    tags = exif()
    tags.get_ifd(IFD.Exif)[IFD.Interop] = {1: "R03"}
    adobe_green = Image.new("RGB", (32, 32), (144, 255, 60))
    assert close(corners(decoded(jpeg(adobe_green, exif=tags)).image)[0], (0, 255, 0), 30)
    p3_red = encoded(Image.new("RGB", (64, 64), (234, 51, 35)), "HEIF", save_nclx_profile=True, color_primaries=12)
    assert close(corners(decoded(p3_red).image)[0], (255, 0, 0), 25)


@pytest.mark.parametrize("trailer", [b"", b"\0\0SEFH\xff\x02 phone data \xff\xc0\xff\xd8" * 50])
def test_a_panorama_with_no_end_marker(decoded, trailer):
    photo = decoded(jpeg(quadrants((4000, 600)))[:-2] + trailer)
    assert close(corners(photo.image), UPRIGHT)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIF", "TIFF"])
def test_half_a_file_is_broken(reason, format):
    data = encoded(noise(1, (256, 256)), format)
    assert reason(data[: len(data) // 2]).startswith("broken")


def test_reasons(reason):
    assert reason(b"") == "empty file"
    assert reason(b"<html>Not found</html>") == "broken (its content is not an image)"
    assert reason(b"\0\0\0\x18ftypmp42" + bytes(40)).startswith("broken")
    assert reason(b"<html>", "clip.MOV") == "broken (its content is not a video)"
    assert reason(b"BMW service dates", "notes.txt") == "not a photo"


def test_past_the_limits_there_is_no_decoding(reason, tmp_path):
    small = jpeg()
    size = small.index(b"\xff\xc0") + 5
    assert reason(small[:size] + struct.pack(">HH", 60000, 60000) + small[size + 4 :]).startswith("too large")
    png = encoded(quadrants(), "PNG")
    for side in (13000, 90000):
        header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
        assert (
            reason(png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:]) == "too large (over 150 megapixels)"
        )
    with write(tmp_path / "long.jpg", small).open("r+b") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(UnreadablePhoto, match="over 1 GB"):
        decode(str(tmp_path / "long.jpg"))


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")
def test_200_megapixels_are_never_in_memory(tmp_path):
    Image.new("L", (16320, 12240), 90).save(tmp_path / "huge.jpg")
    script = (
        "import re, sys; from ingest.decode import decode; photo = decode(sys.argv[1]);"
        r"print(photo.width, photo.image.height, re.search(r'VmHWM:\s*(\d+)', open('/proc/self/status').read())[1])"
    )
    width, reduced, peak_kb = map(
        int, subprocess.check_output([sys.executable, "-c", script, tmp_path / "huge.jpg"]).split()
    )
    assert width == 16320 and 544 <= reduced < 1088
    assert peak_kb < 150_000


@pytest.mark.parametrize("size", [(1, 1), (1, 3000), (3000, 1)])
def test_odd_shapes(decoded, size):
    assert thumbnail_webp(decoded(encoded(Image.new("RGB", size), "PNG")).image).startswith(b"RIFF")


def test_thumbnails_are_small(sample_photos):
    sizes = [len(thumbnail_webp(decode(str(path)).image)) for path in sample_photos.iterdir()]
    assert sum(sizes) / len(sizes) < 16_000


TAGGED = exif("2021:07:04 10:15:00", {1: "N", 2: (1.0, 2.0, 3.0)}, Make="A", Orientation=6, XPTitle=b"a\0").tobytes()
INTACT = [encoded(quadrants((16, 16)), format, exif=TAGGED) for format in ("JPEG", "PNG", "WEBP", "TIFF")]


@given(st.sampled_from(INTACT), st.lists(st.tuples(st.integers(4, 260), st.integers(0, 255)), max_size=4))
def test_damage_gives_a_photo_or_a_reason(tmp_path_factory, intact, changes):
    data = bytearray(intact)
    for position, byte in changes:
        data[position % len(data)] = byte
    try:
        photo = decode(str(write(tmp_path_factory.getbasetemp() / "damaged.jpg", data)))
    except UnreadablePhoto as refusal:
        assert refusal.reason.startswith(("broken", "too large"))
    else:
        assert photo.image.mode == "RGB"
        assert read_metadata(photo.embedded, [], [])[0].width > 0
