"""The small library that the app's tests look at. Run as a program, it serves a library."""

import hashlib
import os
import shutil
import signal
import sys
from dataclasses import replace

from ingest.decode import decode, thumbnail_webp
from ingest.models.versions import EMBEDDER
from kg.layout import Layout
from kg.model.analysis import Thing
from kg.model.metadata import Place
from kg.model.photo import File
from kg.search.english import dictionary
from tests.scenes import ADDO, ASIA, SEOUL, make_scene, unit_vector, write_library
from triptych import Library

MARKUP = '<img src=x onerror=alert(1)> "quoted" \'} DROP ALL #'
FORMULA = "=HYPERLINK(1)"
# Only Linux lets a name hold any bytes.
ODD_NAME = (
    os.fsdecode(b'caf\xe9 "<b>" #1 100%\r\nSet-Cookie: a=b.jpg') if sys.platform == "linux" else "café #1 100%.jpg"
)
TURKEY = (Place("town/izmir", "town", "Izmir"), Place("country/TR", "country", "Turkey"), ASIA)


class WordEncoder:
    """Gives each word the embedding of the test photo of that name, so that no model has to load."""

    embedder, probe_version = EMBEDDER, "test"

    def encode(self, text):
        return unit_vector(text)

    def class_detector(self, label):
        return 20 * unit_vector(label), -10.0


def open_library(root, encoder=None):
    library = Library(root)
    library._encoder = encoder or WordEncoder()
    return library


def scenes():
    rider = [Thing("Person", 0.98, (0.3, 0.1, 0.3, 0.5)), Thing("Horse", 0.99, (0.1, 0.4, 0.6, 0.5))]
    return {
        "ride": make_scene(
            "ride",
            [*rider, Thing("Car", 0.7, (0.8, 0.5, 0.2, 0.2))],
            [(0, "rides", 1, 0.93)],
            caption="a person rides a horse",
            description="Our first lesson",
            taken="2021-07-04T10:15:00",
            latitude=37.57,
            longitude=126.98,
            places=SEOUL,
        ),
        "trot": make_scene("trot", rider, [(0, "rides", 1, 0.6)], caption="a rider", taken="2019-01-02", places=TURKEY),
        "cycle": make_scene("cycle", ["Person", "Bicycle"], [(0, "rides", 1)], caption="a cyclist", taken="2015-05"),
        "zebra": make_scene("zebra", ["Zebra"], caption="a zebra", taken="2018-10-01", places=ADDO),
        "lighthouse": make_scene("lighthouse", [], caption="a view"),
        "odd": make_scene("odd", ["Cat"], caption="a cat", title=MARKUP, keywords=(MARKUP, FORMULA), people=(MARKUP,)),
    }


def build(folder, sample_photos):
    """Writes the photos' files into `folder`, and their library into `folder`/library."""
    stored = []
    for (name, scene), sample in zip(scenes().items(), sorted(sample_photos.iterdir()), strict=True):
        path = folder / (ODD_NAME if name == "odd" else f"{name}.jpg")
        shutil.copy(sample, path)
        status, digest = path.stat(), hashlib.sha256(path.read_bytes()).hexdigest()
        stored.append(replace(scene, files=(File(str(path), status.st_size, status.st_mtime_ns, digest),)))
    root = write_library(folder / "library", stored)
    for scene in stored:
        thumbnail = Layout(root).thumbnail(scene.id)
        thumbnail.parent.mkdir(exist_ok=True)
        thumbnail.write_bytes(thumbnail_webp(decode(scene.files[0].path).image))
    return root


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job starts with it ignored.
    dictionary.load = lambda: None  # Dozens of servers start, and few meet a word that needs it.
    root, token, host, port = sys.argv[1:]
    with open_library(root) as served:
        served.serve(host=host, port=int(port), token=token or None, on_ready=lambda url: print(url, flush=True))
