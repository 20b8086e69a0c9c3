"""What every correction has in common. kg.corrections holds one class for each action."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import msgspec

from kg.model.analysis import Box
from kg.model.framing import Framing

BATCH_SEPARATOR = "-"


def id_in_batch(batch_id: str, part: object) -> str:
    return f"{batch_id}{BATCH_SEPARATOR}{part}"


def batch_of(correction_id: str) -> str:
    """A correction that was made by itself is its own batch."""
    return correction_id.partition(BATCH_SEPARATOR)[0]


@dataclass(frozen=True)
class ThingReference:
    """A thing by what and where it is. Its id in the photo would not outlast new weights."""

    kind: str
    box: Box | None = None
    added_by: str | None = None
    """The id of the correction that added it, if one did."""
    alone: bool = False
    """It was the only one of its kind."""
    framing: Framing | None = None
    """Of the picture that `box` was taken from."""
    frame: tuple[int, int] | None = None
    """That picture's width and height, for a reference from library format 1, which has no `framing`."""
    neighbour_iou: float | None = None
    """How much the nearest other thing of its kind overlapped it. A match must do better than that."""


class _AtMoment(msgspec.Struct, frozen=True, kw_only=True):
    """A base of its own lets this field come after those of each action."""

    moment: float | None = None
    """For one that is about a video's frame: that frame's time. It outlasts a new choice of frames."""


class Correction(_AtMoment, frozen=True, tag_field="action"):
    """Something that the user said of a photo. It is applied each time that the photo's graph is built."""

    VOUCHES_FOR_ONE: ClassVar = False
    """What it says of a thing is unlikely to hold of all of that class, so a batch needs there to be only one."""
    SAME_FOR_ALL: ClassVar = False
    """It is made without a look at the photo, so a batch makes it once and reads no other photo."""
    OF_DATE_OR_PLACE: ClassVar = False
    """It reads and changes only a photo's date or place, as no other kind does, so a batch looks at no things."""

    id: str
    photo: str
    made: str
    """UTC, in ISO 8601."""
    sentence: str

    @classmethod
    def action(cls) -> str:
        return str(cls.__struct_config__.tag)

    def copied(self, photo: str, new_ids: Mapping[str, str]) -> Self:
        """The same for another photo. `new_ids` renames it, and the corrections that it refers to."""

        def renamed(value: Any) -> Any:
            if isinstance(value, ThingReference) and value.added_by:
                return replace(value, added_by=new_ids.get(value.added_by, value.added_by))
            return tuple(map(renamed, value)) if isinstance(value, tuple) else value

        fields: dict[str, Any] = {name: renamed(value) for name, value in msgspec.structs.asdict(self).items()}
        return type(self)(**{**fields, "id": new_ids[self.id], "photo": photo})
