"""What a word is, and when two are the same. The index, the parser and the SPARQL all go by this."""

from __future__ import annotations

import unicodedata

import regex

LETTERS = r"\p{L}\p{N}\p{M}"
"""The inside of a character class that means the same in Python and in SPARQL."""

_WORD = regex.compile(f"[{LETTERS}]+")
POSSESSIVE = regex.compile(rf"(?<=[{LETTERS}])['’][sS](?![{LETTERS}])")
_SURROGATE = regex.compile(r"\p{Cs}")
_MARKS = regex.compile(r"\p{M}")
# Letters whose accent Unicode does not split off.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})


def split(text: str) -> list[str]:
    return _WORD.findall(text)


def fold(word: str) -> str:
    """Without case or accents."""
    if word.isascii():
        return word.lower()
    return _MARKS.sub("", unicodedata.normalize("NFKD", word).casefold()).translate(_PLAIN)


def key_of(phrase: str) -> str:
    """The form in which a phrase is looked up: folded words, with no punctuation and no possessive."""
    return " ".join(filter(None, map(fold, split(POSSESSIVE.sub("", phrase)))))


def printable(text: str) -> str:
    """With a mark in place of each lone surrogate, which is what a file name's stray bytes become."""
    return _SURROGATE.sub("\ufffd", text)
