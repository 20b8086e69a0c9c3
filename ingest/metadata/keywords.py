"""Keywords and their hierarchies. A keyword is held as its path, in Lightroom's form: "Family|Smith|Anna"."""

from __future__ import annotations

from collections.abc import Iterable

from ingest.metadata import values
from kg.exchange.xmp_format import GUESSES_KEYWORD, swap_separators
from kg.model.metadata import KEYWORD_SEPARATOR

# What programs file under these is their own bookkeeping, or in Triptych's case its guesses.
_PROGRAM_ROOTS = ("darktable", "_Digikam_Internal_Tags_", GUESSES_KEYWORD)


def users_own(flat: Iterable[str], lightroom: Iterable[str], digikam: Iterable[str]) -> tuple[str, ...]:
    """The user's keywords in one source. Programs repeat the names on their own paths in the flat list."""
    listed = [_names(path) for path in flat]
    filed = [_names(path) for path in (*lightroom, *map(swap_separators, digikam))]
    internal = {name for names in (*listed, *filed) if _is_internal(names) for name in names}
    paths = [*(names for names in listed if len(names) != 1 or names[0] not in internal), *filed]
    return values.names(KEYWORD_SEPARATOR.join(names) for names in paths if not _is_internal(names))


def all_names(paths: Iterable[str]) -> tuple[str, ...]:
    """Each keyword and each of its parents."""
    return values.names(name for path in paths for name in _names(path))


def longest_paths(paths: tuple[str, ...]) -> tuple[str, ...]:
    """Without the bare keywords that are also on a longer path."""
    nested = {name for path in paths if KEYWORD_SEPARATOR in path for name in _names(path)}
    return tuple(path for path in paths if path not in nested)


def _names(path: str) -> list[str]:
    return [name for part in path.split(KEYWORD_SEPARATOR) if (name := part.strip())]


def _is_internal(names: list[str]) -> bool:
    return len(names) > 1 and names[0] in _PROGRAM_ROOTS
