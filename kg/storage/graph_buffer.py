"""The writer's copy of the queryable graph. Nobody reads it before it is published, so writes wait and go in bulk."""

from __future__ import annotations

import shutil
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from pyoxigraph import NamedNode, QueryTriples, RdfFormat, Store

from kg.atomic_files import sync_files
from kg.priority import lower_threads_named
from kg.storage.graph_base import Base, Edit
from kg.storage.snapshots import open_copy, sizes_in
from ontology.ntriples import Triple, as_lines

MOST_WAITING = 2000
"""Photos whose triples are held in memory for one bulk load."""
_MOST_STORED_WAITING = 50
"""Graphs that the store has already. They are read back and compared while the next photos are built."""
_MOST_TRIPLES = 100_000
_LEAST_BULK_BYTES = 300_000
"""Less is written as an edit. A base is kept until its edits come to as much, or about a hundred corrections."""
_MOST_KEPT_SHARE = 0.1


class GraphBuffer:
    """A copy of a snapshot that can be changed, and saved as the next one."""

    def __init__(self, path: Path, base: Base | None) -> None:
        self._path = path
        self._linking = has_hard_links(path)
        if base:
            base.copy_to(path, linking=self._linking)
        self._store = open_copy(path)
        lower_threads_named("rocksdb:low")  # It starts merging files as soon as it opens.
        # As text, which takes a fraction of the memory of tuples, and none of the garbage collector's time.
        self._replacements: dict[str, str] = {}
        self._whole: set[str] = set()
        self._stored_waiting = 0
        self._descriptions: dict[tuple[str, str], str] = {}
        self._loader = ThreadPoolExecutor(1, thread_name_prefix="graph-loader")
        self._loading: Future[None] | None = None
        self.graphs_written = self.graphs_added = 0
        self._base, self._edits, self._edited_bytes = base, list(base.edits if base else ()), 0
        self.is_bulk = base is None or not self._linking
        """Whether it is saved as its own base, and stays open for RocksDB to merge. If not, save it only once."""
        for edit in self._edits:
            edit.apply(self._store)

    def close(self) -> None:
        self._loader.shutdown()
        self._loading = None
        vars(self).pop("_store", None)  # A store closes with its last reference, and a traceback may keep this object.
        shutil.rmtree(self._path, ignore_errors=True)

    def replace(self, graph: str, triples: list[Triple], *, only_of_itself: bool = False) -> None:
        """`only_of_itself` promises that the change is all in triples whose subject is the graph's own name."""
        self._replacements[graph] = as_lines(triples, graph)
        if not only_of_itself:
            self._whole.add(graph)
        is_stored = self._holds(graph)
        self._stored_waiting += is_stored
        self.graphs_added += not is_stored
        if len(self._replacements) >= MOST_WAITING or self._stored_waiting >= _MOST_STORED_WAITING:
            self._start_loading()

    def add(self, graph: str, triples: list[Triple]) -> None:
        self._add([as_lines(triples, graph)])

    def change(self, graph: str, removed: Iterable[Triple], added: Iterable[Triple]) -> None:
        """For a graph that is too large to compare. A triple that is in both stays."""
        removed, added = iter(removed), iter(added)
        while some := list(islice(removed, _MOST_TRIPLES)):
            self._edit(Edit("update", f"DELETE DATA {{ GRAPH {graph} {{ {as_lines(some)} }} }}"))
        while some := list(islice(added, _MOST_TRIPLES)):
            self.add(graph, some)

    def clear(self, graph: str) -> None:
        self._finish_loading()
        self._drop(graph)

    def clear_all_but(self, prefix: str) -> None:
        """Leaves only the graphs whose IRIs start with it."""
        for name in [name for name in self._store.named_graphs() if not name.value.startswith(prefix)]:
            self.clear(str(name))

    def describe(self, graph: str, subject: str, triples: list[Triple]) -> None:
        """Replaces all that a shared graph says of one subject."""
        self._descriptions[graph, subject] = as_lines(triples, graph)
        if len(self._descriptions) >= _MOST_TRIPLES:
            self._start_loading()

    def save(self, path: Path, *, keep_base: bool = False) -> None:
        """`keep_base` lets the edits grow beyond their usual limit."""
        self._start_loading()
        self._finish_loading()
        if self._linking:
            self._store.backup(path)
            if self._base and not self.is_bulk and (keep_base or self._is_worth_keeping(self._base, path)):
                self._base.keep_in(path, self._edits)
            return
        self._store.flush()
        del self._store  # An open store may be compacting its files.
        shutil.copytree(self._path, path, copy_function=shutil.copyfile)
        sync_files(path)
        self._store = Store(self._path)

    def _is_worth_keeping(self, base: Base, snapshot: Path) -> bool:
        """In a store so small that much of it was merged in this short time, writes never wait."""
        few_edits = sum(len(edit.text) for edit in self._edits) < _LEAST_BULK_BYTES
        return few_edits and base.bytes_missing_from(snapshot) < _MOST_KEPT_SHARE * sum(sizes_in(snapshot).values())

    def _start_loading(self) -> None:
        """Hands what waits to the loader's thread, so that the next photos need not wait for it."""
        self._finish_loading()
        outdated = [
            f"GRAPH {graph} {{ {quad.triple} }}"
            for graph, subject in self._descriptions
            for quad in self._store.quads_for_pattern(NamedNode(subject[1:-1]), None, None, NamedNode(graph[1:-1]))
        ]
        described = "".join(self._descriptions.values())
        self._loading = self._loader.submit(self._load, self._replacements, self._whole, outdated, described)
        self.graphs_written += len(self._replacements)
        self._replacements, self._whole, self._descriptions, self._stored_waiting = {}, set(), {}, 0

    def _finish_loading(self) -> None:
        loading, self._loading = self._loading, None
        if loading:
            loading.result()

    def _load(self, replacements: dict[str, str], whole: set[str], removed: list[str], described: str) -> None:
        """It makes few calls to Oxigraph, since each gives up the GIL and must then wait for it."""
        new, added = [described], []
        for graph, lines in replacements.items():
            if not self._holds(graph):
                new.append(lines)
            elif not lines:
                self._drop(graph)
            else:
                gone, lacking = self._difference(graph, lines, whole=graph in whole)
                removed += [f"GRAPH {graph} {{ {' . '.join(gone)} }}"] if gone else []
                added += [f"{triple} {graph} .\n" for triple in lacking]
        if removed:  # First, since a literal may be stored in another spelling than it was given in.
            self._edit(Edit("update", f"DELETE DATA {{ {' '.join(removed)} }}"))
        if added:
            self._edit(Edit("load", "".join(added)))
        self._add(new)

    def _add(self, texts: list[str]) -> None:
        """A bulk load costs a quarter of a transaction, but adds files to each of the store's tables, however small."""
        if sum(map(len, texts)) >= _LEAST_BULK_BYTES:
            self.is_bulk = True
            self._store.bulk_load(b"".join(map(str.encode, texts)), RdfFormat.N_QUADS, lenient=True)
        elif lines := "".join(texts):
            self._edit(Edit("load", lines))

    def _drop(self, graph: str) -> None:
        self._edit(Edit("update", f"DROP SILENT GRAPH {graph}"))

    def _edit(self, edit: Edit) -> None:
        edit.apply(self._store)
        self._edited_bytes += len(edit.text)
        if self._edited_bytes >= _LEAST_BULK_BYTES:
            self.is_bulk = True
        if not self.is_bulk:
            self._edits.append(edit)

    def _holds(self, graph: str) -> bool:
        return self._store.contains_named_graph(NamedNode(graph[1:-1]))

    def _difference(self, graph: str, lines: str, *, whole: bool) -> tuple[set[str], set[str]]:
        """The stored triples that are not among the `lines` of N-Quads, and those of the lines that are not stored."""
        name, subject = NamedNode(graph[1:-1]), "" if whole else f"{graph} "
        if whole:
            text = self._store.dump(format=RdfFormat.N_TRIPLES, from_graph=name)
        else:
            found = self._store.query(f"CONSTRUCT WHERE {{ {graph} ?p ?o }}", default_graph=name)
            assert isinstance(found, QueryTriples)
            text = found.serialize(format=RdfFormat.N_TRIPLES)
        stored = set((text or b"").decode().split(" .\n")[:-1])
        wanted = {triple for triple in lines.split(f" {graph} .\n")[:-1] if triple.startswith(subject)}
        return stored - wanted, wanted - stored


def has_hard_links(scratch: Path) -> bool:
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
