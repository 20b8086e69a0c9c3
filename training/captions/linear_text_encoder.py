"""Approximates a caption's SigLIP 2 embedding from its words and word pairs."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor

from training.phrases import words_of
from training.word_vectors import WordVectors

_RIDGE = 0.3


def sample_to_embed(sentences: Sequence[str], count: int, seed: int) -> list[str]:
    """A sample that holds each fairly common word at least three times."""
    shuffled = sorted(set(sentences))
    random.Random(seed).shuffle(shuffled)
    frequency = Counter(word for sentence in shuffled for word in words_of(sentence))
    covered: Counter[str] = Counter()
    wanted: list[str] = []
    others: list[str] = []
    for sentence in shuffled:
        words = words_of(sentence)
        adds = any(frequency[word] >= 25 and covered[word] < 3 for word in words)
        (wanted if adds else others).append(sentence)
        covered.update(words if adds else ())
    return [" ".join(words_of(sentence)) + "." for sentence in (wanted + others)[:count]]


class LinearTextEncoder:
    """A ridge regression in place of SigLIP 2's text network, which is too slow on a CPU for 200,000 captions.

    Its vectors are centred on the mean sentence. A photo's embedding, centred on the mean photo, is comparable.
    """

    def __init__(self, sentences: Sequence[str], vectors: WordVectors) -> None:
        embedded = vectors.siglip(sentences)
        centred = embedded - embedded.mean(0)
        counts = Counter(gram for sentence in sentences for gram in _grams(sentence))
        kept = [gram for gram, count in counts.items() if count >= (5 if " " in gram else 1)]
        self._rows = {gram: row for row, gram in enumerate(kept)}
        rows, starts, weights = self._bags(sentences)
        owners = torch.bucketize(torch.arange(len(rows)), starts, right=True) - 1
        design = torch.zeros(len(sentences), len(kept)).index_put_((owners, rows), weights)
        kernel = F.embedding_bag(rows, design.T.contiguous(), starts, mode="sum", per_sample_weights=weights)
        kernel.diagonal().add_(_RIDGE)
        self._table = design.T @ torch.cholesky_solve(centred, torch.linalg.cholesky(kernel))
        self.axes: Tensor = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)
        """Columns: the directions in which sentences differ, the widest first."""

    def __call__(self, sentences: Sequence[str]) -> Tensor:
        """One unit vector for each sentence."""
        rows, starts, weights = self._bags(sentences)
        return F.normalize(F.embedding_bag(rows, self._table, starts, mode="sum", per_sample_weights=weights), dim=-1)

    def _bags(self, sentences: Sequence[str]) -> tuple[Tensor, Tensor, Tensor]:
        bags = [[self._rows[gram] for gram in _grams(sentence) if gram in self._rows] for sentence in sentences]
        sizes = torch.tensor([len(bag) for bag in bags])
        rows = torch.tensor([row for bag in bags for row in bag], dtype=torch.long)
        return rows, sizes.cumsum(0) - sizes, sizes.rsqrt().repeat_interleave(sizes)


def _grams(sentence: str) -> list[str]:
    words = words_of(sentence)
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(words))]))
