"""Breaks real ingests at random moments, and checks the library after each.

    python -m benchmarks.kills

Half of the rounds make a new library. The others bring one up to date after an edit, a move, a new sidecar and a new
photo. Each ingest and each check is a process forked from this one, which has the models loaded, so that every fault
lands in the ingest and none in seconds of imports. It needs Linux or macOS.
"""

from __future__ import annotations

import argparse
import multiprocessing
import os
import random
import resource
import shutil
import signal
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil
import torch
from PIL import Image
from skimage import data

from ingest.models.backbones.inputs import network_inputs
from ingest.models.options import ModelOptions
from ingest.models.pretrained import ModelStore
from kg.reader import Reader
from kg.search.searcher import Searcher
from kg.writer import Writer
from triptych import Library
from triptych.cli import main as triptych

Graphs = dict[str, frozenset[str]]

_FORK = multiprocessing.get_context("fork")
_PHOTO = "urn:triptych:photo:"
_SIGNALS = {"kill": signal.SIGKILL, "ctrl-c": signal.SIGINT}
_ENDINGS = {"kill": {-signal.SIGKILL}, "ctrl-c": {130}, "full-disk": {1}}


def forked(function: Callable[..., Any], *arguments: Any) -> Any:
    """The store's threads do not survive a fork, so this process must never open a library itself."""
    with _FORK.Pool(1) as pool:
        return pool.apply(function, arguments)


def _children_cpu_seconds() -> float:
    return os.times().children_user + os.times().children_system


def ingest(photos: Path, library: Path, most_bytes: int | None = None) -> None:
    sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if most_bytes:  # Writes past this size fail, as they do on a full disk.
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    triptych(["ingest", str(photos), "--library", str(library), "--device", "cpu"])


def graphs_in(library: Path) -> Graphs:
    """Each photo's graph, having checked that the store, the records, both indexes and the thumbnails agree."""
    with Reader(library) as reader:
        quads = defaultdict(set)
        with reader.view() as view:
            for quad in view.store:
                if (name := getattr(quad.graph_name, "value", "")).startswith(_PHOTO):
                    quads[name.removeprefix(_PHOTO)].add(str(quad.triple))
            assert set(view.catalogue.ids()) == set(quads), "the catalogue and the store differ"
        found = Searcher(reader).search("").results
        assert {hit.id for hit in found} == set(quads), "the search index and the store differ"
        for hit in found:
            details = reader.photo(hit.id)
            assert (details["path"], details["caption"]) == (hit.path, hit.caption), "a record and the index differ"
            Image.open(reader.layout.thumbnail(hit.id)).load()
        return {photo: frozenset(triples) for photo, triples in quads.items()}


def graphs_after_recovery(library: Path) -> Graphs:
    with Writer(library):
        pass
    return graphs_in(library)


def correct(library: Path, photo: Path) -> None:
    with Library(library) as opened:
        opened.correct(photo, "set-caption", caption="Corrected")
    assert "Corrected" in str(graphs_after_recovery(library))


class Scenario:
    def __init__(self, photos: Path, start: Path | None, work: Path) -> None:
        self._photos, self._start, self.library = photos, start, work
        self.before: Graphs = forked(graphs_in, start) if start else {}
        self._reset()
        started = _children_cpu_seconds()
        self._finish()
        self._cpu_seconds = _children_cpu_seconds() - started
        self.after: Graphs = forked(graphs_in, work)
        self._largest_file = max(path.stat().st_size for path in work.rglob("*"))

    def suffer(self, fault: str, chance: random.Random) -> int | None:
        """How many photos' changes outlived the fault, or None if the ingest was done before it came."""
        self._reset()
        most_bytes = int(self._largest_file ** chance.uniform(0.6, 1)) if fault == "full-disk" else None
        process = _FORK.Process(target=ingest, args=(self._photos, self.library, most_bytes))
        process.start()
        if fault in _SIGNALS:
            # By CPU time, so that a busy machine does not push every fault to the start. Most writes are late.
            child, moment = psutil.Process(process.pid), chance.triangular(0.05, 1.1, 1) * self._cpu_seconds
            while process.is_alive():
                if sum(child.cpu_times()[:2]) >= moment:
                    child.send_signal(_SIGNALS[fault])
                    break
                process.join(0.01)
        process.join()
        if process.exitcode == 0:
            return None
        kept = 0
        if (self.library / "library.json").exists():
            for look in (graphs_in, graphs_after_recovery):
                graphs = forked(look, self.library)
                assert self.before.keys() <= graphs.keys(), "a photo was lost"
                for photo, graph in graphs.items():
                    assert graph in (self.before.get(photo), self.after[photo]), f"{photo} is not whole"
            kept = sum(graph != self.before.get(photo) for photo, graph in graphs.items())
        self._finish()
        assert forked(graphs_in, self.library) == self.after, "the next run did not finish the job"
        assert process.exitcode in _ENDINGS[fault], f"{fault} ended with status {process.exitcode}"
        return kept

    def _reset(self) -> None:
        shutil.rmtree(self.library, ignore_errors=True)
        if self._start:
            shutil.copytree(self._start, self.library)

    def _finish(self) -> None:
        process = _FORK.Process(target=ingest, args=(self._photos, self.library))
        process.start()
        process.join()
        assert process.exitcode == 0, "an ingest failed"


def scenarios(scratch: Path) -> list[Scenario]:
    pictures = [Image.fromarray(load()).resize((320, 240)) for load in (data.chelsea, data.coffee, data.astronaut)]
    torch.set_num_threads(1)  # Nor do torch's threads survive a fork.
    ModelOptions(ModelStore(), "cpu").load().analyse([network_inputs(pictures[0])])

    fresh, changing = scratch / "fresh", scratch / "changing"
    for folder in (fresh, changing):
        folder.mkdir()
        for number, picture in enumerate(pictures):
            picture.save(folder / f"{number}.jpg")
    start = Scenario(changing, None, scratch / "start").library
    forked(correct, start, changing / "0.jpg")
    pictures[0].rotate(10).save(changing / "0.jpg")
    (changing / "1.jpg").rename(changing / "moved.jpg")
    (changing / "2.jpg.json").write_text('{"geoData": {}, "description": "A new sidecar"}')
    pictures[2].rotate(10).save(changing / "new.jpg")
    return [Scenario(fresh, None, scratch / "new"), Scenario(changing, start, scratch / "updated")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for fault, times in (("kill", 50), ("ctrl-c", 5), ("full-disk", 5)):
        parser.add_argument(f"--{fault}", dest=fault, type=int, default=times, metavar="TIMES")
    parser.add_argument("--seed", type=int, default=0)
    options = vars(parser.parse_args())
    chance = random.Random(options["seed"])
    with tempfile.TemporaryDirectory() as scratch:
        both = scenarios(Path(scratch))
        for fault in _ENDINGS:
            kept: Counter[int] = Counter()
            while kept.total() < options[fault]:
                if (photos := both[kept.total() % 2].suffer(fault, chance)) is not None:
                    kept[photos] += 1
            spread = ", ".join(f"{photos} in {times}" for photos, times in sorted(kept.items()))
            print(f"{fault}: {kept.total()} rounds, all sound. Photos already saved: {spread}.", flush=True)


if __name__ == "__main__":
    main()
