"""The training photos that have pixels: Flickr8k's, and COCO's listed ones."""

from __future__ import annotations

import json
import lzma
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image


class TrainingPhoto(NamedTuple):
    """A training photo's file and split."""

    key: str
    """`flickr/<file stem>` or `coco/<id>`."""
    split: str
    path: Path
    aspect: float | None

    def open(self) -> Image.Image:
        return Image.open(self.path).convert("RGB")


def read_json(path: Path) -> Any:
    return json.loads(lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes())


def flickr_photos(data: Path) -> list[TrainingPhoto]:
    folder = data / "flickr8k"
    sizes = read_json(folder / "sizes.json")
    photos = []
    for split in ("train", "dev", "test"):
        for name in (folder / f"Flickr_8k.{split}Images.txt").read_text().split():
            stem, (width, height) = Path(name).stem, sizes[name]
            photos.append(TrainingPhoto(f"flickr/{stem}", split, folder / "images" / f"{stem}.avif", width / height))
    return photos


def coco_photos(data: Path, pixels: Path) -> list[TrainingPhoto]:
    """Only ids that `coco_boxes.json.xz` lists, whatever else `pixels` holds. A tenth are dev.

    All those with captions are taken, and three in seven of the rest, which keeps extraction short.
    """
    captions = read_json(data / "coco_captions.json.xz")
    allowed = read_json(data / "coco_boxes.json.xz")["images"]
    found = {int(path.stem.rpartition("_")[2]): path for path in pixels.rglob("*.jpg")}
    return [
        TrainingPhoto(f"coco/{number}", "dev" if number % 10 == 0 else "train", path, None)
        for number, path in sorted(found.items())
        if str(number) in allowed and (captions.get(str(number)) or number % 7 < 3)
    ]
