"""Rebuilds the texts' embeddings against which search measures how much a photo looks like some words.

python -m training.look_references DATA --cache DIR
"""

from __future__ import annotations

import argparse
import random
from pathlib import Path

import numpy as np

from ingest.models.scene_graph.generator import load_tagger
from kg.search.index.references import FILE
from training.photos import read_json
from training.word_vectors import WordVectors

CAPTIONS_OF_EACH = 400


def all_training_captions(train: Path) -> tuple[list[str], list[str]]:
    """Those of Flickr8k's training split, and the first of each of COCO's photos."""
    photos = set((train / "flickr8k" / "Flickr_8k.trainImages.txt").read_text().split())
    lines = (line.split("\t") for line in (train / "flickr8k" / "Flickr8k.token.txt").read_text().splitlines())
    flickr = [caption for name, caption in lines if name.partition("#")[0] in photos]
    coco = [captions[0] for captions in read_json(train / "coco_captions.json.xz").values() if captions]
    flickr, coco = ([text.strip(" .\n").lower() for text in texts] for texts in (flickr, coco))
    return flickr, coco


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/")
    parser.add_argument("--cache", type=Path, required=True)
    options = parser.parse_args()
    chance, sources = random.Random(0), all_training_captions(options.data / "train")
    sample = [text for texts in sources for text in chance.sample(texts, CAPTIONS_OF_EACH)]
    captions = WordVectors(options.cache).siglip(sample)
    classes = load_tagger().class_embeddings.classes
    np.savez(FILE, classes=classes.half().numpy(), captions=captions.half().numpy())


if __name__ == "__main__":
    main()
