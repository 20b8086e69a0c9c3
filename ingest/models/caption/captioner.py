"""Scene graphs to captions, with the shipped TP_sgtR decoders."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch

from captioner.beam import BeamSettings, beam_search
from captioner.decoder import DECODERS, DecoderConfig, SceneBatch, Tdbu
from captioner.fallback import final_words
from captioner.grounding import Grammar, WordMask
from captioner.wording import sentence_of
from ingest.models.backbones.backend import Backend
from ingest.models.backbones.layers import pack_linears
from ingest.models.caption.inputs import FillerSpace, batch_of, referents_of
from ingest.models.pretrained import WEIGHTS
from ingest.models.scene_graph.result import SceneGraph
from ingest.models.versions import CAPTIONERS
from ingest.models.weight_files import read_weights
from ontology.errors import TriptychError


class Captioner:
    """A decoder with its vocabulary and input projections. Safe to call from several threads at once."""

    def __init__(
        self, name: str | None, backend: Backend, folder: Path = WEIGHTS, decoders: Mapping[str, type[Tdbu]] = DECODERS
    ) -> None:
        name = name or CAPTIONERS[0]
        if name not in decoders:
            raise TriptychError(f"There is no captioner called {name}. Choose {' or '.join(decoders)}.")
        self._device = backend.after_backbones.device
        self._space, self.grammar = load_shared(folder)
        weights, config = read_weights(decoder_file(folder, name))
        # The decoders are small enough to stay in fp32 everywhere.
        self.decoder = decoders[name](DecoderConfig(**config)).eval().to(self._device)
        self.decoder.load_state_dict(weights | {"W_hx.weight": weights["W_e.weight"]})
        pack_linears(self.decoder.requires_grad_(False), backend)

    @torch.inference_mode()
    def __call__(self, scene_graphs: Sequence[SceneGraph]) -> list[str]:
        """One sentence for each photo, which names only what its graph holds."""
        if not scene_graphs:
            return []
        referents = [referents_of(scene_graph.things) for scene_graph in scene_graphs]
        mask = WordMask(*map(torch.stack, zip(*map(self.grammar.word_mask, referents), strict=True)))
        found = beam_search(self.decoder, self.batch(scene_graphs), self.grammar, mask, BeamSettings())
        return [sentence_of(final_words(*pair)) for pair in zip(found, referents, strict=True)]

    def batch(self, scene_graphs: Sequence[SceneGraph]) -> SceneBatch:
        """The decoder's inputs, on its device."""
        return SceneBatch(*(part.to(self._device) for part in batch_of([*map(self._space, scene_graphs)])))


def decoder_file(folder: Path, name: str) -> Path:
    return folder / f"captioner-{name}.safetensors"


def load_shared(folder: Path) -> tuple[FillerSpace, Grammar]:
    """What both decoders use: the input projections and the vocabulary."""
    tensors, notes = read_weights(decoder_file(folder, "shared"))
    follows = torch.zeros(len(notes["words"]), len(notes["words"]), dtype=torch.bool)
    follows[tensors.pop("follows").long().unbind(1)] = True
    return FillerSpace(tensors, notes["classes"], notes["predicates"]), Grammar(notes["words"], follows)
