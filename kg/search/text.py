"""What a word is, and when two are the same. The index, the parser and the SPARQL all go by this."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from unicodedata import normalize

import regex

from ontology.text import fold

LETTERS = r"\p{L}\p{N}\p{M}"
"""The inside of a character class that means the same in Python and in SPARQL."""
LONGEST_NAME = 12
"""In words. A longer keyword is still found as text."""

_UNSPACED = r"\u3005-\u3007\u3041-\u309a\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3400-\u9fff\U00020000-\U0003134f"
"""Chinese and Japanese put no space between words, so each character counts as one, and a word is a phrase."""

_WORD = regex.compile(f"[{_UNSPACED}]|(?:(?![{_UNSPACED}])[{LETTERS}])+")
_UNSPACED_WORD = regex.compile(f"[{_UNSPACED}]")
POSSESSIVE = regex.compile(rf"(?<=[{LETTERS}])['’][sS](?![{LETTERS}])")


def split(text: str) -> list[str]:
    return _WORD.findall(text)


def phrase_pattern(words: Sequence[Sequence[str]]) -> str:
    """A regular expression that finds these words in a row where `split` would. Each is given as its spellings."""
    gap = f"[^{LETTERS}]"
    spaced = [not all(map(_UNSPACED_WORD.fullmatch, spellings)) for spellings in words]
    pattern = f"(^|{gap}|[{_UNSPACED}])" if spaced[0] else ""
    for at, spellings in enumerate(words):
        pattern += (f"{gap}+" if spaced[at - 1] and spaced[at] else f"{gap}*") if at else ""
        pattern += f"({'|'.join(spellings)})"
    return pattern + (f"($|{gap}|[{_UNSPACED}])" if spaced[-1] else "")


@lru_cache(maxsize=4096)
def key_of(phrase: str) -> str:
    """The form in which a phrase is looked up: folded words, with no punctuation and no possessive."""
    return " ".join(filter(None, map(fold, split(POSSESSIVE.sub("", normalize("NFC", phrase))))))


def whole_keys(field: str, value: str) -> list[str]:
    """The keys that name the whole of a field's value. A file goes by its name, with or without the extension."""
    if field != "file":
        return [key_of(value)]
    name = regex.split(r"[/\\]", value)[-1]
    return [key_of(name), key_of(name.rpartition(".")[0])]
