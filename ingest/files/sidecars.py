"""Finds the XMP and JSON files and the Live Photo clip that belong to a photo, by name alone."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator

from ingest.files.live_photos import pairs_in

EXTENSIONS = (".xmp", ".json")

_TAKEOUT_STEM = 46
"""Takeout clips a name to 51 characters, ".json" included."""
# Takeout marks an edited copy in the account's language, and gives it no JSON of its own. Nor has a Google "creation".
_COPY_MARKS = (
    *("edited", "bearbeitet", "modifié", "ha editado", "editado", "editat", "modificato", "bewerkt", "edytowane"),
    *(
        "redigerad",
        "redigert",
        "redigeret",
        "muokattu",
        "upraveno",
        "szerkesztve",
        "измененный",
        "編集済み",
        "编辑",
        "已修改",
    ),
    *("effects", "smile", "mix"),
)
_MARK = f"(?:-(?:{'|'.join(_COPY_MARKS)}))*"
_TAKEOUT_COPY = re.compile(rf"(?P<stem>.*?){_MARK}(?P<number>\(\d+\))?{_MARK}", re.DOTALL)


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


class Sidecars:
    """The sidecars of one folder. Each look-up costs the same however many there are."""

    def __init__(self, names: Iterable[str]) -> None:
        names = list(names)
        self._clips = pairs_in(names)
        self._stills = {clip: still for still, clip in reversed(self._clips.items())}
        self._names = {_key(name): name for name in names if name.lower().endswith(EXTENSIONS)}
        self._any_json = any(key.endswith(".json") for key in self._names)

    def of(self, name: str) -> list[str]:
        """The one that counts most comes first."""
        return [*self._describing(name), *([self._clips[name]] if name in self._clips else [])]

    def still_of(self, name: str) -> str | None:
        """For a video, the still whose clip it may be."""
        return self._stills.get(name)

    def _describing(self, name: str) -> list[str]:
        if not self._names:
            return []
        stem, suffix = os.path.splitext(_key(name))
        keys = [key for key in (f"{stem}{suffix}.xmp", f"{stem}.xmp") if key in self._names]
        if self._any_json and (takeout := next(filter(self._names.__contains__, _takeout_names(stem, suffix)), None)):
            keys.append(takeout)
        return [self._names[key] for key in dict.fromkeys(keys)]


def _takeout_names(stem: str, suffix: str) -> Iterator[str]:
    for original, number in dict.fromkeys(_originals(stem)):
        for whole in (f"{original}{suffix}.supplemental-metadata", f"{original}{suffix}", original):
            yield f"{whole[:_TAKEOUT_STEM]}{number}.json"
            if len(whole) + len(number) > _TAKEOUT_STEM:
                yield f"{whole}{number}.json"
                yield f"{whole[: _TAKEOUT_STEM - len(number)]}{number}.json"


def _originals(stem: str) -> Iterator[tuple[str, str]]:
    """The stems and numbers that a photo's JSON may go by, likeliest first. That of IMG(1).jpg is IMG.jpg(1).json."""
    copy = _TAKEOUT_COPY.fullmatch(stem) if "(" in stem or "-" in stem else None
    if copy is None:
        yield stem, ""
    elif copy["number"]:
        yield copy["stem"], copy["number"]
        # The number may be the user's own. After a clipped name it may also stand for an "-edited" that was cut off.
        yield from ((stem, ""), (copy["stem"] + copy["number"], ""))
    else:
        yield from ((stem, ""), (copy["stem"], ""))
        original, _, clipped = stem.rpartition("-")
        if len(stem) >= _TAKEOUT_STEM and any(mark.startswith(clipped) for mark in _COPY_MARKS):
            yield original, ""
