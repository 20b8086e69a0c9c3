"""Scores the captioners on photos that they never trained on, and times them against the rest of the analysis."""

from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path

import click
import torch

from ingest.models.analyser import Analyser
from ingest.models.backbones.backend import FP32
from ingest.models.backbones.inputs import network_inputs
from ingest.models.caption.captioner import Captioner, decoder_file
from ingest.models.pretrained import ModelStore
from ingest.models.scene_graph.result import SceneGraph
from ingest.models.versions import CAPTIONERS
from training.captions.corpus import read_corpus
from training.captions.fit import VARIANTS
from training.captions.scores import coco_scores, invented_classes
from training.feature_cache import FeatureCache
from training.photos import TrainingPhoto, read_json
from training.readings import cached_readings

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_TIMED_PHOTOS = 48


@click.command(help=__doc__)
@click.argument("data", type=_FOLDER)
@click.option("--cache", type=_FOLDER, required=True, help="The training command's. Its ablations are scored too.")
@click.option("--logic", type=_FOLDER, help="A folder with photos/ and COCO's labels.json, to count invented things.")
@click.option("--weights", type=_FOLDER, help="Score the captioners in this folder, not those that ship.")
def main(data: Path, cache: Path, logic: Path | None, weights: Path | None) -> None:
    captioners = {name: Captioner(name, FP32, weights) if weights else Captioner(name, FP32) for name in CAPTIONERS}
    trained = weights or cache / "captions" / "weights"
    ablations = [name for name in VARIANTS if name not in captioners and decoder_file(trained, name).exists()]
    rows = [(name, captioner, True) for name, captioner in captioners.items()]
    rows += [(name, Captioner(name, FP32, trained), True) for name in ablations]
    rows += [(f"{name}, not grounded", captioner, False) for name, captioner in captioners.items()]

    corpus = read_corpus(data, cache / "coco")
    photos = [photo for photo in corpus.photos if photo.split == "test"]
    readings = _read(photos, cache)
    click.echo(f"Test split, {len(photos)} photos")
    for name, captioner, grounded in rows:
        _report(name, coco_scores(_caption(captioner, readings, grounded), [corpus.captions[p.key] for p in photos]))

    if logic:
        labels = read_json(logic / "labels.json")
        photos = [TrainingPhoto(f"logic/{Path(name).stem}", "test", logic / "photos" / name, None) for name in labels]
        readings, truths = _read(photos, cache), list(labels.values())
        described = [n for n, truth in enumerate(truths) if truth["captions"]]
        click.echo(f"\n{logic.name}, {len(photos)} photos, {len(described)} with captions")
        for name, captioner, grounded in rows:
            captions = _caption(captioner, readings, grounded)
            scores = coco_scores([captions[n] for n in described], [truths[n]["captions"] for n in described])
            invented = [
                bool(invented_classes(caption, [label for label, *_ in truth["objects"]], truth["captions"]))
                for caption, truth in zip(captions, truths, strict=True)
            ]
            _report(name, scores | {"invented": sum(invented) / len(invented)})
    _time(photos[:_TIMED_PHOTOS], readings[:_TIMED_PHOTOS], captioners[CAPTIONERS[0]])


def _read(photos: Sequence[TrainingPhoto], cache: Path) -> list[SceneGraph]:
    FeatureCache(cache).fill(photos, workers=torch.get_num_threads())
    readings = cached_readings(cache, [photo.key for photo in photos])
    return [readings[photo.key] for photo in photos]


def _caption(captioner: Captioner, readings: Sequence[SceneGraph], grounded: bool = True, batch: int = 32) -> list[str]:
    return [text for n in range(0, len(readings), batch) for text in captioner(readings[n : n + batch], grounded)]


def _report(name: str, scores: dict[str, float]) -> None:
    click.echo(f"  {name:<20}" + "  ".join(f"{metric} {score:.3f}" for metric, score in scores.items()))


def _time(photos: Sequence[TrainingPhoto], readings: Sequence[SceneGraph], captioner: Captioner) -> None:
    """Decoding files and writing the graph are left out, so the share of a whole ingest is smaller still."""
    analyser = Analyser(ModelStore(), "cpu")
    inputs, size = [network_inputs(photo.open()) for photo in photos], analyser.batch_size
    analyser.analyse(inputs[:size])
    start = time.process_time()
    for n in range(0, len(inputs), size):
        analyser.analyse(inputs[n : n + size])
    middle = time.process_time()
    _caption(captioner, readings, batch=size)
    analysis, captioning = (1000 * span / len(photos) for span in (middle - start, time.process_time() - middle))
    click.echo(f"\nCaptioning: {captioning:.1f} of {analysis:.0f} ms of CPU a photo, {captioning / analysis:.1%}")


if __name__ == "__main__":
    main()
