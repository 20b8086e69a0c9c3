"""What a word is, and when two are the same. The index, the parser and the SPARQL all go by this."""

from __future__ import annotations

import regex

from ontology.text import fold

LETTERS = r"\p{L}\p{N}\p{M}"
"""The inside of a character class that means the same in Python and in SPARQL."""
LONGEST_NAME = 12
"""In words. A longer keyword is still found as text."""

_WORD = regex.compile(f"[{LETTERS}]+")
POSSESSIVE = regex.compile(rf"(?<=[{LETTERS}])['’][sS](?![{LETTERS}])")


def split(text: str) -> list[str]:
    return _WORD.findall(text)


def key_of(phrase: str) -> str:
    """The form in which a phrase is looked up: folded words, with no punctuation and no possessive."""
    return " ".join(filter(None, map(fold, split(POSSESSIVE.sub("", phrase)))))
