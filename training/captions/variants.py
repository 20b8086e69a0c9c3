"""The decoders that training makes: the two that ship, and the ablations that they are compared with."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor

from captioner.beam import BeamSettings, beam_search
from captioner.decoder import DECODERS, DecoderConfig, Tdbu
from captioner.grounding import Grammar
from captioner.wording import sentence_of
from ingest.models.caption.captioner import Captioner, decoder_file
from ingest.models.caption.inputs import FillerSpace
from ingest.models.scene_graph.result import SceneGraph
from training.fitting import write_weights


class ConcatenationDecoder(Tdbu):
    """TDBU with a triplet's three fillers side by side, in place of their tensor product."""

    slots = 3

    def combine(self, fillers: Tensor) -> Tensor:
        return fillers.flatten(2)


class NoTripletDecoder(Tdbu):
    """TDBU with triplets of no width, so that it sees only the whole photo."""

    slots = 0

    def __init__(self, config: DecoderConfig) -> None:
        with warnings.catch_warnings(action="ignore"):  # Of a layer that has no weights to initialise.
            super().__init__(config)

    def combine(self, fillers: Tensor) -> Tensor:
        return fillers.flatten(2)[..., :0]


VARIANTS = {**DECODERS, "concatenation": ConcatenationDecoder, "no-triplets": NoTripletDecoder}


def ungrounded_captions(captioner: Captioner, scene_graphs: Sequence[SceneGraph]) -> list[str]:
    """Plain beam search, as in the paper: any word may be said, whatever the graph holds."""
    found = beam_search(captioner.decoder, captioner.batch(scene_graphs), captioner.grammar, None, BeamSettings())
    return [sentence_of(sentence.words or ["a", "photo"]) for sentence in found]


def save_decoder(decoder: Tdbu, path: Path) -> None:
    write_weights(path, dict(decoder.named_parameters()), asdict(decoder.config))


def save_shared(space: FillerSpace, grammar: Grammar, folder: Path) -> None:
    tensors = space.tensors | {"follows": grammar.follows.nonzero().to(torch.int16)}
    notes = {"words": grammar.words, "classes": space.classes, "predicates": space.predicates}
    write_weights(decoder_file(folder, "shared"), tensors, notes)
