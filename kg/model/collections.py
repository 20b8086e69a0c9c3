"""Sets of photos that the user has made: albums, saved searches, and the photos that bear each mark."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from enum import StrEnum

import regex

LONGEST_NAME = 200
RANK_STEP = 1 << 20
"""The gap that is left between ranks, so that moving a photo seldom changes the rank of any other."""

# A search cannot hold a quotation mark inside a quoted name, so those tell no names apart.
_QUOTES = regex.compile('["“”„«»]')
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")


class Mark(StrEnum):
    """What the user can say of a photo with one press. Each value is stored, as the id of a `Collection`."""

    FAVOURITE = "favourite"
    NOT_FAVOURITE = "not favourite"
    """It overrules a sidecar that calls the photo a favourite."""
    HIDDEN = "hidden"
    TOP = "top of stack"
    UNSTACKED = "not a duplicate"


MARKS = frozenset(map(str, Mark))


@dataclass(frozen=True)
class Collection:
    """An album, a saved search, or the photos that bear a mark."""

    id: str
    name: str = ""
    """Empty for a mark."""
    photos: Mapping[str, int] = field(default_factory=dict)
    """Each photo's rank, by its id, lowest first."""
    cover: str | None = None
    search: str | None = None
    """The sentence of a saved search, which has no `photos`."""

    def with_photos(self, photo_ids: Iterable[str]) -> Collection:
        """Those that it lacks go at the end."""
        new = [photo_id for photo_id in dict.fromkeys(photo_ids) if photo_id not in self.photos]
        last = max(self.photos.values(), default=0)
        return replace(self, photos={**self.photos, **_ranked(new, last, RANK_STEP)})

    def without(self, photo_ids: Set[str]) -> Collection:
        kept = {photo_id: rank for photo_id, rank in self.photos.items() if photo_id not in photo_ids}
        return replace(self, photos=kept, cover=None if self.cover in photo_ids else self.cover)

    def moved(self, photo_ids: Sequence[str], before: str | None) -> Collection:
        """With these of its photos in a row, before another or else at the end."""
        order, moving = list(self.photos), set(photo_ids)
        cut = order.index(before) if before else len(order)
        head, tail = ({p: self.photos[p] for p in part if p not in moving} for part in (order[:cut], order[cut:]))
        low = max(head.values(), default=0)
        step = (min(tail.values()) - low) // (len(photo_ids) + 1) if tail else RANK_STEP
        if not step:
            return replace(self, photos=_ranked([*head, *photo_ids, *tail], 0, RANK_STEP))
        return replace(self, photos=head | _ranked(photo_ids, low, step) | tail)


def name_key(name: str) -> str:
    """Two names with one key are the same name, typed differently."""
    plain = _INVISIBLE.sub("", _QUOTES.sub(" ", name)).replace("’", "'").replace("‘", "'")
    return " ".join(unicodedata.normalize("NFC", unicodedata.normalize("NFKC", plain).casefold()).split())


def _ranked(photo_ids: Sequence[str], after: int, step: int) -> dict[str, int]:
    return {photo_id: after + step * place for place, photo_id in enumerate(photo_ids, 1)}
