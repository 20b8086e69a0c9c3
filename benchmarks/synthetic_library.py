"""Writes a made-up library of any size through the real writer and reasoner. It is seeded.

python -m benchmarks.synthetic_library FOLDER --photos 10000

Stop it at any time, even with kill -9: the same command goes on from there.
"""

from __future__ import annotations

import argparse
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from PIL import Image

from benchmarks.synthetic_photos import SyntheticPhotos
from ingest.decode import thumbnail_webp
from ingest.duplicates import COMPARED, VERSION
from kg.model.photo import PhotoRecord, StageResult
from kg.writer import Writer

_PUBLISHED_AT_ONCE = 10_000


def fill(root: Path, photos: int) -> None:
    """Adds photos until the library has that many. Each has a small thumbnail of one colour."""
    thumbnails = [thumbnail_webp(Image.new("RGB", (80, 60), f"hsl({hue}, 35%, 60%)")) for hue in range(0, 360, 10)]
    synthetic = SyntheticPhotos()
    with Writer(root) as writer:

        def with_thumbnails(first: int, count: int) -> Iterator[PhotoRecord]:
            for number, record in enumerate(synthetic.scenes(first, count), first):
                writer.layout.write_thumbnail(record.id, thumbnails[number % len(thumbnails)], sync=False)
                # As after an ingest, or the first benchmark that ingests would look for every photo's duplicates.
                yield replace(record, results={**record.results, COMPARED: StageResult(VERSION, None)})

        for first in range(writer.records.count(), photos, _PUBLISHED_AT_ONCE):
            started, count = time.monotonic(), min(_PUBLISHED_AT_ONCE, photos - first)
            writer.put(with_thumbnails(first, count))
            writer.publish()
            print(f"{first + count:,} photos, at {count / (time.monotonic() - started):.0f} a second", flush=True)


def copy_library(root: Path, folder: Path) -> Path:
    """Nothing changes a table file of the store or a thumbnail in place, so links to those are as good as copies."""

    def copy(source: str, target: str) -> None:
        (os.link if source.endswith((".sst", ".webp")) else shutil.copy2)(source, target)

    return shutil.copytree(root, folder, copy_function=copy)


@contextmanager
def scratch_copy(root: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=root.absolute().parent) as scratch:
        yield copy_library(root, Path(scratch) / "library")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=int, default=10_000)
    options = parser.parse_args()
    fill(options.folder, options.photos)


if __name__ == "__main__":
    main()
