"""Rebuilds the shipped weights of the tagger and the predicate model. Every step is seeded and resumable."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

import torch
from rich.progress import track

from ingest.models.scene_graph import generator
from training import relation_sets
from training.calibrate_int8 import calibrate
from training.corpus import Corpus
from training.fit_evidence import blank_evidence, fit_evidence, make_example
from training.fit_predicates import fit_predicates
from training.fit_tagger import fit_tagger
from training.fit_verdict import fit_verdict, search_photos
from training.fitting import save_weights
from training.photos import flickr_photos

STEPS = ("int8", "features", "lstm", "tagger", "evidence", "verdict")


def rebuild(step: str, corpus: Corpus, complete_set: Path) -> None:
    held_out_tags = corpus.cache / "held-out-tags.pt"
    match step:
        case "int8":
            calibrate([photo for photo in corpus.photos if photo.split == "train"])
        case "features":
            tests = [photo for photo in flickr_photos(corpus.data) if photo.split == "test"]
            corpus.features.fill(corpus.photos + search_photos(complete_set) + tests, min(os.cpu_count() or 1, 8))
        case "lstm":
            boxed, worded, _ = corpus.relation_labels
            scopes = relation_sets.labelled_predicates(corpus.data)
            save_weights(fit_predicates(boxed, worded, scopes, corpus.vectors.class_words()), generator.LSTM_FILE)
        case "tagger":
            tagger, tags = fit_tagger(corpus)
            save_weights(tagger, generator.TAGGER_FILE)
            torch.save(tags, held_out_tags)
        case "evidence":
            tagger, lstm, tags = generator.load_tagger(), generator.load_lstm(), torch.load(held_out_tags)
            evidence = blank_evidence(corpus)
            keys = track(corpus.descriptions, "Proposing relations")
            examples = {key: make_example(corpus, key, tagger, lstm, evidence, tags[key]) for key in keys}
            save_weights(fit_evidence(evidence, tagger.looks, examples), generator.EVIDENCE_FILE)
        case "verdict":
            save_weights(fit_verdict(corpus, complete_set), generator.VERDICT_FILE)
    (corpus.cache / "readings.pt").unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/ and search/")
    parser.add_argument("--coco", type=Path, required=True, help="a folder of COCO 2014 photos")
    parser.add_argument("--cache", type=Path, required=True, help="about 6 GB is kept here")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    options = parser.parse_args()
    corpus = Corpus(options.data / "train", options.coco, options.cache)
    for step in options.steps:
        print(f"Step: {step}", flush=True)
        rebuild(step, corpus, options.data / "search" / "actions")


if __name__ == "__main__":
    main()
