"""The captions to learn from, out of Flickr8k and the text-only sets, or out of the whole of COCO."""

from __future__ import annotations

import csv
import lzma
import re
import tarfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from training.photos import TrainingPhoto, coco_photos, flickr_photos, read_json

KARPATHY_SPLIT = "dataset_coco.json"


@dataclass(frozen=True)
class CaptionCorpus:
    """Photos with their splits, and captions with and without photos."""

    photos: list[TrainingPhoto]
    captions: dict[str, list[str]]
    """By the photo's key. Some training photos have none."""
    text_only: dict[str, list[list[str]]] = field(default_factory=dict)
    """For each source, the captions of each photo whose pixels we lack."""

    def captioned(self, split: str) -> list[str]:
        return [photo.key for photo in self.photos if photo.split == split and photo.key in self.captions]

    def uncaptioned(self) -> list[str]:
        return [photo.key for photo in self.photos if photo.key not in self.captions]


def read_corpus(data: Path, coco_pixels: Path) -> CaptionCorpus:
    return _karpathy(data) if (data / KARPATHY_SPLIT).exists() else _small_sets(data, coco_pixels)


def _karpathy(data: Path) -> CaptionCorpus:
    captions = defaultdict(list)
    for part in ("train2014", "val2014"):
        for note in read_json(data / "annotations" / f"captions_{part}.json")["annotations"]:
            captions[f"karpathy/{note['image_id']}"].append(note["caption"])
    splits = {"train": "train", "restval": "train", "val": "dev", "test": "test"}
    photos = [
        TrainingPhoto(f"karpathy/{row['cocoid']}", splits[row["split"]], data / row["filepath"] / row["filename"], None)
        for row in read_json(data / KARPATHY_SPLIT)["images"]
    ]
    return CaptionCorpus(photos, dict(captions))


def _small_sets(data: Path, coco_pixels: Path) -> CaptionCorpus:
    captions = defaultdict(list)
    for line in (data / "flickr8k" / "Flickr8k.token.txt").read_text(encoding="utf-8").splitlines():
        name, caption = line.split("\t")
        captions[f"flickr/{name.partition('.')[0]}"].append(caption)
    coco = {f"coco/{number}": texts for number, texts in read_json(data / "coco_captions.json.xz").items() if texts}
    photos = flickr_photos(data)
    flickr8k_ids = {photo.path.name.partition("_")[0] for photo in photos}
    # So few COCO photos have both pixels and captions that they are worth more for validation than for training.
    for photo in coco_photos(data, coco_pixels):
        photos.append(photo._replace(split="dev" if photo.key in coco else "train"))
        if photo.key in coco:
            captions[photo.key] = coco.pop(photo.key)
    text_only = {"coco": list(coco.values()), "flickr30k": _flickr30k(data, flickr8k_ids), "factual": _factual(data)}
    return CaptionCorpus(photos, dict(captions), text_only)


def _flickr30k(data: Path, without: set[str]) -> list[list[str]]:
    """Flickr30k holds Flickr8k's photos too, and those may be held out."""
    with tarfile.open(data / "flickr30k_entities.tar.xz") as archive:
        texts = {
            member.name: file.read().decode()
            for member in archive
            if member.name.startswith("Sentences/")
            and Path(member.name).stem not in without
            and (file := archive.extractfile(member))
        }
    return [re.sub(r"\[/EN#\S+ |\]", "", texts[name]).splitlines() for name in sorted(texts)]


def _factual(data: Path) -> list[list[str]]:
    """FACTUAL describes regions, mostly in fragments. Only those that read like a caption are kept."""
    with lzma.open(data / "factual.csv.xz", "rt", encoding="utf-8", newline="") as file:
        texts = [row["caption"] for row in csv.DictReader(file)]
    return [[text] for text in texts if re.match(r"an? .* (an?|the) ", text.lower())]
