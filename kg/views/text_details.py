"""The words in a photo, as its details give them."""

from __future__ import annotations

from typing import TypedDict

from kg.reasoning.corrected_scene import CorrectedScene
from kg.reasoning.scene_text import passages_of


class TextLineDetails(TypedDict):
    """One line that was read."""

    text: str
    score: float
    box: list[float]
    corners: list[list[float]]
    """Clockwise from the top left, as the line is read."""
    fact: str
    """The id of its passage, which answers "why?"."""
    origin: str
    iri: str
    """Of its passage."""
    span: list[int]
    """Where it starts and ends in its passage's text."""


def text_lines_of(scene: CorrectedScene) -> list[TextLineDetails]:
    """In reading order."""
    placed = {line: (passage, span) for passage in passages_of(scene) for line, span in passage.spans()}
    return [
        {
            "text": line.text,
            "score": line.score,
            "box": list(line.box),
            "corners": [list(corner) for corner in line.corners],
            "fact": passage.id,
            "origin": "model",
            "iri": passage.term[1:-1],
            "span": list(span),
        }
        for line, (passage, span) in ((line, placed[line]) for line in scene.text_lines)
    ]
