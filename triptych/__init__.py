"""Private, local photo search that knows who does what to whom."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ontology.errors import TriptychError

if TYPE_CHECKING:
    from triptych.library import Library

__all__ = ["Library", "TriptychError"]


def __getattr__(name: str) -> Any:
    # On first use only, so that `triptych --help` loads none of the rest.
    if name != "Library":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from triptych.library import Library

    return Library
