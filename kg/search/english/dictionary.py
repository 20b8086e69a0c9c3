"""Which words exist, in English and in other languages. The lists come with their packages, and load on first use."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from kg.search.english.loading import once

if TYPE_CHECKING:
    from spellchecker import SpellChecker

_LATIN_SCRIPT = "ca cs da de es fi fil fr hu id is it lt lv ms nb nl pl pt ro sh sk sl sv tr vi"


def is_english(word: str) -> bool:
    """Whether the dictionary has it. It lacks most names, British spellings and new words."""
    return word in _dictionary()


def english_neighbours(word: str) -> set[str]:
    """The dictionary's words that are one edit away."""
    return _dictionary().known(_dictionary().edit_distance_1(word))


def frequency(word: str) -> float:
    """On the Zipf scale: 3 is once in a million English words, 6 once in a thousand, 0 never. Typos have one too."""
    hashes, frequencies = _english_usage()
    at = _find(hashes, word)
    return 0.0 if at is None else float(frequencies[at])


def is_foreign(word: str) -> bool:
    """Whether another language uses it once in a million words, with or without accents."""
    return _find(_foreign_words(), word) is not None


def load() -> None:
    """Spares the first search the wait."""
    _dictionary(), _english_usage(), _foreign_words()


@once
def _dictionary() -> SpellChecker:
    from spellchecker import SpellChecker

    return SpellChecker("en")


@once
def _english_usage() -> tuple[NDArray[np.int64], NDArray[np.floating]]:
    bands = _bands("en", "large")
    hashes = _hashes(word for band in bands for word in band)
    frequencies = (9 - np.arange(len(bands), dtype=np.float32) / 100).repeat(list(map(len, bands)))
    order = hashes.argsort()
    return hashes[order], frequencies[order]


@once
def _foreign_words() -> NDArray[np.int64]:
    texts = (" ".join(map(" ".join, _bands(language, "small"))) for language in _LATIN_SCRIPT.split())
    unaccented = (normalize("NFKD", text).encode("ascii", "ignore").decode() for text in texts)
    return np.sort(np.concatenate([_hashes(text.split()) for text in unaccented]))


def _bands(language: str, size: str) -> list[list[str]]:
    """Band n holds the words whose share of the language is 10 ** (-n / 100)."""
    import wordfreq

    return wordfreq.read_cBpack(wordfreq.available_languages(size)[language])


def _hashes(words: Iterable[str]) -> NDArray[np.int64]:
    """A million words take 8 MB so, and ten times that as strings."""
    return np.fromiter(map(hash, words), np.int64)


def _find(hashes: NDArray[np.int64], word: str) -> int | None:
    at = int(hashes.searchsorted(hash(word)))
    return at if at < len(hashes) and hashes[at] == hash(word) else None
