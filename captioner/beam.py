"""Beam search over a batch of photos at once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import torch

from captioner import thresholds
from captioner.decoder import DecoderState, SceneBatch, Tdbu
from captioner.grounding import END, Grammar, WordMask

UNKNOWN = 1
"""Stands for every word outside the vocabulary."""


@dataclass(frozen=True)
class BeamSettings:
    """The settings of a beam search."""

    beams: int = thresholds.BEAMS
    most_words: int = thresholds.MOST_WORDS
    word_bonus: float = thresholds.WORD_BONUS
    noun_bonus: float = thresholds.NOUN_BONUS
    doubt_cost: float = thresholds.DOUBT_COST


class Hypothesis(NamedTuple):
    """A finished sentence and its score."""

    words: list[str]
    """Empty where no permitted sentence was found."""
    score: float
    """Its log-probability, with the bonuses."""


@torch.inference_mode()
def beam_search(
    decoder: Tdbu, scenes: SceneBatch, grammar: Grammar, mask: WordMask | None, settings: BeamSettings
) -> list[Hypothesis]:
    """The best sentence for each photo. Without `mask` the decoder says what it likes, as in the paper.

    A refused word's probability is not shared out among the others. A sentence that was heading for that word
    therefore loses to one that never needed it, and not to one with some other word in its place.
    """
    photos, device = len(scenes.v), scenes.v.device
    context = decoder.encode(scenes)
    state = decoder.start(context, 1)
    said = torch.full((photos, 1, 1), END)
    pending, scores = torch.zeros(photos, 1, dtype=torch.long), torch.zeros(photos, 1)
    bonus = settings.word_bonus + settings.noun_bonus * grammar.noun
    bonus[END], bonus[UNKNOWN] = 0, -torch.inf
    best = [Hypothesis([], -torch.inf)] * photos
    rows = torch.arange(photos)[:, None]
    for _ in range(settings.most_words + 1):
        state = decoder.step(decoder.embed(said[..., -1].to(device)), state, context)
        totals = decoder.logits(state.h2).log_softmax(-1).cpu() + bonus + scores[..., None]
        if mask is not None:
            totals -= settings.doubt_cost * mask.doubt[:, None] ** 2
            totals.masked_fill_(~grammar.permitted(mask, said, pending), -torch.inf)
        ended, beams = totals[..., END].max(1)
        for photo, (score, beam) in enumerate(zip(ended.tolist(), beams.tolist(), strict=True)):
            if score > best[photo].score:
                best[photo] = Hypothesis([grammar.words[word] for word in said[photo, beam, 1:].tolist()], score)
        totals[..., END] = -torch.inf
        scores, choices = totals.flatten(1).topk(min(settings.beams, totals[0].numel()))
        # A photo drops out for good, so that its caption does not depend on what else is in the batch.
        scores[scores[:, 0] + 1 < torch.tensor([sentence.score for sentence in best])] = -torch.inf
        if scores.isinf().all():
            break
        parents, words = choices // len(bonus), choices % len(bonus)
        said = torch.cat([said[rows, parents], words[..., None]], -1)
        pending = grammar.pending_after(pending[rows, parents], words)
        state = DecoderState(*(part[rows, parents] for part in state))
    return best
