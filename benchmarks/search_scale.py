"""Search speed, disk and reasoning rate, on a synthetic library.

python -m benchmarks.search_scale FOLDER [--photos 100000] [--pages-only] [--sentences 280]

FOLDER is filled up to that many photos, or used as it is. Whatever writes works on a copy beside it.
"""

from __future__ import annotations

import argparse
import gc
import os
import time
from collections import Counter
from pathlib import Path

import numpy as np
import psutil
from PIL import Image
from skimage import data

from benchmarks.sentences import FORMS, PAGE, sentences
from benchmarks.synthetic_library import fill, scratch_copy
from benchmarks.timing import milliseconds, spread
from ingest.decode import thumbnail_webp
from ingest.models.text_encoder import SiglipTextEncoder
from ingest.models.versions import EMBEDDER
from kg.layout import Layout
from kg.model.analysis import EMBEDDING_SIZE
from kg.protocols import TextEncoder, Vector
from kg.reader import Reader
from kg.search.searcher import Searcher
from kg.sparql.console import Console, examples
from kg.sparql.errors import LimitExceeded
from kg.sparql.sandbox import Limits
from kg.writer import Writer

_SPARQL_SECONDS = 90
_REASONING_SECONDS = 10
_RULE = 'CONSTRUCT { ?photo tr:tag "animals" } WHERE { ?photo tr:depicts [ a tr:Animal ] }'


class _InstantEncoder:
    """Leaves out the text model's time. Its vector is still compared with every photo's."""

    embedder, probe_version = EMBEDDER, "instant"

    def encode(self, text: str) -> Vector:
        vector = np.random.default_rng(list(text.encode())).standard_normal(EMBEDDING_SIZE, np.float32)
        return vector / np.linalg.norm(vector)

    def class_detector(self, label: str) -> tuple[Vector, float]:
        return self.encode(label), 0.0


class _CountingEncoder(SiglipTextEncoder):
    """Counts the runs of the text model."""

    runs = 0

    def _embed_anew(self, text: str) -> Vector:
        self.runs += 1
        return super()._embed_anew(text)


def _cache_index(root: Path) -> None:
    """Reads it through, so that it is in the system's file cache."""
    with Layout(root).index.open("rb", buffering=0) as file:
        buffer = bytearray(1 << 20)
        while file.readinto(buffer):
            pass


def _warm_searcher(reader: Reader, encoder: TextEncoder) -> Searcher:
    searcher = Searcher(reader, encoder)
    searcher.warm_up()
    _cache_index(reader.layout.root)
    return searcher


def _page_times(reader: Reader, encoder: TextEncoder, mix: list[tuple[str, str]]) -> list[float]:
    searcher = _warm_searcher(reader, encoder)
    return [milliseconds(lambda text: searcher.search(text, PAGE, facets=True), text) for _, text in mix]


def _print_by_kind(times: list[tuple[str, float]]) -> None:
    for kind in FORMS:
        print(f"  {kind}: {spread([taken for its, taken in times if its == kind])}")


def measure_new_sentences(reader: Reader, count: int) -> None:
    """Only the pages that ran the text model count: sentences that differ in their filters share an embedding."""
    encoder, pages = _CountingEncoder(), list[tuple[str, float, int]]()
    searcher = _warm_searcher(reader, encoder)
    for kind, text in sentences(count, seed=2):
        before, taken = encoder.runs, milliseconds(lambda text: searcher.search(text, PAGE, facets=True), text)
        pages += [(kind, taken, encoder.runs - before)] * (encoder.runs > before)
    print(f"With a new sentence to encode: {spread([taken for _, taken, _ in pages])}")
    _print_by_kind([(kind, taken) for kind, taken, _ in pages])
    print(f"  pages by runs of the text model: {dict(sorted(Counter(runs for *_, runs in pages).items()))}")
    print(f"  resident memory: {psutil.Process().memory_info().rss / 1e6:,.0f} MB")


def measure_pages(reader: Reader, count: int, with_sparql: bool) -> None:
    mix = sentences(count, seed=1)
    times = _page_times(reader, _InstantEncoder(), mix)
    print(f"A page of {PAGE} with facets, text encoding aside: {spread(times)}")
    _print_by_kind([(kind, taken) for (kind, _), taken in zip(mix, times, strict=True)])
    print(f"  resident memory: {psutil.Process().memory_info().rss / 1e6:,.0f} MB")
    if with_sparql:
        measure_sparql(reader, mix, times)
    gc.unfreeze()
    gc.collect()  # The first searcher's memory is not the second's.
    measure_new_sentences(reader, count)


def measure_sparql(reader: Reader, mix: list[tuple[str, str]], page_times: list[float]) -> None:
    """The displayed query as the console runs it: every match, in no order, with no facets."""
    searcher, times, stopped = Searcher(reader, _InstantEncoder()), list[float](), 0
    console = Console(Limits(rows=10**7), looks=searcher.look_scores)
    with reader.view() as view:
        start_up = min(milliseconds(console.run, view.snapshot, "ASK {}") for _ in range(3))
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
    print(f"Plain SPARQL: {spread(times)}, {ratio:,.0f} times the page's p95; {stopped} met the console's limits")
    with reader.view() as view:
        each = {one.name: milliseconds(console.run, view.snapshot, one.query) - start_up for one in examples()}
    print(f"The console's examples: {spread(list(each.values()))}; {max(each, key=each.__getitem__)} is the slowest")


def measure_disk(root: Path, photos: int) -> None:
    sizes = {
        (stat := path.stat()).st_ino: stat.st_size
        for path in root.rglob("*")
        if path.is_file() and path.suffix != ".webp"
    }
    # The synthetic photos have no pixels, so real ones stand in for the thumbnails' size.
    samples = [data.astronaut(), data.chelsea(), data.coffee(), data.rocket(), data.stereo_motorcycle()[0]]
    thumbnail = np.mean([len(thumbnail_webp(Image.fromarray(pixels))) for pixels in samples]) / 1000
    stored, index = sum(sizes.values()) / photos / 1000, (root / "index.sqlite").stat().st_size / photos / 1000
    parts = f"store {stored - index:.1f}, index {index:.1f}, thumbnail {thumbnail:.1f}"
    print(f"Disk: {stored + thumbnail:.1f} KB a photo ({parts})")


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=int, default=0)
    parser.add_argument("--sentences", type=int, default=280)
    parser.add_argument("--pages-only", action="store_true", help="skip the disk, plain SPARQL and reasoning")
    options = parser.parse_args()
    root = options.folder.absolute()
    if options.photos:
        fill(root, options.photos)
    _cache_index(root)
    start = time.perf_counter()
    with Reader(root) as reader:
        photos = Searcher(reader).search("", PAGE, facets=True).photos
        print(f"{photos:,} photos, {os.cpu_count()} cores; the first page took {time.perf_counter() - start:.1f} s")
        measure_pages(reader, options.sentences, with_sparql=not options.pages_only)
    if not options.pages_only:
        measure_disk(root, photos)
        with scratch_copy(root) as copy:
            measure_reasoning(copy)


if __name__ == "__main__":
    main()
