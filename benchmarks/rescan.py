"""Times `ingest` over 100,000 unchanged files, beside a bare walk that only stats them.

    python -m benchmarks.rescan

Such a run reads the folders, the catalogue and the thumbnails' sizes, and those are all at full size here: each file is
a photo of its own, with its row and its thumbnail. To be quick to set up, the files are hard links, and the rows are
written straight to the catalogue, so the graph store holds one real photo. Half of the files lie in one folder, each
with a Takeout sidecar. The rest lie in folders of 250.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from ingest.scan import Scanner
from ingest.versions import model_versions
from kg.catalogue import Catalogue, connect
from kg.layout import Layout
from kg.scene import EMBEDDING_SIZE, Analysis, File, Metadata, Scene
from kg.writer import Writer

_FOLDER_SIZE = 250
_RUN = """
import sys
from triptych.cli import ingest_main
ingest_main(sys.argv[1:], standalone_mode=False)
assert "torch" not in sys.modules, "a model was loaded"
"""


def make_folders(photos: Path, count: int) -> None:
    for number in range(count):
        flat = number % 2
        folder = photos / ("Takeout" if flat else f"{number // (2 * _FOLDER_SIZE)}")
        if number % (2 * _FOLDER_SIZE) < 2:  # File systems limit the links to one file.
            folder.mkdir(parents=True, exist_ok=True)
            source = photos.with_name(f"source-{number}")
            source.write_bytes(b"never read")
        (folder / f"IMG-{number:06}.jpg").hardlink_to(source)
        if flat:
            (folder / f"IMG-{number:06}.jpg.supplemental-metadata.json").hardlink_to(source)


def make_library(layout: Layout, photos: Path) -> None:
    analysis = Analysis((), (), (), "A photo.", bytes(2 * EMBEDDING_SIZE), model_versions())
    real = Scene("f" * 16, (File("/elsewhere.jpg", 1, 1, "f" * 64),), Metadata(1, 1), analysis)
    with Writer(layout.root) as writer:
        writer.put([real])
    with closing(connect(layout)) as db:
        catalogue = Catalogue(db)
        row = catalogue.photo(real.id)
        assert row
        db.execute("BEGIN")
        for number, found in enumerate(Scanner((), lambda: None).scan([str(photos)])):
            digest = f"{number:064x}"[::-1]
            catalogue.put_photo(digest[:16], row, ())
            catalogue.put_files(digest[:16], [File(found.path, found.size, found.modified_ns, digest, found.stamp)])
            thumbnail = layout.thumbnail(digest[:16])
            thumbnail.parent.mkdir(exist_ok=True)
            thumbnail.hardlink_to(found.path)
        db.execute("COMMIT")


def bare_walk(photos: Path) -> float:
    started = time.perf_counter()
    for folder, _, names in os.walk(photos):
        for name in names:
            os.lstat(f"{folder}/{name}")
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--files", type=int, default=100_000)
    count = parser.parse_args().files
    with tempfile.TemporaryDirectory() as scratch:
        photos, library = Path(scratch, "photos"), Path(scratch, "library")
        make_folders(photos, count)
        make_library(Layout(library), photos)
        baseline = bare_walk(photos)
        started = time.perf_counter()
        output = subprocess.check_output([sys.executable, "-c", _RUN, photos, "--library", library, "--json"])
        seconds = time.perf_counter() - started
    assert json.loads(output)["unchanged"] == count
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    print(f"{count:,} unchanged files, no model loaded: {seconds:.1f} s from start to exit")
    print(f"CPU time {usage.ru_utime + usage.ru_stime:.1f} s, peak memory {megabytes:.0f} MB")
    print(f"A bare walk takes {baseline:.2f} s, so the ratio is {seconds / baseline:.1f}")


if __name__ == "__main__":
    main()
