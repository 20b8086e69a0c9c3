"""Readings to captions, with the shipped TP_sgtR decoders."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from captioner.beam import Search, beam_search
from captioner.decoder import Config, SceneBatch, Tdbu, build_decoder
from captioner.fallback import settle
from captioner.grounding import Grammar, WordMask
from captioner.wording import sentence_of
from ingest.models.backbones.backend import Backend
from ingest.models.caption.inputs import FillerSpace, batch_of, sightings_of
from ingest.models.pretrained import WEIGHTS
from ingest.models.scene_graph.result import SceneGraph
from ingest.models.versions import CAPTIONERS
from ontology.errors import TriptychError


class Captioner:
    """Safe to call from several threads at once."""

    def __init__(self, name: str | None, backend: Backend, folder: Path = WEIGHTS) -> None:
        path = decoder_file(folder, name or CAPTIONERS[0])
        if not path.is_file():
            raise TriptychError(f"There is no captioner called {name}. Choose {' or '.join(CAPTIONERS)}.")
        self.search = Search()
        self._device = backend.device
        self._space, self._grammar = load_shared(folder)
        # The decoders are small enough to stay in fp32 everywhere.
        self._decoder = load_decoder(path).to(self._device)

    @torch.inference_mode()
    def __call__(self, readings: Sequence[SceneGraph], grounded: bool = True) -> list[str]:
        """One sentence for each photo. `grounded=False` decodes as the paper does, for comparison."""
        if not readings:
            return []
        scenes = SceneBatch(
            *(part.to(self._device) for part in batch_of([self._space(reading) for reading in readings]))
        )
        if not grounded:
            found = beam_search(self._decoder, scenes, self._grammar, None, self.search)
            return [sentence_of(sentence.words or ["a", "photo"]) for sentence in found]
        graphs = [sightings_of(reading.things) for reading in readings]
        evidence = WordMask(*map(torch.stack, zip(*map(self._grammar.evidence, graphs), strict=True)))
        found = beam_search(self._decoder, scenes, self._grammar, evidence, self.search)
        return [sentence_of(settle(sentence, graph)) for sentence, graph in zip(found, graphs, strict=True)]


def decoder_file(folder: Path, name: str) -> Path:
    return folder / f"captioner-{name}.safetensors"


def save_decoder(decoder: Tdbu, path: Path) -> None:
    _write(path, {name: weight.detach().half() for name, weight in decoder.named_parameters()}, asdict(decoder.config))


def load_decoder(path: Path) -> Tdbu:
    weights, config = _read(path)
    decoder = build_decoder(Config(**config))
    decoder.load_state_dict(weights | {"W_hx.weight": weights["W_e.weight"]})
    return decoder.eval()


def save_shared(space: FillerSpace, grammar: Grammar, folder: Path) -> None:
    tensors = {name: tensor.half() for name, tensor in space.tensors.items()}
    tensors["follows"] = grammar.follows.nonzero().short()
    notes = {"words": grammar.words, "classes": space.classes, "predicates": space.predicates}
    _write(decoder_file(folder, "shared"), tensors, notes)


def load_shared(folder: Path) -> tuple[FillerSpace, Grammar]:
    tensors, notes = _read(decoder_file(folder, "shared"))
    follows = torch.zeros(len(notes["words"]), len(notes["words"]), dtype=torch.bool)
    follows[tensors.pop("follows").long().unbind(1)] = True
    return FillerSpace(tensors, notes["classes"], notes["predicates"]), Grammar(notes["words"], follows)


def _write(path: Path, tensors: dict[str, Tensor], notes: dict[str, Any]) -> None:
    partial = path.with_name(f".{path.name}")
    save_file({name: t.cpu().contiguous() for name, t in tensors.items()}, partial, {"notes": json.dumps(notes)})
    partial.replace(path)


def _read(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    with safe_open(path, "pt") as file:
        return {name: file.get_tensor(name).float() for name in file.offset_keys()}, json.loads(
            file.metadata()["notes"]
        )
