"""Rebuilds the shipped weights of the scene graph and attribute models. Every step is seeded and resumable."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

import torch
from rich.progress import track

from ingest.models.scene_graph import generator
from training import relation_sets
from training.attributes.fit import train_attributes
from training.calibrate_int8 import calibrate
from training.data import TrainingData
from training.fit_calibrator import fit_calibrator, search_photos
from training.fit_predicates import fit_predicates
from training.fit_relation_scorer import fit_relation_scorer, make_example, untrained_scorer
from training.fit_tagger import fit_tagger
from training.fitting import save_weights
from training.photos import flickr_photos

STEPS = ("int8", "features", "lstm", "tagger", "scorer", "calibrator", "attributes")


def rebuild(step: str, data: TrainingData, complete_set: Path) -> None:
    held_out_tags = data.cache / "held-out-tags.pt"
    match step:
        case "int8":
            calibrate([photo for photo in data.photos if photo.split == "train"])
        case "features":
            tests = [photo for photo in flickr_photos(data.folder) if photo.split == "test"]
            data.features.fill(data.photos + search_photos(complete_set) + tests, min(os.cpu_count() or 1, 8))
        case "lstm":
            boxed, worded, _ = data.relation_labels
            scopes = relation_sets.labelled_predicates(data.folder)
            save_weights(fit_predicates(boxed, worded, scopes, data.vectors.class_words()), generator.LSTM_FILE)
        case "tagger":
            tagger, tags = fit_tagger(data)
            save_weights(tagger, generator.TAGGER_FILE)
            torch.save(tags, held_out_tags)
        case "scorer":
            tagger, lstm, tags = generator.load_tagger(), generator.load_lstm(), torch.load(held_out_tags)
            scorer = untrained_scorer(data)
            keys = track(data.descriptions, "Proposing relations")
            examples = {key: make_example(data, key, tagger, lstm, scorer, tags[key]) for key in keys}
            save_weights(fit_relation_scorer(scorer, tagger.class_embeddings, examples), generator.SCORER_FILE)
        case "calibrator":
            save_weights(fit_calibrator(data, complete_set), generator.CALIBRATOR_FILE)
        case "attributes":
            return train_attributes(data)
    (data.cache / "scene-graphs.pt").unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/ and search/")
    parser.add_argument("--coco", type=Path, required=True, help="a folder of COCO 2014 photos")
    parser.add_argument("--cache", type=Path, required=True, help="about 6 GB is kept here")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    options = parser.parse_args()
    data = TrainingData(options.data / "train", options.coco, options.cache)
    for step in options.steps:
        print(f"Step: {step}", flush=True)
        rebuild(step, data, options.data / "search" / "actions")


if __name__ == "__main__":
    main()
