"""The writer's copy of the queryable graph. Nobody reads it before it is published, so writes wait and go in bulk."""

from __future__ import annotations

from pathlib import Path

from pyoxigraph import NamedNode, RdfFormat, Store, parse

from kg.storage.snapshots import open_published
from ontology.ntriples import Triple, as_lines, as_triple


class GraphBuffer:
    def __init__(self, path: Path, base: Path | None) -> None:
        if base:
            open_published(base).backup(path)
        self._store = Store(path)
        self._replacements: dict[str, list[Triple]] = {}
        self._whole: set[str] = set()

    @property
    def waiting(self) -> int:
        return len(self._replacements)

    def replace(self, graph: str, triples: list[Triple], *, only_of_itself: bool = False) -> None:
        """`only_of_itself` promises that the change is all in triples whose subject is the graph's own name."""
        self._replacements[graph] = triples
        if not only_of_itself:
            self._whole.add(graph)

    def add(self, graph: str, triples: list[Triple]) -> None:
        self._store.extend(parse(as_lines(triples, graph), RdfFormat.N_QUADS))

    def clear(self, graph: str) -> None:
        self._store.remove_graph(NamedNode(graph[1:-1]))

    def remove_subject(self, graph: str, subject: str) -> None:
        self._store.update(f"DELETE WHERE {{ GRAPH {graph} {{ {subject} ?p ?o }} }}")

    def flush(self) -> None:
        """A bulk load costs a quarter of what a transaction for each photo does."""
        lines = "".join([as_lines(self._clear_the_way(*change), change[0]) for change in self._replacements.items()])
        if lines:
            self._store.bulk_load(lines, RdfFormat.N_QUADS, lenient=True)
        self._replacements.clear()
        self._whole.clear()

    def save(self, path: Path) -> None:
        self.flush()
        self._store.backup(path)

    def _clear_the_way(self, graph: str, triples: list[Triple]) -> list[Triple]:
        """Removes from a graph what is not among `triples`, and returns those of them that it lacks."""
        name = NamedNode(graph[1:-1])
        if not self._store.contains_named_graph(name):
            return triples
        if not triples:
            self.clear(graph)
            return []
        whole = graph in self._whole
        stored = {as_triple(q): q for q in self._store.quads_for_pattern(None if whole else name, None, None, name)}
        for gone in stored.keys() - set(triples):
            self._store.remove(stored[gone])
        return [triple for triple in triples if triple not in stored and (whole or triple[0] == graph)]
