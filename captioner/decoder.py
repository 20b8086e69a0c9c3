"""The two decoders of the TP_sgtR paper. Names and equation numbers follow it.

Where the paper slips: eq. 11 uses W_c for h^1, as eq. 20 does; the overview of sTDBU is the mean of eq. 16,
not the sum of eq. 17; and the word in eq. 9 and 18 is the previous one.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from captioner.binding import bind


class SceneBatch(NamedTuple):
    """A batch of photos, as a decoder sees them."""

    triplets: Tensor  # (photos, triplets, 3, features): subject, predicate and object
    present: Tensor  # (photos, triplets), False for padding; at least one is True
    v: Tensor  # (photos, features): the whole photo
    s_e: Tensor  # (photos, tags): the tagger's probabilities


class EncodedScenes(NamedTuple):
    """What the decoder computes once for a batch, since it stays the same from word to word."""

    overview: Tensor  # v-bar's share of LSTM_1's gates
    s: Tensor  # (photos, triplets, width), eq. 6
    keys: Tensor  # W_b s_i
    present: Tensor
    gates: Tensor  # (photos, 2, hidden): W_S1 s_e and W_S2 s_e. TDBU has none.


class DecoderState(NamedTuple):
    """Both LSTMs' states. Each is (photos, sentences, hidden): one photo's beams share its encoding."""

    h1: Tensor
    c1: Tensor
    h2: Tensor
    c2: Tensor


@dataclass(frozen=True)
class DecoderConfig:
    """A decoder's sizes. Its weight file's header holds them."""

    words: int
    features: int
    photo_features: int
    tags: int
    hidden: int = 256
    filler: int = 128
    dropout: float = 0.15


class Lstm(nn.Module):
    """An LSTM cell that can be handed a share of its gates, worked out ahead from an input that never changes."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.gates = nn.Linear(inputs + hidden, 4 * hidden)

    def forward(self, x: list[Tensor], h: Tensor, c: Tensor, ahead: Tensor | None = None) -> tuple[Tensor, Tensor]:
        gates = self.gates(torch.cat([*x, h], -1))
        remember, forget, show, candidate = (gates if ahead is None else gates + ahead).chunk(4, -1)
        c = forget.sigmoid() * c + remember.sigmoid() * candidate.tanh()
        return show.sigmoid() * c.tanh(), c


class Tdbu(nn.Module):
    """Image top-down, TP_sgtR bottom-up: eq. 8-15."""

    slots = 4
    """A combined triplet is as wide as this many fillers."""

    def __init__(self, config: DecoderConfig) -> None:
        super().__init__()
        self.config = config
        hidden, filler = config.hidden, config.filler
        width = filler * self.slots
        self.drop = nn.Dropout(config.dropout)
        self.fill = nn.Sequential(nn.Linear(config.features, filler), nn.LayerNorm(filler))
        self.W_e = nn.Embedding(config.words, hidden)
        self.W_v = nn.Linear(self.overview_width(), 4 * hidden, bias=False)
        self.LSTM_1 = Lstm(2 * hidden, hidden)
        self.W_b = nn.Linear(width, filler // 2)
        self.W_c = nn.Linear(hidden, filler // 2, bias=False)
        self.W_a = nn.Linear(filler // 2, 1, bias=False)
        self.LSTM_2 = Lstm(hidden + width, hidden)
        self.norm = nn.LayerNorm(hidden)
        self.W_hx = nn.Linear(hidden, config.words)
        self.W_hx.weight = nn.init.normal_(self.W_e.weight, std=0.06)  # type: ignore[assignment]

    def encode(self, scenes: SceneBatch) -> EncodedScenes:
        fillers = self.fill(scenes.triplets)
        s = self.combine(fillers)
        keys = self.W_b(s)
        return EncodedScenes(
            self.W_v(self.overview(scenes, fillers))[:, None], s, keys, scenes.present, self.gates(scenes)
        )

    def combine(self, fillers: Tensor) -> Tensor:
        return bind(fillers).flatten(2)  # eq. 6

    def overview_width(self) -> int:
        return self.config.photo_features

    def overview(self, scenes: SceneBatch, fillers: Tensor) -> Tensor:
        return self.drop(scenes.v)  # eq. 8

    def gates(self, scenes: SceneBatch) -> Tensor:
        return scenes.s_e[:, :0]

    def start(self, context: EncodedScenes, sentences: int) -> DecoderState:
        return DecoderState(*context.overview.new_zeros(4, len(context.overview), sentences, self.config.hidden))

    def step(self, embedded: Tensor, state: DecoderState, context: EncodedScenes) -> DecoderState:
        h1, c1 = self.LSTM_1([state.h2, embedded], state.h1, state.c1, context.overview)  # eq. 9-10, 18-19
        h1_n, h2_n = self.gated(h1, state.h2, context)
        h2, c2 = self.LSTM_2([h1_n, self.attend(h1, context)], h2_n, state.c2)  # eq. 14-15, 24, 26
        return DecoderState(h1, c1, h2, c2)

    def attend(self, h1: Tensor, context: EncodedScenes) -> Tensor:
        a = self.W_a((context.keys[:, None] + self.W_c(h1)[:, :, None]).tanh())[..., 0]  # eq. 11, 20
        a_tilde = a.masked_fill(~context.present[:, None], -torch.inf).softmax(-1)  # eq. 12, 21
        return a_tilde @ context.s  # eq. 13, 22

    def gated(self, h1: Tensor, h2: Tensor, context: EncodedScenes) -> tuple[Tensor, Tensor]:
        return h1, h2

    def embed(self, words: Tensor) -> Tensor:
        # The table also scores the next word, for which its rows must stay short.
        return self.drop(8 * self.W_e(words))

    def logits(self, h2: Tensor) -> Tensor:
        return self.W_hx(self.drop(self.norm(h2)))

    def forward(self, scenes: SceneBatch, words: Tensor) -> Tensor:
        """The logits of the word after each of `words`: (photos, length) to (photos, length, vocabulary)."""
        context = self.encode(scenes)
        state, outputs = self.start(context, 1), []
        for embedded in self.embed(words).to(context.overview).split(1, dim=1):
            state = self.step(embedded, state, context)
            outputs.append(state.h2)
        return self.logits(torch.cat(outputs, 1))


class Stdbu(Tdbu):
    """Semantic top-down, TP_sgtR bottom-up: eq. 17-26. The tags gate LSTM_2's inputs."""

    def __init__(self, config: DecoderConfig) -> None:
        super().__init__(config)
        self.W_S1, self.W_S2 = (nn.Linear(config.tags, config.hidden) for _ in range(2))
        self.W_1n, self.W_2n = (nn.Linear(config.hidden, config.hidden, bias=False) for _ in range(2))
        # Open gates at first: without a bias, a photo with no tags would wipe the decoder's memory.
        for gate, mix in ((self.W_S1, self.W_1n), (self.W_S2, self.W_2n)):
            nn.init.ones_(gate.bias)
            nn.init.eye_(mix.weight)

    def overview_width(self) -> int:
        return 3 * self.config.filler

    def overview(self, scenes: SceneBatch, fillers: Tensor) -> Tensor:
        shares = scenes.present / scenes.present.sum(1, keepdim=True)
        return self.drop((shares[..., None].to(fillers) * fillers.flatten(2)).sum(1))  # eq. 16-17

    def gates(self, scenes: SceneBatch) -> Tensor:
        return torch.stack([self.W_S1(scenes.s_e), self.W_S2(scenes.s_e)], 1)

    def gated(self, h1: Tensor, h2: Tensor, context: EncodedScenes) -> tuple[Tensor, Tensor]:
        return context.gates[:, :1] * self.W_1n(h1), context.gates[:, 1:] * self.W_2n(h2)  # eq. 23, 25


DECODERS: dict[str, type[Tdbu]] = {"tdbu": Tdbu, "stdbu": Stdbu}
