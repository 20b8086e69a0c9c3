"""The training loop. Every step is seeded by its number, so a resumed run ends where an unbroken one would."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path

import torch
import torch.nn.functional as F
from rich.progress import track
from torch import Tensor

from captioner.decoder import DecoderConfig, SceneBatch, Tdbu
from captioner.grounding import END
from captioner.thresholds import MOST_TRIPLETS
from ingest.models.backbones.backend import Backend
from training.captions.examples import GRID_AXES, POOLED_AXES, CaptionExamples

_SAVE_EVERY = 250


@dataclass(frozen=True)
class Schedule:
    """The number of steps, the batch size and the learning rate."""

    steps: int
    batch: int = 96
    rate: float = 3e-3
    seed: int = 0

    def rate_at(self, step: int) -> float:
        return self.rate * min((step + 1) / 60, 1, 2 * (1 - step / self.steps))


class Batches:
    """Draws training batches. Each holds captions of one length, so that nothing is spent on padding."""

    def __init__(self, examples: CaptionExamples, size: int) -> None:
        photos, self._size = examples.photos, size
        self._fillers = torch.cat([photo.fillers for photo in photos])
        self._triplets = torch.zeros(len(photos), MOST_TRIPLETS, 3, dtype=torch.long)
        self._counts = torch.tensor([len(photo.triplets) for photo in photos])
        first = 0
        for rows, photo in zip(self._triplets, photos, strict=True):
            rows[: len(photo.triplets)] = photo.triplets + first
            first += len(photo.fillers)
        self._v, self._s_e = torch.stack([photo.v for photo in photos]), torch.stack([photo.s_e for photo in photos])
        self._captions, self._owners = examples.captions, torch.tensor(examples.owners)
        lengths = torch.tensor([len(caption) for caption in examples.captions])
        self._by_length, odds = lengths.argsort(stable=True), examples.odds().double()
        self._cumulative = (odds[self._by_length] / odds.sum()).cumsum(0)
        self._lengths = lengths[self._by_length]

    def draw(self, step: int) -> tuple[SceneBatch, Tensor]:
        # The golden ratio spreads the lengths evenly over any run of steps.
        at = torch.searchsorted(self._cumulative, step * (math.sqrt(5) - 1) / 2 % 1)
        alike = (self._lengths == self._lengths[at]).nonzero()[:, 0]
        low, high = self._cumulative[alike[0] - 1] if alike[0] else 0.0, self._cumulative[alike[-1]]
        points = low + (high - low) * (torch.arange(self._size) + torch.rand(self._size)) / self._size
        chosen = self._by_length[torch.searchsorted(self._cumulative, points).clamp(alike[0], alike[-1])]
        words = torch.tensor([[END, *self._captions[n], END] for n in chosen.tolist()])
        return self._augmented(self._owners[chosen]), words

    def _augmented(self, photos: Tensor) -> SceneBatch:
        """Graphs with a triplet too few or too many, and at times no detector features, as synthetic examples have."""
        rows, size = self._triplets[photos], len(photos)
        present = torch.arange(MOST_TRIPLETS) < self._counts[photos, None]
        stray = (~present).cumsum(1).eq(1) & present.roll(1, 0).any(1, keepdim=True) & (torch.rand(size, 1) < 0.1)
        rows = torch.where(stray[..., None], rows[torch.randperm(size), 1:2], rows)
        present = (present | stray) & (torch.rand(present.shape) > 0.12)
        present[:, 0] = True
        triplets, v = self._fillers[rows], self._v[photos]
        no_detector = torch.rand(size) < 0.4
        triplets[no_detector, ..., -GRID_AXES:] = 0
        v[no_detector, -POOLED_AXES:] = 0
        return SceneBatch(triplets, present, v, self._s_e[photos])


def fit(
    variant: type[Tdbu], config: DecoderConfig, batches: Batches, schedule: Schedule, backend: Backend, checkpoint: Path
) -> Tdbu:
    torch.manual_seed(schedule.seed)
    device = backend.device
    decoder = variant(config).to(device)
    optimiser = torch.optim.AdamW(decoder.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    done = 0
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint, map_location=device)
        decoder.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    bf16 = backend.dtype == torch.bfloat16 or (device.type == "cuda" and torch.cuda.is_bf16_supported(False))
    for step in track(range(done, schedule.steps), f"Training {checkpoint.stem}"):
        torch.manual_seed(schedule.seed * 1_000_003 + step)
        scenes, words = batches.draw(step)
        scenes = SceneBatch(
            *(part.to(device) if bf16 or part is scenes.present else part.to(device).float() for part in scenes)
        )
        words = words.to(device)
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
            logits = decoder(scenes, words[:, :-1])
        # Summed over words, so that a word of a short caption counts no more than one of a long caption.
        loss = F.cross_entropy(logits.flatten(0, 1).float(), words[:, 1:].flatten(), reduction="sum") / (
            10 * len(words)
        )
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(decoder.parameters(), 1.0)
        optimiser.param_groups[0]["lr"] = schedule.rate_at(step)
        optimiser.step()
        if (step + 1) % _SAVE_EVERY == 0 or step + 1 == schedule.steps:
            torch.save((step + 1, decoder.state_dict(), optimiser.state_dict()), checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    return decoder.eval()
