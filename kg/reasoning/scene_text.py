"""The words that were read in a photo, as facts: one for each passage, with a node that gives its box."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from kg.model.analysis import Box
from kg.model.picture_text import TextLine, box_around
from kg.model.video import id_in_frame
from kg.reasoning.corrected_scene import CorrectedScene
from ontology.forward_chaining import Reason
from ontology.namespaces import TR
from ontology.ntriples import Triple, literal

SAYS = str(TR.says)


@dataclass(frozen=True)
class Passage:
    """Lines that run on from one another, such as a sign or a paragraph. A phrase may span them."""

    id: str
    """Unique within the photo, such as "w0"."""
    photo: str
    lines: tuple[TextLine, ...]
    model: str

    @property
    def term(self) -> str:
        return f"{self.photo[:-1]}:{self.id}>"

    @cached_property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def box(self) -> Box:
        return box_around(self.lines)

    @property
    def score(self) -> float:
        return round(sum(line.score for line in self.lines) / len(self.lines), 2)

    @property
    def fact(self) -> Triple:
        return self.photo, SAYS, literal(self.text)

    @property
    def reason(self) -> Reason:
        return Reason("model", self.model, score=self.score)

    def spans(self) -> Iterator[tuple[TextLine, tuple[int, int]]]:
        """Each line, and where it starts and ends in `text`."""
        start = 0
        for line in self.lines:
            yield line, (start, start + len(line.text))
            start += len(line.text) + 1


def passages_of(scene: CorrectedScene) -> list[Passage]:
    """Without the lines that the user has rejected."""
    if not (read := scene.record.text):
        return []
    grouped: dict[int, list[TextLine]] = defaultdict(list)
    for line in scene.text_lines:
        grouped[line.passage].append(line)
    return [
        Passage(id_in_frame(scene.record.frame, f"w{number}"), scene.term, tuple(lines), read.model)
        for number, lines in grouped.items()
    ]
