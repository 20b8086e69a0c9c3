"""The writer's copy of the queryable graph. Nobody reads it before it is published, so writes wait and go in bulk."""

from __future__ import annotations

import shutil
from pathlib import Path

from pyoxigraph import NamedNode, RdfFormat, Store, parse

from kg.atomic_files import sync_files
from kg.storage.snapshots import open_published
from ontology.ntriples import Triple, as_lines, as_triple

MOST_WAITING = 2000
"""Photos whose triples are held in memory for one bulk load."""


class GraphBuffer:
    """A copy of a snapshot that can be changed, and saved as the next one."""

    def __init__(self, path: Path, base: Path | None) -> None:
        self._path = path
        self._linking = _has_hard_links(path)
        if base and self._linking:
            open_published(base).backup(path)
        elif base:
            shutil.copytree(base, path, copy_function=shutil.copyfile)
        self._store = Store(path)
        self._replacements: dict[str, list[Triple]] = {}
        self._whole: set[str] = set()

    def close(self) -> None:
        vars(self).pop("_store", None)  # A store closes with its last reference, and a traceback may keep this object.

    def replace(self, graph: str, triples: list[Triple], *, only_of_itself: bool = False) -> None:
        """`only_of_itself` promises that the change is all in triples whose subject is the graph's own name."""
        self._replacements[graph] = triples
        if not only_of_itself:
            self._whole.add(graph)
        if len(self._replacements) >= MOST_WAITING:
            self.flush()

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
        if self._linking:
            self._store.backup(path)
            return
        self._store.flush()
        self.close()  # An open store may be compacting its files.
        shutil.copytree(self._path, path, copy_function=shutil.copyfile)
        sync_files(path)
        self._store = Store(self._path)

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


def _has_hard_links(scratch: Path) -> bool:
    """FAT and exFAT have none, and RocksDB's backup fails there instead of copying."""
    file, link = scratch.with_suffix(".file"), scratch.with_suffix(".link")
    file.touch()
    try:
        link.hardlink_to(file)
    except OSError:
        return False
    finally:
        file.unlink()
        link.unlink(missing_ok=True)
    return True
