"""The small Turtle file that holds each class or place that was added through the editor."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from kg.atomic_files import write_text
from kg.config.user_config import read_source
from kg.errors import NotFound
from kg.reasoning.knowledge_base import KnowledgeBase
from ontology.namespaces import PREFIXES
from ontology.ntriples import named
from ontology.turtle import read_turtle

Properties = Mapping[NamedNode, Sequence[NamedNode | Literal]]


class TermFiles:
    """The files of one kind of term, "class" or "place", in the library's ontology folder."""

    def __init__(self, folder: Path, kind: str) -> None:
        self._folder, self._kind = folder, kind

    def path(self, name: str) -> Path:
        return self._folder / f"{self._kind}-{re.sub(r'[^A-Za-z0-9-]', '_', name)[:120]}.ttl"

    def holds(self, name: str) -> bool:
        return self.path(name).is_file()

    def require(self, name: str) -> Path:
        if not self.holds(name):
            raise NotFound(f"No {self._kind} called “{name[:60]}” was added here. Look in {self._folder}.")
        return self.path(name)

    def unused_name(self, knowledge: KnowledgeBase, wanted: str) -> str:
        taken = {s for s, _, _ in knowledge.ontology.stated}
        name = stem = wanted or self._kind.title()
        number = 1
        while named(name) in taken or self.path(name).exists():
            name = f"{stem}{(number := number + 1)}"
        return name

    def write(self, name: str, properties: Properties) -> None:
        """Sets some of a term's properties, and keeps whatever else its file says."""
        path, node = self.path(name), node_of(name)
        stated = read_turtle(*read_source(path)) if path.exists() else []
        triples = [quad.triple for quad in stated if quad.subject != node or quad.predicate not in properties]
        triples += [Triple(node, predicate, value) for predicate, values in properties.items() for value in values]
        used = {prefix: iri for prefix, iri in PREFIXES.items() if any(iri in str(triple) for triple in triples)}
        write_text(path, (serialize(triples, format=RdfFormat.TURTLE, prefixes=used) or b"").decode())


def node_of(name: str) -> NamedNode:
    return NamedNode(named(name)[1:-1])


def english(text: str) -> Literal:
    return Literal(text, language="en")


def ascii_words(label: str) -> list[str]:
    return re.findall("[A-Za-z0-9]+", unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode())
