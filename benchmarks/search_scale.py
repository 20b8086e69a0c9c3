"""Search speed, start-up, disk, reasoning rate and reading during writes, on a synthetic library.

python -m benchmarks.search_scale FOLDER [--photos 100000]

FOLDER is filled up to that many photos, or used as it is. Whatever writes works on a copy beside it.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import numpy as np
import psutil
from PIL import Image
from skimage import data

from benchmarks.synthetic_library import World, fill
from ingest.decode import thumbnail_webp
from ingest.text_encoder import SiglipTextEncoder
from kg.reader import Reader
from kg.scene import EMBEDDING_SIZE
from kg.search.searcher import Searcher
from kg.services import TextEncoder, Vector
from kg.sparql.console import Console
from kg.sparql.errors import LimitExceeded
from kg.sparql.sandbox import Limits
from kg.writer import Writer

PAGE = 120
CLIENTS = 16
_SPARQL_SECONDS = 60
_WRITING_SECONDS = 20
_REASONING_SECONDS = 20
_RULE = 'CONSTRUCT { ?photo tr:tag "animals" } WHERE { ?photo tr:depicts [ a tr:Animal ] }'

_WORDS = {
    "who": "a person, a person, a man, a woman, a child",
    "does": """riding a bicycle, riding a horse, wearing a hat, wearing a shirt, wearing clothing, holding a cup,
        holding something, sitting on a chair, on furniture, in the water, on the grass, on a beach, next to a car,
        eating food, under a tree, next to an animal, in front of a building, catching a ball, in the snow""",
    "thing": "a dog, a cat, a car, a dining table, an animal, a vehicle, food, furniture, a bicycle, a horse, a boat",
    "many": "people, people, dogs, cars, chairs, cups, animals",
    "number": "exactly two, exactly three, at least two, at least four, at most three",
    "where": "in Spain, in France, in Italy, in Europe, in Japan, in Germany",
    "when": "in summer, in winter, in 2019, before 2010, in July 2023, between 2015 and 2020, in the morning",
    "look": "red, old, small, cosy",
}
_FORMS = {
    "relation": ["{who} {does}", "{who} {does}", "{who} {does} and {does}", "{who} to the left of {thing}"],
    "filter": ["{thing} {where}", "{thing} {where} {when}", "{who} {does} {when}", "{where} {when}"],
    "count": ["{number} {many}", "{number} {many} {when}"],
    "absence": ["{thing} without people", "{who} {does} without {many}", "{look} {many} without {thing}"],
}


def sentences(count: int, seed: int) -> list[tuple[str, str]]:
    """Each kind in turn, and no sentence twice, so that no answer comes whole from a cache."""
    rng, found = random.Random(seed), dict[str, str]()
    for kind in itertools.cycle(_FORMS):
        while len(found) < count:
            form = rng.choice(_FORMS[kind])
            text = re.sub(r"{(\w+)}", lambda slot: rng.choice(_WORDS[slot[1]].split(",")).strip(), form)
            if text not in found:
                found[text] = kind
                break
        else:
            break
    return [(kind, text) for text, kind in found.items()]


class _InstantEncoder:
    """Leaves out the text model's time. Its vector is still compared with every photo's."""

    def __init__(self) -> None:
        self._rng = np.random.default_rng(0)

    def encode(self, text: str) -> Vector:
        vector = self._rng.standard_normal(EMBEDDING_SIZE, np.float32)
        return vector / np.linalg.norm(vector)

    def class_detector(self, label: str) -> tuple[Vector, float]:
        return self.encode(label), 0.0


def _milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - start)


def _spread(times: Sequence[float]) -> str:
    return f"p50 {np.percentile(times, 50):,.0f} ms, p95 {np.percentile(times, 95):,.0f} ms ({len(times)} runs)"


def _page_times(reader: Reader, encoder: TextEncoder, mix: list[tuple[str, str]]) -> list[float]:
    searcher = Searcher(reader, encoder)
    searcher.warm_up()
    return [_milliseconds(lambda text: searcher.search(text, PAGE, facets=True), text) for _, text in mix]


def measure_pages(reader: Reader) -> None:
    mix = sentences(300, seed=1)
    times = _page_times(reader, _InstantEncoder(), mix)
    print(f"A page of {PAGE} with facets, text encoding aside: {_spread(times)}")
    for kind in _FORMS:
        print(f"  {kind}: {_spread([taken for (its, _), taken in zip(mix, times, strict=True) if its == kind])}")
    print(f"  resident memory: {psutil.Process().memory_info().rss / 1e6:,.0f} MB")
    measure_sparql(reader, mix, times)
    # Sentences that differ only in their filters share an embedding, so these have none.
    new = [(kind, f"{text}, outside") for kind, text in sentences(200, seed=2) if kind == "relation"]
    print(f"With a new sentence to encode: {_spread(_page_times(reader, SiglipTextEncoder(), new))}")


def measure_sparql(reader: Reader, mix: list[tuple[str, str]], page_times: list[float]) -> None:
    """The displayed query as the console runs it: every match, in no order, with no facets."""
    searcher, console, times, stopped = Searcher(reader), Console(Limits(rows=10**7)), list[float](), 0
    with reader.view() as view:
        start_up = min(_milliseconds(console.run, view.snapshot, "ASK {}") for _ in range(3))
        for _, text in mix:
            results, start = searcher.search(text, 0), time.perf_counter()
            try:
                if (rows := console.run(view.snapshot, results.sparql, ["tsv"]).rows) != results.total:
                    raise SystemExit(f"“{text}”: SPARQL gives {rows} photos and the index {results.total}.")
            except LimitExceeded:
                stopped += 1
            times.append(1000 * (time.perf_counter() - start) - start_up)
            if sum(times) + start_up * len(times) > 1000 * _SPARQL_SECONDS or len(times) == 60:
                break
    ratio = np.percentile(times, 95) / np.percentile(page_times[: len(times)], 95)
    print(f"Plain SPARQL: {_spread(times)}, {ratio:,.0f} times the page's p95; {stopped} met the console's limits")


def measure_disk(root: Path, photos: int) -> None:
    sizes = {(stat := path.stat()).st_ino: stat.st_size for path in root.rglob("*") if path.is_file()}
    # The synthetic photos have no pixels, so real ones stand in for the thumbnails' size.
    samples = [data.astronaut(), data.chelsea(), data.coffee(), data.rocket(), data.stereo_motorcycle()[0]]
    thumbnail = np.mean([len(thumbnail_webp(Image.fromarray(pixels))) for pixels in samples]) / 1000
    stored, index = sum(sizes.values()) / photos / 1000, (root / "index.sqlite").stat().st_size / photos / 1000
    parts = f"store {stored - index:.1f}, index {index:.1f}, thumbnail {thumbnail:.1f}"
    print(f"Disk: {stored + thumbnail:.1f} KB a photo ({parts})")


def _get(address: str, path: str, **parameters: object) -> bytes:
    with build_opener(ProxyHandler({})).open(f"{address}{path}?{urlencode(parameters)}", timeout=120) as reply:
        return reply.read()


@contextmanager
def _serving(root: Path) -> Iterator[str]:
    command = [sys.executable, "-u", "-m", "triptych", "serve", "--library", str(root), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            announced = re.search(r"http://\S+/", server.stdout.readline() if server.stdout else "")
            if not announced:
                raise SystemExit("The server did not start.")
            yield announced[0]
        finally:
            server.terminate()


def measure_serving(root: Path, photos: int) -> None:
    start = time.perf_counter()
    with _serving(root) as address:
        _get(address, "")
        page = time.perf_counter() - start
        _get(address, "api/search", q="", limit=PAGE, facets=1)
        print(
            f"From starting the app: its page {page:.2f} s, its photos and facets {time.perf_counter() - start:.2f} s"
        )
        _get(address, "api/search", q="a dog")  # Waits for the text model.
        measure_clients(root, address, photos)


def measure_clients(root: Path, address: str, photos: int) -> None:
    done, errors, times, sizes = threading.Event(), list[str](), list[float](), set[int]()

    def browse(client: int) -> None:
        for _, text in itertools.cycle(sentences(100, seed=100 + client)):
            start = time.perf_counter()
            try:
                found = json.loads(_get(address, "api/search", q=text, limit=PAGE, facets=1))
                times.append(1000 * (time.perf_counter() - start))
                sizes.add(found["photos"])
                _get(address, f"api/photos/{found['results'][0]['id']}")
            except OSError as error:
                errors.append(f"{text}: {error}")
            if done.is_set():
                return

    with Writer(root) as writer, ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(browse, client) for client in range(CLIENTS)]
        try:
            deadline = time.monotonic() + _WRITING_SECONDS
            scenes = World().scenes(photos, photos)
            while time.monotonic() < deadline:
                writer.put(itertools.islice(scenes, 50))
                writer.publish()
        finally:
            done.set()
        for client in clients:
            client.result()
        added = writer.count() - photos
    print(f"{CLIENTS} clients while {added} photos were written: {len(errors)} errors, {len(sizes)} states seen")
    print(f"  searches, text encoding included: {_spread(times)}", *errors[:5], sep="\n  ")


def measure_reasoning(root: Path) -> None:
    def timed(title: str, *, everything: bool) -> None:
        with Writer(root) as writer:
            deadline = time.monotonic() + _REASONING_SECONDS
            report = writer.reason(everything=everything, stop=lambda: time.monotonic() > deadline)
        rate = report.photos / report.seconds
        print(f"Reasoning {title}: {rate:.0f} photos/s ({report.photos:,} photos, {report.changed:,} changed)")

    timed("with the built-in ontology and rules", everything=True)
    (root / "rules" / "animals.rq").write_text(_RULE, encoding="utf-8")
    timed("with a new rule of the user's", everything=False)


def _copy(source: str, target: str) -> None:
    """The store never changes a table file, so links to those are as good as copies."""
    (os.link if source.endswith(".sst") else shutil.copy2)(source, target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=int, default=0)
    options = parser.parse_args()
    root = options.folder.absolute()
    if options.photos:
        fill(root, options.photos)
    with Reader(root) as reader:
        photos = Searcher(reader).search("", 0).photos
        print(f"{photos:,} photos, {os.cpu_count()} cores")
        measure_disk(root, photos)
        measure_pages(reader)
    with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
        copy = shutil.copytree(root, Path(scratch) / "library", copy_function=_copy)
        measure_serving(copy, photos)
        measure_reasoning(copy)


if __name__ == "__main__":
    main()
