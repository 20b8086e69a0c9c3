"""Small libraries whose photos have real files."""

import hashlib
from dataclasses import replace

from PIL import Image

from ingest.decode import decode, thumbnail_webp
from kg.layout import Layout
from kg.model.photo import File
from tests.scenes import make_scene, write_library
from triptych import Library


def picture(path, colour="red", size=(60, 40), **options):
    """Its top left quarter has the colour, and the rest is grey."""
    image = Image.new("RGB", size, "grey")
    image.paste(colour, (0, 0, size[0] // 2, size[1] // 2))
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **options)
    return path


def scene_of(*paths, things=(), relations=(), **fields):
    files = tuple(
        File(str(path), path.stat().st_size, path.stat().st_mtime_ns, hashlib.sha256(path.read_bytes()).hexdigest())
        for path in paths
    )
    shown = decode(str(paths[0])).turned(fields.get("turn", 1))
    scene = make_scene(ascii(paths[0]), things, relations, width=shown.width, height=shown.height, **fields)
    return replace(scene, files=files)


def library_of(root, *scenes):
    layout = Layout(write_library(root, scenes))
    for scene in scenes:
        layout.write_thumbnail(scene.id, thumbnail_webp(decode(scene.files[0].path).turned(scene.metadata.turn).image))
    return Library(root)
