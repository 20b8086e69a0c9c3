"""Scores the captioners on photos that they never trained on, and times them against the rest of the analysis."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import click
import torch

from ingest.models.backbones.backend import FP32
from ingest.models.backbones.inputs import network_inputs
from ingest.models.caption.captioner import Captioner, decoder_file
from ingest.models.options import ModelOptions
from ingest.models.pretrained import WEIGHTS, ModelStore
from ingest.models.scene_graph.result import SceneGraph
from ingest.models.versions import CAPTIONERS
from kg.model.analysis import Analysis
from training.captions.corpus import read_corpus
from training.captions.scores import coco_scores, colour_scores, invented_classes
from training.captions.variants import VARIANTS, ungrounded_captions
from training.feature_cache import FeatureCache
from training.photos import TrainingPhoto, read_json
from training.scene_graphs import cached_scene_graphs

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_TIMED_PHOTOS = 48

Describe = Callable[[Sequence[SceneGraph]], list[str]]


@click.command(help=__doc__)
@click.argument("data", type=_FOLDER)
@click.option("--cache", type=_FOLDER, required=True, help="The training command's. Its ablations are scored too.")
@click.option("--logic", type=_FOLDER, help="A folder with photos/ and COCO's labels.json, to count invented things.")
@click.option("--weights", type=_FOLDER, help="Score the captioners in this folder, not those that ship.")
def main(data: Path, cache: Path, logic: Path | None, weights: Path | None) -> None:
    captioners = {name: Captioner(name, FP32, weights or WEIGHTS) for name in CAPTIONERS}
    trained = weights or cache / "captions" / "weights"
    ablations = [name for name in VARIANTS if name not in captioners and decoder_file(trained, name).exists()]
    rows: dict[str, Describe] = {
        **captioners,
        **{name: Captioner(name, FP32, trained, VARIANTS) for name in ablations},
        **{f"{name}, not grounded": partial(ungrounded_captions, captioner) for name, captioner in captioners.items()},
    }

    corpus = read_corpus(data, cache / "coco")
    photos = [photo for photo in corpus.photos if photo.split == "test"]
    scene_graphs = _scene_graphs(photos, cache)
    click.echo(f"Test split, {len(photos)} photos")
    references = [corpus.captions[photo.key] for photo in photos]
    for name, captions in _captions(rows, photos, scene_graphs, cache):
        _report(name, coco_scores(captions, references) | colour_scores(captions, references))

    if logic:
        labels = read_json(logic / "labels.json")
        photos = [TrainingPhoto(f"logic/{Path(name).stem}", "test", logic / "photos" / name, None) for name in labels]
        scene_graphs, truths = _scene_graphs(photos, cache), list(labels.values())
        described = [n for n, truth in enumerate(truths) if truth["captions"]]
        click.echo(f"\n{logic.name}, {len(photos)} photos, {len(described)} with captions")
        for name, captions in _captions(rows, photos, scene_graphs, cache):
            ours, references = [captions[n] for n in described], [truths[n]["captions"] for n in described]
            scores = coco_scores(ours, references) | colour_scores(ours, references)
            invented = [
                bool(invented_classes(caption, [label for label, *_ in truth["objects"]], truth["captions"]))
                for caption, truth in zip(captions, truths, strict=True)
            ]
            _report(name, scores | {"invented": sum(invented) / len(invented)})
    _time(photos[:_TIMED_PHOTOS], scene_graphs[:_TIMED_PHOTOS], captioners[CAPTIONERS[0]])


def _scene_graphs(photos: Sequence[TrainingPhoto], cache: Path) -> list[SceneGraph]:
    FeatureCache(cache).fill(photos, workers=torch.get_num_threads())
    scene_graphs = cached_scene_graphs(cache, [photo.key for photo in photos])
    return [scene_graphs[photo.key] for photo in photos]


def _captions(
    rows: Mapping[str, Describe], photos: Sequence[TrainingPhoto], scene_graphs: Sequence[SceneGraph], cache: Path
) -> Iterator[tuple[str, list[str]]]:
    """Each row's captions. A shipped captioner's come again as the attributes stage revises them."""
    features, analyser = FeatureCache(cache), ModelOptions(ModelStore(), "cpu").load()

    def revised(photo: TrainingPhoto, graph: SceneGraph, caption: str) -> str:
        maps = features[photo.key]
        analysis = Analysis(graph.things, graph.relations, graph.hints, caption, b"", {})
        inputs = network_inputs(photo.open())._replace(aspect=maps.aspect)
        return analyser.describe(inputs, maps.tokens, analysis).caption

    for name, describe in rows.items():
        captions = _caption(describe, scene_graphs)
        yield name, captions
        if name in CAPTIONERS:
            yield f"{name}, revised", list(map(revised, photos, scene_graphs, captions))


def _caption(describe: Describe, scene_graphs: Sequence[SceneGraph], batch: int = 32) -> list[str]:
    return [text for n in range(0, len(scene_graphs), batch) for text in describe(scene_graphs[n : n + batch])]


def _report(name: str, scores: dict[str, float]) -> None:
    click.echo(f"  {name:<20}" + "  ".join(f"{metric} {score:.3f}" for metric, score in scores.items()))


def _time(photos: Sequence[TrainingPhoto], scene_graphs: Sequence[SceneGraph], captioner: Captioner) -> None:
    """Decoding files and writing the graph are left out, so the share of a whole ingest is smaller still."""
    analyser = ModelOptions(ModelStore(), "cpu").load()
    inputs, size = [network_inputs(photo.open()) for photo in photos], analyser.batch_size
    analyser.analyse(inputs[:size])
    start = time.process_time()
    for n in range(0, len(inputs), size):
        analyser.analyse(inputs[n : n + size])
    middle = time.process_time()
    _caption(captioner, scene_graphs, batch=size)
    analysis, captioning = (1000 * span / len(photos) for span in (middle - start, time.process_time() - middle))
    click.echo(f"\nCaptioning: {captioning:.1f} of {analysis:.0f} ms of CPU a photo, {captioning / analysis:.1%}")


if __name__ == "__main__":
    main()
