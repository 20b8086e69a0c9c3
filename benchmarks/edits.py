"""Counts missed and false matches when photos are edited, renamed and moved, through two real ingests.

    python -m benchmarks.edits FOLDER [--each 20] [--video FILE]...

Each photo is dated and ingested. Then all are deleted, and another folder appears. It has an edit of each, under a new
name and with its time an hour later, and photos that the library has not seen. Last, each photo is compared with the
one most like it as if that had taken its name, and each video's frames with later ones as if they were a burst.
"""

from __future__ import annotations

import argparse
import random
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageEnhance, ImageOps
from PIL.ExifTags import IFD, Base

from ingest.decode import thumbnail_webp
from ingest.pictures.edits import Likeness, recognise_edit
from kg.model.framing import Framing
from kg.model.photo import PICTURE
from kg.model.picture import Picture
from kg.writer import Writer
from triptych import Library

Edited = tuple[Image.Image, Framing]

_CHANCE = random.Random(0)
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
}


def reframed(image: Image.Image, side: float = 1, orientation: int = 1) -> Edited:
    width, height = round(image.width * side), round(image.height * side)
    left, top = _CHANCE.randint(0, image.width - width), _CHANCE.randint(0, image.height - height)
    crop = (left / image.width, top / image.height, width / image.width, height / image.height)
    image = image.crop((left, top, left + width, top + height))
    return image.transpose(_TURNS[orientation]) if orientation != 1 else image, Framing(orientation, crop)


def straightened(image: Image.Image) -> Edited:
    box = (image.width * 0.1, image.height * 0.1, image.width * 0.9, image.height * 0.9)
    return image.rotate(3, Image.Resampling.BICUBIC).crop(box), Framing(1, (0.1, 0.1, 0.8, 0.8))


EDITS: dict[str, Callable[[Image.Image], Edited]] = {
    "tags only": reframed,
    "half the size": lambda image: (image.reduce(2), Framing()),
    "quarter turn": lambda image: reframed(image, orientation=6),
    "half turn": lambda image: reframed(image, orientation=3),
    "mirrored": lambda image: reframed(image, orientation=2),
    "cropped to 80% a side": lambda image: reframed(image, 0.8),
    "cropped to 50% a side": lambda image: reframed(image, 0.5),
    "cropped to 70%, turned and mirrored": lambda image: reframed(image, 0.7, 7),
    "straightened by 3 degrees": straightened,
    "cropped to 80% and brightened": lambda image: reframed(ImageEnhance.Brightness(image).enhance(1.3), 0.8),
    "cropped to 80% and made grey": lambda image: reframed(ImageOps.grayscale(image), 0.8),
}


def save(image: Image.Image, path: Path, hours: int) -> None:
    tags = Image.Exif()
    tags.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"{datetime(2020, 1, 1) + timedelta(hours=hours):%Y:%m:%d %H:%M:%S}"
    path.parent.mkdir(exist_ok=True)
    image.save(path, quality=90, exif=tags)


def through_ingest(photos: list[Path], each: int, scratch: Path) -> None:
    count = each * len(EDITS)
    originals, strangers = photos[:count], photos[count : count + count // 2]
    for number, photo in enumerate(originals):
        save(Image.open(photo).convert("RGB"), scratch / f"old/{number}.jpg", 24 * number)
    with Library(scratch / "library") as library:
        library.ingest(scratch / "old")
        ids = [library.photo_id(scratch / f"old/{number}.jpg") for number in range(count)]
        shutil.rmtree(scratch / "old")
        kinds, framings = list(EDITS) * each, []
        for number, (photo, kind) in enumerate(zip(originals, kinds, strict=True)):
            image, framing = EDITS[kind](Image.open(photo).convert("RGB"))
            save(image, scratch / f"new/edit {number}.jpg", 24 * number + 1)
            framings.append(framing)
        for number, photo in enumerate(strangers):
            save(Image.open(photo).convert("RGB"), scratch / f"new/another {number}.jpg", 24 * number)
        library.ingest(scratch / "new")
        now = [library.photo_id(scratch / f"new/edit {number}.jpg") for number in range(count)]
        false = sum(library.photo_id(path) in ids for path in scratch.glob("new/another*"))
    false += sum(after != before and after in ids for before, after in zip(ids, now, strict=True))
    with Writer(scratch / "library") as writer:
        pictures = writer.records.values_of(PICTURE)
    kept, worst = Counter[str](), dict.fromkeys(EDITS, 0.0)
    for kind, before, after, true in zip(kinds, ids, now, framings, strict=True):
        if before == after:
            found, kept[kind] = pictures[after].framing, kept[kind] + 1
            error = np.abs(np.subtract(found.crop, true.crop)).max() if found.orientation == true.orientation else 1
            worst[kind] = max(worst[kind], error)
    print("| Edit | Recognised | Worst error of the frame |\n|---|---|---|")
    for kind in EDITS:
        print(f"| {kind} | {kept[kind]} of {each} | {worst[kind]:.1%} |")
    print(f"Took another photo's id: {false} of {count + len(strangers)}", flush=True)


def nearest_neighbours(library: Path) -> None:
    with Writer(library) as writer:
        records = [photo.record for photo in writer.records.photos() if not photo.record.files[0].missing]
        likenesses = [Likeness.stored(record, writer.layout) for record in records]
    embeddings = np.array([np.frombuffer(record.analysis.embedding, "<f2") for record in records], np.float32)
    nearest = (embeddings @ embeddings.T - 2 * np.eye(len(records))).argmax(axis=1)
    false = sum(bool(recognise_edit(likenesses[i], likenesses[j], same_name=True)) for i, j in enumerate(nearest))
    print(f"Taken for an edit of its nearest neighbour, under the same name: {false} of {len(records)}", flush=True)


def frames_of(video: Path) -> Iterator[Likeness]:
    """A fifth of a second apart, and all with one time, as from a camera whose clock counts whole seconds."""
    capture, number = cv2.VideoCapture(str(video)), 0
    while (read := capture.read())[0]:
        if number % round(capture.get(cv2.CAP_PROP_FPS) / 5) == 0:
            image = Image.fromarray(read[1][..., ::-1])
            yield Likeness(Picture(str(number), *image.size, "2020-01-01T12:00:00"), thumbnail_webp(image))
        number += 1


def bursts(videos: list[Path]) -> None:
    pairs = [pair for video in videos for pair in pairwise(frames_of(video))]
    for same_name in False, True:
        false = sum(bool(recognise_edit(*pair, same_name=same_name)) for pair in pairs)
        print(f"Next frame taken for an edit, under {'the same' if same_name else 'another'} name:", end=" ")
        print(f"{false} of {len(pairs)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--each", type=int, default=20, help="how many photos get each kind of edit")
    parser.add_argument("--video", type=Path, action="append", default=[])
    options = parser.parse_args()
    photos = sorted(options.folder.iterdir())
    _CHANCE.shuffle(photos)
    with tempfile.TemporaryDirectory() as scratch:
        through_ingest(photos, options.each, Path(scratch))
        nearest_neighbours(Path(scratch, "library"))
    if options.video:
        bursts(options.video)


if __name__ == "__main__":
    main()
