"""Rebuilds the captioners' weights. Safe to interrupt: run it again and it carries on."""

from __future__ import annotations

import hashlib
import shutil
from pathlib import Path
from typing import Any

import click
import torch

from captioner.decoder import DecoderConfig
from ingest.models.backbones.backend_choice import choose_backend
from ingest.models.caption.captioner import decoder_file
from ingest.models.pretrained import WEIGHTS
from ingest.models.versions import CAPTIONERS, model_versions
from training.captions.corpus import read_corpus
from training.captions.examples import prepare
from training.captions.fit import Batches, Schedule, fit
from training.captions.variants import VARIANTS, save_decoder, save_shared
from training.feature_cache import FeatureCache
from training.fitting import remembered
from training.scene_graphs import cached_scene_graphs
from training.word_vectors import WordVectors

_FOLDER = click.Path(file_okay=False, path_type=Path)
_POSITIVE = click.IntRange(min=1)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--cache", type=_FOLDER, required=True, help="Keeps features, checkpoints and the ablations' weights.")
@click.option(
    "--coco", type=_FOLDER, help="COCO photos, to pair with their nearest captions.", show_default="CACHE/coco"
)
@click.option("--weights", type=_FOLDER, default=WEIGHTS, help="Where the two captioners that ship are written.")
@click.option("--only", type=click.Choice(list(VARIANTS)), multiple=True, help="Train just this variant.")
@click.option("--steps", type=_POSITIVE, default=2500, help="Batches of 96 captions, for each variant.")
@click.option("--words", type=click.IntRange(3, 32767), default=1500, help="The size of the vocabulary.")
@click.option("--hidden", type=_POSITIVE, default=256, help="The width of both LSTMs. Fillers are half as wide.")
@click.option("--seed", default=0)
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda", "mps"]), default="auto")
def main(
    data: Path,
    cache: Path,
    coco: Path | None,
    weights: Path,
    only: tuple[str, ...],
    steps: int,
    words: int,
    hidden: int,
    seed: int,
    device: str,
) -> None:
    backend = choose_backend(device)
    corpus = read_corpus(data, coco or cache / "coco")
    versions = model_versions()
    # Work is picked up again only where it came from the same data, settings and scene graphs.
    origin = repr([data.resolve(), len(corpus.photos), words, seed, versions["tagger"], versions["predicates"]])
    run = cache / "captions" / hashlib.sha256(origin.encode()).hexdigest()[:8]
    trained = cache / "captions" / "weights"
    for folder in (run, trained, weights):
        folder.mkdir(parents=True, exist_ok=True)

    def prepared() -> Any:
        photos = [photo for photo in corpus.photos if photo.split == "train"]
        FeatureCache(cache).fill(photos, workers=torch.get_num_threads())
        scene_graphs = cached_scene_graphs(cache, [photo.key for photo in photos])
        torch.manual_seed(seed)
        return prepare(corpus, scene_graphs, WordVectors(cache), WordVectors(cache / "captions"), words)

    space, grammar, examples = remembered(run / "examples.pt", prepared)
    schedule = Schedule(steps, seed=seed)
    batches, photo = Batches(examples, schedule.batch), examples.photos[0]
    sizes = len(grammar.words), photo.fillers.shape[1], len(photo.v), len(photo.s_e)
    config = DecoderConfig(*sizes, hidden=hidden, filler=max(hidden // 2, 2))
    for name in only or VARIANTS:
        decoder = fit(VARIANTS[name], config, batches, schedule, backend, run / f"{name}-{hidden}x{steps}.pt")
        save_decoder(decoder, decoder_file(trained, name))
    save_shared(space, grammar, trained)
    for name in ["shared", *(name for name in only or VARIANTS if name in CAPTIONERS)]:
        shutil.copy(decoder_file(trained, name), weights)
    click.echo(f"Wrote the captioners to {weights}, and every variant to {trained}.")


if __name__ == "__main__":
    main()
