"""JPEG XL, Photoshop, HDR, pages, and a sidecar's orientation."""

import struct

import numpy as np
import pylibjxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ingest.decode import decode, read_embedded
from ingest.decode.formats import UnreadablePhoto
from ingest.decode.raw import RawFile
from tests.ingest.metadata.reading import read
from tests.ingest.pictures import UPRIGHT, close, corners, dng, exif, jpeg, quadrants, write, xmp

T = Image.Transpose
AS_STORED = {2: T.FLIP_LEFT_RIGHT, 3: T.ROTATE_180, 5: T.TRANSPOSE, 6: T.ROTATE_90, 8: T.ROTATE_270}
TAGS = exif("2021:07:04 10:15:00").tobytes().removeprefix(b"Exif\0\0")
TITLE = xmp('dc:title="Harbour"').encode()


def psd(image, bits=8, packed=False, extra_channels=0, version=1):
    """With EXIF, XMP and IPTC among its resources."""
    planes = [np.asarray(band) for band in image.split()] + [np.zeros(image.size[::-1], np.uint8)] * extra_channels
    planes = [255 - plane if image.mode == "CMYK" else plane for plane in planes]
    rows = [
        (row.astype(">u2") * 257).astype(">u2").tobytes() if bits == 16 else row.tobytes() for p in planes for row in p
    ]
    if packed:
        rows = [b"".join(b"\x1f" + row[at : at + 32] for at in range(0, len(row), 32)) for row in rows]
        rows.insert(0, b"".join(len(row).to_bytes(2 * version) for row in rows))
    blocks = {1028: b"\x1c\x02\x78\0\x03Hi!", 1058: TAGS, 1060: TITLE}
    resources = b"".join(b"8BIM" + struct.pack(">HHI", n, 0, len(d)) + d + bytes(len(d) % 2) for n, d in blocks.items())
    mode = {"L": 1, "RGB": 3, "CMYK": 4}[image.mode]
    header = b"8BPS" + struct.pack(">H6xHIIHH", version, len(planes), image.height, image.width, bits, mode)
    sections = bytes(4) + len(resources).to_bytes(4) + resources + bytes(4 * version)
    return header + sections + packed.to_bytes(2) + b"".join(rows)


def jxl(image):
    return pylibjxl.encode(np.asarray(image), effort=1, exif=TAGS, xmp=TITLE)


@pytest.mark.parametrize(
    "data",
    [
        jxl(quadrants()),
        jxl(quadrants().convert("RGBA")),
        psd(quadrants()),
        psd(quadrants(), bits=16),
        psd(quadrants(), bits=16, packed=True, version=2),
        psd(quadrants(), packed=True, extra_channels=2),
        psd(quadrants().convert("CMYK")),
    ],
    ids=["JXL", "JXL with alpha", "PSD", "16 bits", "PSB", "saved selections", "CMYK"],
)
def test_the_picture_and_its_metadata(tmp_path, data):
    path = write(tmp_path / "photo", data)
    assert close(corners(decode(str(path)).image), UPRIGHT)
    found, _ = read(path)
    assert (found.width, found.height, found.taken, found.title) == (96, 64, "2021-07-04T10:15:00", "Harbour")


def test_a_jpeg_recompressed_as_jpeg_xl_is_turned_once(tmp_path):
    original = jpeg(quadrants().transpose(AS_STORED[6]), exif=exif(Orientation=6))
    photo = decode(str(write(tmp_path / "a.jxl", pylibjxl.jpeg_to_jxl(original))))
    assert (photo.width, photo.height) == (96, 64)
    assert close(corners(photo.image), UPRIGHT)


SMALL = [jxl(quadrants((32, 32))), psd(quadrants((32, 32)), packed=True)]


@given(
    st.sampled_from(SMALL), st.lists(st.tuples(st.integers(12, 4000), st.integers(0, 255)), max_size=4), st.booleans()
)
def test_damage_gives_a_photo_or_a_reason(tmp_path_factory, intact, changes, cut):
    data = bytearray(intact[:-40] if cut else intact)
    for position, byte in changes:
        data[position % len(data)] = byte
    try:
        assert decode(str(write(tmp_path_factory.getbasetemp() / "damaged.psd", data))).image.mode == "RGB"
    except UnreadablePhoto as refusal:
        assert refusal.reason.startswith(("broken", "too large", "unsupported"))


def hdr_signal(colour, transfer):
    """An sRGB colour in BT.2100, with white where BT.2408 puts it."""
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
    light = to_bt2020 @ ((np.array(colour) / 255 + 0.055) / 1.055) ** 2.4
    if transfer == 16:
        power = (light * 203 / 10_000) ** (2610 / 16384)
        return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    scene = light * 0.265
    return np.where(
        scene <= 1 / 12, np.sqrt(3 * scene), 0.17883 * np.log(np.maximum(12 * scene - 0.28467, 1e-6)) + 0.55991
    )


@pytest.mark.parametrize("format", ["HEIF", "AVIF"])
@pytest.mark.parametrize("transfer", [16, 18], ids=["PQ", "HLG"])
@pytest.mark.parametrize("colour", [(235, 120, 30), (40, 90, 200), (128, 128, 128)])
def test_hdr_is_tone_mapped(tmp_path, format, transfer, colour):
    path = tmp_path / "photo"
    signal = tuple(round(255 * part) for part in hdr_signal(colour, transfer))
    Image.new("RGB", (64, 64), signal).save(path, format, quality=95, save_nclx_profile=True)
    data = path.read_bytes()
    codes = data.index(b"colrnclx") + 8
    write(path, data[:codes] + struct.pack(">HH", 9, transfer) + data[codes + 4 :])
    assert close(corners(decode(str(path)).image)[0], colour, 16)


def test_more_pages_are_counted_and_told_of(tmp_path):
    quadrants().save(tmp_path / "a.tif", save_all=True, append_images=[quadrants(), quadrants()])
    found, [warning] = read(tmp_path / "a.tif")
    assert (found.pages, warning) == (3, f"{tmp_path / 'a.tif'} has 3 pages. Only the first is indexed.")


def test_a_cr3s_xmp_box(tmp_path):
    box = b"uuid" + bytes.fromhex("be7acfcb97a942e89c71999491e3afac") + TITLE
    with write(tmp_path / "a.dng", dng(quadrants())).open("r+b") as file:
        raw = RawFile(file)
        file.seek(0)
        file.write(b"\0\0\0\x0cftypcrx " + (len(box) + 4).to_bytes(4) + box)
        assert raw.embedded(None).xmp == (TITLE,)


@pytest.mark.parametrize("in_file", [1, 3, 6])
@pytest.mark.parametrize("in_sidecar", AS_STORED)
def test_a_sidecars_orientation_replaces_the_files(tmp_path, in_file, in_sidecar):
    path = write(tmp_path / "a.jpg", jpeg(quadrants().transpose(AS_STORED[in_sidecar]), exif=exif(Orientation=in_file)))
    write(tmp_path / "a.jpg.xmp", xmp(f'tiff:Orientation="{in_sidecar}"'))
    found, _ = read(path)
    assert (found.width, found.height) == (96, 64)
    assert close(corners(decode(str(path)).turned(found.turn).image), UPRIGHT)


def test_a_sidecar_does_not_turn_what_is_upright_already(tmp_path):
    copy = write(tmp_path / "a.jpg", jpeg(quadrants((64, 96))))
    write(tmp_path / "a.xmp", xmp('tiff:Orientation="6" tiff:ImageWidth="6000" tiff:ImageLength="4000"'))
    assert read(copy)[0].turn == 1
    quadrants().save(tmp_path / "b.heic", exif=exif(Orientation=6).tobytes())
    assert read_embedded(str(tmp_path / "b.heic")).size == (64, 96)
    for orientation in (1, 6):
        write(tmp_path / "b.xmp", xmp(f'tiff:Orientation="{orientation}"'))
        assert read(tmp_path / "b.heic")[0].turn == 1
