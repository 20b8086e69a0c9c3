"""Rebuilds the texts' embeddings by which search tells how much a photo looks like some words.

python -m training.look_references DATA --cache DIR
"""

from __future__ import annotations

import argparse
import random
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ingest.models.scene_graph.generator import load_tagger
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.text_encoder import LABELS_FILE
from ingest.models.versions import EMBEDDER
from kg.model.references import FILE
from kg.search.english.lexicon import lexicon_of
from ontology.vocabulary import builtin_vocabulary
from training.photos import read_json
from training.word_vectors import WordVectors

CAPTIONS_OF_EACH = 400
BROAD_WORDS = """bright morning, stormy weather, overcast, misty, windy day, frosty, summer vibes, spring blossom,
    wintry, golden light, dusk, moody, gloomy, cheerful, calm, relaxing, lonely, cosy, dramatic, beautiful scenery,
    wilderness, rural, downtown, suburban, tropical, coastal, architecture, greenery, wildlife, sports, adventure,
    celebration, love, friendship, childhood, fun, pastel colours, vivid, minimalist, vintage, elegant, scary,
    hot weather, cold, nightlife, everyday life, travel, art, fashion, blue tones, lush, serene, joy, sunshine, autumn,
    outside"""
"""Model-labelled: each is true of many unlike photos, and is seldom the subject of one."""
_SURROUNDINGS = {"Setting", "Event", "Sky", "Weather", "Surface"}
_RIDGE = 0.5


def all_training_captions(train: Path) -> tuple[list[str], list[str]]:
    """Those of Flickr8k's training split, and the first of each of COCO's photos."""
    photos = set((train / "flickr8k" / "Flickr_8k.trainImages.txt").read_text().split())
    lines = (line.split("\t") for line in (train / "flickr8k" / "Flickr8k.token.txt").read_text().splitlines())
    flickr = [caption for name, caption in lines if name.partition("#")[0] in photos]
    coco = [captions[0] for captions in read_json(train / "coco_captions.json.xz").values() if captions]
    flickr, coco = ([text.strip(" .\n").lower() for text in texts] for texts in (flickr, coco))
    return flickr, coco


def breadth_probe(vectors: WordVectors) -> NDArray[np.float32]:
    """Ridge regression on a text's embedding, to 1 for the broad words and 0 for things' labels. The bias is last."""
    broad = [word.strip() for word in BROAD_WORDS.split(",")]
    things = [term.label.lower() for term in label_ids().classes.terms if not term.ancestors & _SURROUNDINGS]
    texts, targets = vectors.siglip(broad + things).numpy(), np.repeat([1.0, 0.0], [len(broad), len(things)])
    shares = np.where(targets, len(things) / len(broad) / 2, 1)
    centre, mean = np.average(texts, 0, shares), np.average(targets, 0, shares)
    weighted = (texts - centre).T * shares
    weights = np.linalg.solve(weighted @ (texts - centre) + _RIDGE * np.eye(len(centre)), weighted @ (targets - mean))
    return np.append(weights, mean - centre @ weights).astype(np.float32)


def write_labels(vectors: WordVectors) -> None:
    """Every class's label, and every word for a person or an animal that the detector boxes."""
    lexicon = lexicon_of(builtin_vocabulary())
    common = {"Person", "Man", "Woman", "Child", "Boy", "Girl", "Baby"}
    common |= {term.name for term in lexicon.classes.values() if term.boxed and "Animal" in term.ancestors}
    words = {key for key, term in lexicon.nouns.items() if term.name in common and key not in lexicon.narrower}
    labels = sorted(words | {term.label.lower() for term in label_ids().classes.terms})
    np.savez_compressed(LABELS_FILE, labels=labels, vectors=vectors.siglip(labels).half().numpy())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/")
    parser.add_argument("--cache", type=Path, required=True)
    options = parser.parse_args()
    chance, sources = random.Random(0), all_training_captions(options.data / "train")
    vectors = WordVectors(options.cache)
    sample = [text for texts in sources for text in chance.sample(texts, CAPTIONS_OF_EACH)]
    np.savez_compressed(
        FILE,
        embedder=EMBEDDER,
        names=label_ids().classes.names,
        classes=load_tagger().class_embeddings.classes.half().numpy(),
        captions=vectors.siglip(sample).half().numpy(),
        breadth=breadth_probe(vectors),
    )
    write_labels(vectors)


if __name__ == "__main__":
    main()
