"""Text as it is stored and compared, in any language."""

from __future__ import annotations

import unicodedata

import regex

_SURROGATE = regex.compile(r"\p{Cs}")
_MARKS = regex.compile(r"(?![\u3099\u309a])\p{M}")  # Japanese voicing marks make another letter: パン is not ハン.
# Letters whose accent Unicode does not split off.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})


def readable(text: str) -> str:
    """The text with a mark for each lone surrogate, which a file name's stray bytes become and UTF-8 cannot hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def fold(text: str) -> str:
    """The text without case or accents."""
    if text.isascii():
        return text.lower()
    return _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN)
