"""Pairs a still with the video that may be its clip, by name alone. Their content decides whether it is."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable

from ingest.decode.formats import CAMERA_EXTENSIONS

_CLIP_ENDINGS = (".mov", ".mp4", ".mp")
# What Apple Photos' own library and iCloud's downloaders add to a clip's name.
_CLIP_MARKS = ("_3", "_hevc")


def may_be_clip(path: str) -> bool:
    return path.lower().endswith(_CLIP_ENDINGS)


def pairs_in(names: Iterable[str]) -> dict[str, str]:
    """For each still among one folder's names, the video that is named after it."""
    names = list(names)
    clips = {stem: name for name in sorted(filter(may_be_clip, names)) for stem in _stems_of_clip(name)}
    stills = ((name, *os.path.splitext(_key(name))) for name in (sorted(names) if clips else ()))
    return {name: clips[stem] for name, stem, suffix in stills if suffix in CAMERA_EXTENSIONS and stem in clips}


def _stems_of_clip(name: str) -> set[str]:
    """Takeout names the halves of a Pixel's photo A.MP.jpg and A.MP."""
    key = _key(name)
    stem = os.path.splitext(key)[0]
    is_apple = key.endswith(".mov") and (len(stem) > 36 or not stem.endswith("_3"))  # Not holiday_3.mov.
    return {key, stem, *(stem.removesuffix(mark) for mark in _CLIP_MARKS if is_apple)}


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()
