"""What identifies a photo's upright picture: the result of the picture stage."""

from __future__ import annotations

from dataclasses import dataclass, field

from kg.model.framing import Framing
from kg.model.video import Video


@dataclass(frozen=True)
class Picture:
    """A photo's picture apart from its file, which may be tagged and renamed without changing any of this."""

    digest: str
    """Of the decoded pixels."""
    width: int
    height: int
    """Of the upright original, in pixels."""
    shot: str | None = None
    """The camera's clock, with any fraction of a second. It tells the shots of a burst apart."""
    framing: Framing = field(default_factory=Framing)
    """Where it lies in the photo's first picture, after every edit since."""
    video: Video | None = None
    """None for a still."""
