"""What things look like and do, and what kind of photo it is: the result of the attributes stage."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from kg.model.analysis import Box

LIKELY_ATTRIBUTE = 0.5
"""From this probability on, an attribute or a garment's class is a fact. Below it, it only helps to rank."""

Scores = Mapping[str, float]
"""Probabilities by the name of an attribute or class, likeliest first. The faintest are left out."""


@dataclass(frozen=True)
class Garment:
    """What one person wears on one part of the body."""

    kind: str
    """The finest of its likely classes, which may be plain "Clothing". With none, it stays out of the graph."""
    box: Box
    classes: Scores
    colours: Scores


@dataclass(frozen=True)
class ThingAttributes:
    """The attributes of the scene graph's thing that has this class and box."""

    kind: str
    box: Box | None
    scores: Scores
    garments: tuple[Garment, ...] = ()
    region: bytes = b""
    """The direction of the box's SigLIP 2 vector, as int8. Only the main boxed things have one."""


@dataclass(frozen=True)
class Attributes:
    """One photo's attributes, as the model scored them."""

    model: str
    things: tuple[ThingAttributes, ...] = ()
    photo: Scores = field(default_factory=dict)
    """The kinds of photo that its pixels decide."""
    caption: str = ""
    """The scene graph's caption, with these colours and doings in place of the decoder's own."""
