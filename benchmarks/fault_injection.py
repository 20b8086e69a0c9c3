"""Runs a command on a library, breaks it at a random moment, and checks what it left.

Each command and each check is a process forked from this one, so that every fault lands in the work and none in
seconds of imports. It needs Linux or macOS.
"""

from __future__ import annotations

import multiprocessing
import os
import random
import resource
import shutil
import signal
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from PIL import Image

from kg.layout import Layout
from kg.model.photo_graph import PHOTO_PREFIX
from kg.reader import Reader
from kg.search.searcher import Searcher

Graphs = dict[str, frozenset[str]]

EXIT_CODES = {"kill": -signal.SIGKILL, "ctrl-c": 130, "full-disk": 1}
_SIGNALS = {"kill": signal.SIGKILL, "ctrl-c": signal.SIGINT}
_FORK = multiprocessing.get_context("fork")


def forked(function: Callable[..., Any], *arguments: Any) -> Any:
    """The store's threads do not survive a fork, so this process must never open a library itself."""
    with _FORK.Pool(1) as pool:
        return pool.apply(function, arguments)


def graphs_in(library: Path) -> Graphs:
    """Each photo's graph, having checked that the record, the graph, the index and the thumbnails agree."""
    if not Layout(library).exists():
        return {}
    with Reader(library) as reader:
        quads = defaultdict(set)
        with reader.view() as view:
            view.records.database.verify()
            for quad in view.store:
                if (name := getattr(quad.graph_name, "value", "")).startswith(PHOTO_PREFIX):
                    quads[name.removeprefix(PHOTO_PREFIX)].add(str(quad.triple))
            assert set(view.records.ids()) == set(view.catalogue.ids()) == set(quads), "the record and the graph differ"
        found = Searcher(reader).search("").results
        assert {hit.id for hit in found} == set(quads), "the search index and the graph differ"
        for hit in found:
            details = reader.photo(hit.id)
            assert (details["path"], details["caption"]) == (hit.path, hit.caption), "the record and the index differ"
            if Path(hit.path).exists():
                Image.open(reader.layout.thumbnail(hit.id)).load()
        return {photo: frozenset(triples) for photo, triples in quads.items()}


@dataclass
class Scenario:
    """A command, and the library that it starts from."""

    name: str
    start: Path | None
    command: Callable[[Path], None]
    """It is given the library's path, and ends as the command line does. Run again, it must finish the job."""
    check: Callable[[Path, Graphs, str], None] = lambda library, graphs, fault: None
    """What else must hold after a fault."""


class Trial:
    """Rounds of one scenario. It first runs the command undisturbed, to learn the result and how long it takes."""

    def __init__(self, scenario: Scenario, library: Path) -> None:
        self._scenario, self.library = scenario, library
        self._reset()
        self._before: Graphs = forked(graphs_in, library)
        self._reset()
        started = _children_cpu_seconds()
        self._finish()
        self._cpu_seconds = _children_cpu_seconds() - started
        self._after: Graphs = forked(graphs_in, library)
        self._largest_file = max(path.stat().st_size for path in library.rglob("*"))

    def suffer(self, fault: str, chance: random.Random) -> int | None:
        """How many photos' changes outlived the fault, or None if the command was done before it came."""
        self._reset()
        process = self._start(int(self._largest_file ** chance.uniform(0.6, 1)) if fault == "full-disk" else None)
        if fault in _SIGNALS:
            # By CPU time, so that a busy machine does not push every fault to the start. Most writes are late.
            child, moment = psutil.Process(process.pid), chance.triangular(0.05, 1.1, 1) * self._cpu_seconds
            while process.is_alive():
                if _cpu_seconds_of(child) >= moment:
                    child.send_signal(_SIGNALS[fault])
                    break
                process.join(0.01)
        process.join()
        if process.exitcode == 0:
            return None
        before, after, graphs = self._before, self._after, forked(graphs_in, self.library)
        for photo in {*before, *after, *graphs}:
            assert graphs.get(photo) in (before.get(photo), after.get(photo)), f"{photo} is lost, or is not whole"
        self._scenario.check(self.library, graphs, fault)
        self._finish()
        assert forked(graphs_in, self.library) == after, "the next run did not finish the job"
        assert process.exitcode == EXIT_CODES[fault], f"{fault} ended with status {process.exitcode}"
        return sum(graphs.get(photo) != before.get(photo) for photo in {*before, *graphs})

    def _reset(self) -> None:
        shutil.rmtree(self.library, ignore_errors=True)
        if self._scenario.start:
            shutil.copytree(self._scenario.start, self.library)

    def _start(self, most_bytes: int | None) -> multiprocessing.process.BaseProcess:
        process = _FORK.Process(target=_run, args=(self._scenario.command, self.library, most_bytes))
        process.start()
        return process

    def _finish(self) -> None:
        process = self._start(None)
        process.join()
        assert process.exitcode == 0, f"{self._scenario.name} failed with no fault"


def _run(command: Callable[[Path], None], library: Path, most_bytes: int | None) -> None:
    sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if most_bytes:  # Writes past this size fail, as they do on a full disk.
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    try:
        command(library)
    except KeyboardInterrupt:
        sys.exit(EXIT_CODES["ctrl-c"])
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _cpu_seconds_of(process: psutil.Process) -> float:
    """With its children, such as the one that runs the user's rules."""
    try:
        return sum(sum(each.cpu_times()[:4]) for each in (process, *process.children()))
    except psutil.NoSuchProcess:
        return 0.0


def _children_cpu_seconds() -> float:
    return os.times().children_user + os.times().children_system
