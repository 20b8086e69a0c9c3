"""The predicate model of "Semantic Scene Graph Generation Using RDF Model and Deep Learning", with geometry."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ingest.models.scene_graph.geometry import PAIR_FEATURES

WORD_SIZE = 384
HIDDEN = 128


class PairEncoder(nn.Module):
    """Eq. 4-6: a recurrent network reads the subject's word vector, then the object's."""

    words: Tensor

    def __init__(self, words: Tensor, predicates: int, cell: type[nn.LSTM | nn.GRU] = nn.LSTM) -> None:
        super().__init__()
        self.register_buffer("words", words)
        self.recurrent = cell(WORD_SIZE, HIDDEN, batch_first=True)
        self.output = nn.Linear(HIDDEN, predicates)

    def forward(self, subjects: Tensor, objects: Tensor) -> Tensor:
        """The last hidden state for each pair of classes. `output` turns it into eq. 6's logits."""
        count = len(self.words)
        pairs, places = (subjects * count + objects).unique(return_inverse=True)
        sequence = torch.stack([self.words[pairs // count], self.words[pairs % count]], 1)  # Eq. 5.
        # Unit vectors are too short to drive the LSTM's gates.
        states: Tensor = self.recurrent(sequence * 8)[0]
        return states[places, -1]


class PredicateModel(nn.Module):
    """The LSTM and a geometry network, with one sigmoid for each predicate. All can be low: "no relation"."""

    def __init__(self, words: Tensor, predicates: int, context: int = 80, width: int = 256) -> None:
        super().__init__()
        self.encoder = PairEncoder(words, predicates)
        self.from_words = nn.Linear(HIDDEN, width)
        self.from_geometry = nn.Sequential(nn.Linear(PAIR_FEATURES, width), nn.GELU(), nn.Linear(width, width))
        self.from_context = nn.Linear(context, width, bias=False)
        self.with_boxes = nn.Sequential(
            nn.GELU(), nn.Dropout(0.15), nn.Linear(width, width), nn.GELU(), nn.Linear(width, predicates)
        )

    def by_words(self, states: Tensor) -> Tensor:
        logits: Tensor = self.encoder.output(states)
        return logits

    def by_boxes(self, states: Tensor, geometry: Tensor, context: Tensor) -> Tensor:
        """`company` marks the detector's classes in the photo: beside a racket, a ball is hit and not kicked."""
        mixed = self.from_words(states) + self.from_geometry(geometry) + self.from_context(context)
        logits: Tensor = self.by_words(states) + self.with_boxes(mixed)
        return logits
