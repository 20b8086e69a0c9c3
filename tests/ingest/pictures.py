"""Photo files made for a test."""

import io
import os

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base
from PIL.TiffImagePlugin import ImageFileDirectory_v2

RED, GREEN, BLUE, YELLOW = (220, 30, 30), (30, 200, 30), (30, 30, 220), (230, 230, 30)
UPRIGHT = [RED, GREEN, BLUE, YELLOW]


def quadrants(size=(96, 64)):
    """Red, green, blue and yellow in reading order, so that any turn or mirror shows."""
    return Image.fromarray(np.array([UPRIGHT[:2], UPRIGHT[2:]], np.uint8)).resize(size, Image.Resampling.NEAREST)


def corners(image):
    rgb = image.convert("RGB")
    return [rgb.getpixel((rgb.width * x // 4, rgb.height * y // 4)) for y in (1, 3) for x in (1, 3)]


def close(colours, expected, tolerance=20):
    return np.abs(np.array(colours, int) - np.array(expected, int)).max() <= tolerance


def noise(seed, size=(96, 64)):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 255, (size[1], size[0], 3), np.uint8))


def retouched(image):
    """Darker, and with a spot painted out."""
    edit = image.point(lambda level: level * 0.8)
    edit.paste((128, 128, 128), (12, 12, 18, 18))
    return edit


def exif(taken=None, gps=None, **main):
    tags = Image.Exif()
    tags.update({Base[name]: value for name, value in main.items()})
    if taken is not None:
        tags.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = taken
    if gps:
        tags.get_ifd(IFD.GPSInfo).update(gps)
    return tags


def with_tags(tags, **named):
    """Adds tags to the EXIF directory."""
    tags.get_ifd(IFD.Exif).update({Base[name]: value for name, value in named.items()})
    return tags


def gps(latitude, longitude):
    def sexagesimal(value):
        minutes, seconds = divmod(abs(value) * 3600, 60)
        return (*divmod(minutes, 60), seconds)

    return {1: "NS"[latitude < 0], 2: sexagesimal(latitude), 3: "EW"[longitude < 0], 4: sexagesimal(longitude)}


def xmp(attributes="", elements=""):
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:exif="http://ns.adobe.com/exif/1.0/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"
 xmlns:ext="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/"
 xmlns:tiff="http://ns.adobe.com/tiff/1.0/" xmlns:core="http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/"
 xmlns:rs="http://www.metadataworkinggroup.com/schemas/regions/" {attributes}>{elements}</rdf:Description>
</rdf:RDF></x:xmpmeta>"""


def bag(name, *items):
    return f"<{name}><rdf:Bag>{''.join(f'<rdf:li>{item}</rdf:li>' for item in items)}</rdf:Bag></{name}>"


def jpeg(image=None, iptc=None, **options):
    """`iptc` is a list of record, dataset and bytes."""
    output = io.BytesIO()
    (image or quadrants()).save(output, "JPEG", quality=92, **options)
    data = output.getvalue()
    if iptc:
        block = b"".join(bytes([0x1C, record, dataset]) + len(v).to_bytes(2) + v for record, dataset, v in iptc)
        segment = b"Photoshop 3.0\0" + b"8BIM\x04\x04\0\0" + len(block).to_bytes(4) + block + b"\0" * (len(block) % 2)
        data = data[:2] + b"\xff\xed" + (len(segment) + 2).to_bytes(2) + segment + data[2:]
    return data


def dng(image, taken="2021:07:04 10:15:00", orientation=1):
    """A real Bayer mosaic with no preview, as LibRaw reads it."""
    rgb = (np.asarray(image) / 255) ** 2.2 * 65535
    mosaic = rgb[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = rgb[::2, ::2, 0], rgb[1::2, 1::2, 2]
    tags = ImageFileDirectory_v2()
    xyz_to_srgb = (3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.204, 1.057)
    for tag, kind, value in (
        (Base.Make, 2, "Test"),
        (Base.Model, 2, "Test Mosaic"),
        (Base.Orientation, 3, orientation),
        (Base.DateTimeOriginal, 2, taken),
        (Base.CFARepeatPatternDim, 3, (2, 2)),
        (33422, 1, bytes([0, 1, 1, 2])),
        (Base.DNGVersion, 1, bytes([1, 4, 0, 0])),
        (Base.ColorMatrix1, 10, xyz_to_srgb),
        (Base.AsShotNeutral, 5, (1.0, 1.0, 1.0)),
    ):
        tags.tagtype[tag] = kind
        tags[tag] = value
    output = io.BytesIO()
    Image.fromarray(mosaic.astype("<u2")).save(output, "TIFF", tiffinfo=tags)
    grey, mosaic_kind = (b"\x06\x01\x03\0\x01\0\0\0" + kind.to_bytes(2, "little") for kind in (1, 32803))
    return output.getvalue().replace(grey, mosaic_kind, 1)


def write(path, data):
    """Always with a later time than before, however coarse the file system's clock."""
    before = path.stat().st_mtime_ns if path.exists() else 0
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    if path.stat().st_mtime_ns <= before:
        os.utime(path, ns=(before + 10**9, before + 10**9))
    return path
