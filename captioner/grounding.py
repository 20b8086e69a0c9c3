"""Constrained decoding: limits a sentence's next word to those that the scene graph supports."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from captioner.lexicon import LexiconEntry, lexicon
from captioner.thresholds import BACKGROUND_SHARE
from ontology.vocabulary import builtin_vocabulary

END = 0
"""The first word of every vocabulary. It also stands before a sentence."""
_NO_ARTICLE = {"stairs", "steps", "skis", "scissors", "glasses", "sunglasses", "pants", "jeans", "shorts", "woods"}
_NO_ARTICLE |= {"clothing", "hair", "luggage"}


class Referent(NamedTuple):
    """A thing in the graph that a noun may refer to."""

    kind: str
    name: str
    """The finest class that it surely has."""
    classes: frozenset[str]
    """All its classes, with their ancestors."""
    score: float
    area: float | None
    """None for a tag, which may stand for any number of things."""


class WordMask(NamedTuple):
    """What may be said of one photo, or of a batch of them."""

    allowed: Tensor  # (numbers + 1, words): with no number pending, then after each number word
    quota: Tensor  # (words,): a noun is refused once its class has been named this often
    doubt: Tensor  # (words,): from 0 to 1, how far the surest thing behind a word is from certain


class Grammar:
    """A decoder's vocabulary, with the lexicon's rules for which word may come next."""

    def __init__(self, words: Sequence[str], follows: Tensor) -> None:
        """`follows[a, b]` says that word b came after word a in the training captions."""
        self.words = tuple(words)
        self.follows = follows
        entries = [lexicon().get(word) for word in words]
        self._numbers = [entry.between for entry in entries if entry and entry.part == "number"]
        self._by_class: dict[str, list[tuple[int, LexiconEntry]]] = defaultdict(list)
        for index, entry in enumerate(entries):
            for name in (entry.names or entry.needs) if entry else ():
                self._by_class[name].append((index, entry))  # type: ignore[arg-type]
        self.noun, self.joining, describing, number = (
            torch.tensor([entry is not None and entry.part == part for entry in entries])
            for part in ("noun", "joining", "describing", "number")
        )
        self.plural = torch.tensor([entry is not None and entry.plural for entry in entries])
        self.number = number.cumsum(0) * number
        """Each number word's row of `WordMask.allowed`, and 0 for other words."""
        heads = {name: n for n, name in enumerate(self._by_class, 1)}
        self.head = torch.tensor([heads[entry.names[0]] if entry and entry.names else 0 for entry in entries])
        """The same for all nouns of one class, and 0 for other words."""
        self._always = torch.zeros(len(self._numbers) + 1, len(words), dtype=torch.bool)
        self._always[0] = torch.tensor([entry is not None and not (entry.names or entry.needs) for entry in entries])
        self._always[0, END] = True
        self._always[1:] = self._within_phrase = describing | torch.tensor([word in ("and", "very") for word in words])
        self._article = torch.tensor([word == "a" for word in words])
        self._after_article = ~self.plural & (~self.joining | self._within_phrase)
        self._after_article[[END, *(n for n, word in enumerate(words) if word in _NO_ARTICLE)]] = False

    def word_mask(self, referents: Sequence[Referent]) -> WordMask:
        seen = {name: s.score for s in sorted(referents, key=lambda s: s.score) for name in s.classes}
        allowed, quota, doubt = self._always.numpy().copy(), [1] * len(self.words), [0.0] * len(self.words)
        for index, entry in {pair for name in seen for pair in self._by_class.get(name, ())}:
            support = min(max(seen.get(name, 0) for name in names) for names in (entry.names, entry.needs) if names)
            if not support:
                continue
            doubt[index] = 1 - support
            areas = [s.area for s in referents if s.area is not None and not s.classes.isdisjoint(entry.names)]
            if not entry.plural:
                allowed[0, index], quota[index] = True, max(len(areas), 1)
                continue
            allowed[0, index] = len(areas) > 1 or not (areas or _is_counted(entry.names[0]))
            # People leave small figures in the background out of a count.
            prominent = sum(area >= BACKGROUND_SHARE * max(areas) for area in areas)
            allowed[1:, index] = [least <= len(areas) and prominent <= most for least, most in self._numbers]
        rows = torch.from_numpy(allowed)
        rows[0] &= (self.number == 0) | (rows & self.plural).any(1)[self.number]
        return WordMask(rows, torch.tensor(quota), torch.tensor(doubt))

    def pending_after(self, pending: Tensor, word: Tensor) -> Tensor:
        """The number that still waits for its noun, as a row of `WordMask.allowed`."""
        return torch.where(self.number[word] > 0, self.number[word], pending * ~self.noun[word])

    def permitted(self, mask: WordMask, said: Tensor, pending: Tensor) -> Tensor:
        """Which words may come next: (photos, beams, words), given `said`, which begins with END."""
        photos, beams, length = said.shape
        last = said[..., -1]
        permitted = self.follows[last] & mask.allowed[torch.arange(photos)[:, None], pending]
        opener = said.gather(2, (torch.arange(length) * ~self._within_phrase[said]).amax(-1, keepdim=True))
        permitted &= self._after_article | ~self._article[opener]
        named = torch.zeros(photos, beams, int(self.head.max()) + 1, dtype=torch.int16)
        named.scatter_add_(2, self.head[said], (self.noun[said] * (1 + 99 * self.plural[said])).to(named))
        permitted &= named[..., self.head] < mask.quota[:, None]
        # "A dog and a dog" and "black and black" are true of some photos, and nobody says them.
        echoes = torch.cat([said[..., 1:] * (said[..., :-1] == last[..., None]), said[..., max(length - 2, 0) :]], -1)
        can_end = permitted[..., END] & self.noun[said].any(-1)
        permitted.scatter_(2, echoes * ~self.joining[echoes], False)
        permitted[..., END] = can_end
        return permitted


def _is_counted(name: str) -> bool:
    """A tag justifies "trees", but "lions" and "cars" are claims that only boxes can support."""
    classes = builtin_vocabulary().classes
    return any(ancestor == "Animal" or classes[ancestor].boxed for ancestor in classes[name].ancestors)
