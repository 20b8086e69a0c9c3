"""Finds the XMP and Google Takeout files that belong to a photo, by name alone."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator

EXTENSIONS = (".xmp", ".json")

_TAKEOUT_STEM = 46
"""Takeout clips a name to 51 characters, ".json" included."""
# Takeout marks an edited copy in the account's language, and gives it no JSON of its own.
_EDITED = "edited|bearbeitet|modifié|ha editado|editado|modificato|bewerkt|edytowane|redigerad|redigert|編集済み"
_TAKEOUT_COPY = re.compile(rf"(?P<stem>.*?)(?:-(?:{_EDITED}))?(?P<number>\(\d+\))?(?:-(?:{_EDITED}))?", re.DOTALL)


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


class Sidecars:
    """Those of one folder. Each look-up costs the same however many there are."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {_key(name): name for name in names if name.lower().endswith(EXTENSIONS)}
        self._any_json = any(key.endswith(".json") for key in self._names)

    def of(self, name: str) -> list[str]:
        """The one that counts most comes first."""
        if not self._names:
            return []
        stem, suffix = os.path.splitext(_key(name))
        keys = [key for key in (f"{stem}{suffix}.xmp", f"{stem}.xmp") if key in self._names]
        if self._any_json and (takeout := next(filter(self._names.__contains__, _takeout_names(stem, suffix)), None)):
            keys.append(takeout)
        return [self._names[key] for key in dict.fromkeys(keys)]


def _takeout_names(stem: str, suffix: str) -> Iterator[str]:
    """The likeliest first. The JSON of a duplicate, IMG(1).jpg, is IMG.jpg(1).json."""
    copy = _TAKEOUT_COPY.fullmatch(stem) if "(" in stem or "-" in stem else None
    readings = [(stem, "")]
    if copy and copy["number"]:
        # The number may also be the user's own. Then it stays in the name, unless clipping would have cut it off.
        own = [*readings, (copy["stem"] + copy["number"], "")] if len(copy["stem"]) < _TAKEOUT_STEM else []
        readings = [(copy["stem"], copy["number"]), *own]
    elif copy:
        readings.append((copy["stem"], ""))
    for original, number in dict.fromkeys(readings):
        for whole in (f"{original}{suffix}.supplemental-metadata", f"{original}{suffix}", original):
            yield f"{whole[:_TAKEOUT_STEM]}{number}.json"
            if len(whole) + len(number) > _TAKEOUT_STEM:
                yield f"{whole}{number}.json"
                yield f"{whole[: _TAKEOUT_STEM - len(number)]}{number}.json"
