"""The writer's copy of the queryable graph. Nobody reads it before it is published, so writes wait and go in bulk."""

from __future__ import annotations

from pathlib import Path

from pyoxigraph import NamedNode, Quad, RdfFormat, Store, parse

from kg.snapshots import open_published
from ontology.terms import Triple, as_lines


class GraphDraft:
    def __init__(self, path: Path, base: Path | None) -> None:
        if base:
            open_published(base).backup(path)
        self._store = Store(path)
        self._replacements: dict[str, list[Triple]] = {}

    @property
    def waiting(self) -> int:
        return len(self._replacements)

    def replace(self, graph: str, triples: list[Triple]) -> None:
        self._replacements[graph] = triples

    def add(self, graph: str, triples: list[Triple]) -> None:
        if graph in self._replacements:
            self._replacements[graph] = [*self._replacements[graph], *triples]
        else:
            self._store.extend(parse(as_lines(triples, graph), RdfFormat.N_QUADS))

    def remove_subject(self, graph: str, subject: str) -> None:
        self._store.update(f"DELETE WHERE {{ GRAPH {graph} {{ {subject} ?p ?o }} }}")

    def flush(self) -> None:
        """A bulk load costs a quarter of what a transaction for each photo does."""
        store, lines = self._store, []
        for graph, triples in self._replacements.items():
            name = NamedNode(graph[1:-1])
            if store.contains_named_graph(name):
                triples = self._remove_all_but(name, triples)
            lines.append(as_lines(triples, graph))
        if any(lines):
            store.bulk_load("".join(lines), RdfFormat.N_QUADS, lenient=True)
        self._replacements.clear()

    def save(self, path: Path) -> None:
        self.flush()
        self._store.backup(path)

    def _remove_all_but(self, graph: NamedNode, triples: list[Triple]) -> list[Triple]:
        """Returns those that the graph lacks."""
        # Loading renames blank nodes, so a graph that has any can only be replaced whole.
        if not triples or any(s[0] == "_" or o[0] == "_" for s, _, o in triples):
            self._store.remove_graph(graph)
            return triples
        stored = self._store.dump(format=RdfFormat.N_TRIPLES, from_graph=graph) or b""
        old = set(stored.decode().split(" .\n")[:-1])
        new = {f"{s} {p} {o}": (s, p, o) for s, p, o in triples}
        for gone in parse("".join(f"{line} .\n" for line in old.difference(new)), RdfFormat.N_TRIPLES, lenient=True):
            self._store.remove(Quad(gone.subject, gone.predicate, gone.object, graph))
        return [triple for line, triple in new.items() if line not in old]
