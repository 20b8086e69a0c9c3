"""Counts found and false stacks, with made edits, small copies and bursts of real photos.

    python -m benchmarks.stacks FOLDER WORK [--each 15] [--video FILE]...

FOLDER is ingested into WORK/library, and beside it a changed copy of some of its photos. A copy is found if it shares
a stack with its original. A false stack joins two of FOLDER's photos. Those are listed, since a folder may hold true
duplicates. Frames of each video, half a second apart, stand for a real burst.
"""

from __future__ import annotations

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

import cv2
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps
from PIL.ExifTags import IFD, Base

from benchmarks.edits import reframed, straightened
from triptych import Library

_NOON = datetime(2020, 1, 1, 12)


def _lettered(image: Image.Image) -> Image.Image:
    place, size = (image.width / 2, image.height * 0.9), image.width / 14
    ImageDraw.Draw(image).text(place, "Greetings from home", "white", anchor="mm", font_size=size, stroke_width=2)
    return image


CHANGES: dict[str, tuple[Callable[[Image.Image], Image.Image], int]] = {
    "compressed harder": (lambda image: image, 40),
    "small copy, half the size": (lambda image: image.reduce(2), 60),
    "small copy, 160 pixels": (lambda image: ImageOps.contain(image, (160, 160)), 70),
    "brighter, with more contrast and colour": (
        lambda image: ImageEnhance.Color(ImageOps.autocontrast(ImageEnhance.Brightness(image).enhance(1.3), 2)).enhance(
            1.4
        ),
        90,
    ),
    "black and white": (ImageOps.grayscale, 90),
    "quarter turn": (lambda image: reframed(image, orientation=6)[0], 90),
    "mirrored": (ImageOps.mirror, 90),
    "straightened by 3 degrees": (lambda image: straightened(image)[0], 90),
    "cropped to 80% a side": (lambda image: reframed(image, 0.8)[0], 90),
    "cropped to a square": (lambda image: ImageOps.fit(image, (min(image.size),) * 2), 90),
    "cropped to 60% a side": (lambda image: reframed(image, 0.6)[0], 90),
    "lettered": (_lettered, 90),
    "blurred": (lambda image: image.filter(ImageFilter.GaussianBlur(1.5)), 90),
}
"""Each change, and the JPEG quality that it is saved with."""


def _frames(video: Path, count: int = 4) -> Iterator[Image.Image]:
    capture, number = cv2.VideoCapture(str(video)), 0
    step = round(capture.get(cv2.CAP_PROP_FPS) / 2)
    while number < count * step and (read := capture.read())[0]:
        if number % step == 0:
            yield Image.fromarray(read[1][..., ::-1])
        number += 1


def _write_burst(video: Path, folder: Path, day: int) -> list[Path]:
    paths = []
    for number, frame in enumerate(_frames(video)):
        tags = Image.Exif()
        taken = _NOON + timedelta(days=day, seconds=number // 2)
        tags.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
        paths.append(folder / f"burst {day} {number}.jpg")
        frame.save(paths[-1], quality=90, exif=tags)
    return paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--each", type=int, default=15, help="how many photos get each change")
    parser.add_argument("--video", type=Path, action="append", default=[])
    options = parser.parse_args()
    photos, made = sorted(options.folder.iterdir()), options.work / "made"
    random.Random(0).shuffle(photos)
    made.mkdir(parents=True, exist_ok=True)
    cases = [
        (kind, photo, made / photo.name) for kind, photo in zip(list(CHANGES) * options.each, photos, strict=False)
    ]
    for kind, photo, copy in cases:
        change, quality = CHANGES[kind]
        change(Image.open(photo).convert("RGB")).save(copy, "JPEG", quality=quality)
    bursts = [_write_burst(video, made, day) for day, video in enumerate(options.video)]

    with Library(options.work / "library") as library:
        library.ingest(options.folder, made)
        started = time.process_time()
        stacks = [[photo.id for photo in stack] for stack in library.stacks(again=True)]
        seconds, size = time.process_time() - started, library.status()["photos"]
        top_of = {photo_id: stack[0] for stack in stacks for photo_id in stack}
        found, on_top = Counter[str](), Counter[str]()
        for kind, photo, copy in cases:
            original, copied = library.photo_ids([photo, copy])
            found[kind] += top_of.get(original, original) == top_of.get(copied)
            on_top[kind] += top_of.get(copied) == original
        print("| Change | Stacked | With the original on top |\n|---|---|---|")
        for kind in CHANGES:
            print(f"| {kind} | {found[kind]} of {options.each} | {on_top[kind]} |")
        for video, burst in zip(options.video, bursts, strict=True):
            tops = {top_of.get(photo_id, photo_id) for photo_id in library.photo_ids(burst)}
            print(f"{len(burst)} frames of {video.name} take {len(tops)} places in the grid")
        names = {library.photo_id(photo): photo.name for photo in photos}
    false = [joined for stack in stacks if len(joined := [names[one] for one in stack if one in names]) > 1]
    print(f"Stacks that join two of the folder's {len(names)} photos: {len(false)}", *false, sep="\n")
    print(f"{1000 * seconds / size:.0f} ms of CPU a photo")


if __name__ == "__main__":
    main()
