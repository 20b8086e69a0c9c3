"""Names for sent files that every system can hold, and that stay apart where case and accents' forms do not count."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from pathvalidate import sanitize_filename

from kg.sending.copies import Copy
from ontology.text import readable

_LONGEST_STEM = 120
"""In bytes. Windows allows 260 characters for a whole path."""


class FileNames:
    """Names the copies of one photo after another. A photo's files share a stem, which is what pairs them."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._tried: Counter[str] = Counter()

    def name(self, copies: Sequence[Copy], is_free: Callable[[str, Copy], bool] = lambda *_: True) -> list[str]:
        """The first of "a", "a (2)" and so on that no earlier photo has, and under which every copy `is_free`."""
        wanted = _portable(Path(copies[0].original.path).stem, _LONGEST_STEM) or "photo"
        suffixes = [_portable(f"_{copy.suffix}", 16)[1:] for copy in copies]
        while True:
            self._tried[name_key(wanted)] += 1
            number = self._tried[name_key(wanted)]
            stem = wanted if number == 1 else f"{wanted} ({number})"
            names = [stem + suffix for suffix in suffixes]
            keys = {name_key(stem), *map(name_key, names)}
            if self._taken.isdisjoint(keys) and all(map(is_free, names, copies)):
                self._taken |= keys
                return names


def name_key(name: str) -> str:
    """The same for two names that Windows or macOS takes for one."""
    return unicodedata.normalize("NFD", name.upper().casefold())


def _portable(text: str, longest: int) -> str:
    # A leading dot would hide the file.
    plain = unicodedata.normalize("NFC", readable(text)).lstrip(". ").encode()[:longest].decode(errors="ignore")
    return sanitize_filename(plain, "_", platform="universal", fs_encoding="utf-8")
