"""Whether work on one photo costs more in a larger library.

python -m benchmarks.growth SMALL_SYNTHETIC_LIBRARY LARGE_SYNTHETIC_LIBRARY

It works on copies. Figures are the process's CPU time, so the store's background compaction counts.
"""

from __future__ import annotations

import argparse
import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean, median

from benchmarks.synthetic_library import scratch_copy
from benchmarks.synthetic_photos import SyntheticPhotos
from kg.editor import Editor
from kg.model.photo import PhotoRecord
from kg.reader import Reader
from kg.writer import Writer

_WRITTEN = 4000
_PUBLISHED_AT_ONCE = 1000
_SAMPLE = 300
_CORRECTED = 30


def _cpu_milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - start)


def costs_in(root: Path) -> Iterator[tuple[str, float]]:
    """The library's size, then the milliseconds that each kind of work takes for one photo."""
    synthetic = SyntheticPhotos()
    with Writer(root) as writer:
        size = writer.records.count()
    yield "Photos in the library", size

    sample = [synthetic.scene(number) for number in random.Random(0).sample(range(size), _SAMPLE)]
    with Reader(root) as reader, Editor(reader, patience=60) as editor:
        yield "Show", fmean(_cpu_milliseconds(reader.photo, scene.id) for scene in sample)
        request = {"action": "add-thing", "kind": "Giraffe"}
        costs = [_cpu_milliseconds(editor.correct, scene.id, request) for scene in sample[:_CORRECTED]]
        assert len(editor.corrections()) == _CORRECTED
    yield "Correct and publish, median", median(costs)
    yield "Correct and publish, mean", fmean(costs)

    def write(batches: list[list[PhotoRecord]]) -> None:
        with Writer(root) as writer:
            for batch in batches:
                writer.put(batch)
                writer.publish()

    def remove() -> None:
        with Writer(root) as writer:
            writer.remove(scene.id for scene in sample)

    yield "Remove", _cpu_milliseconds(remove) / _SAMPLE
    batches = [list(synthetic.scenes(size + at, _PUBLISHED_AT_ONCE)) for at in range(0, _WRITTEN, _PUBLISHED_AT_ONCE)]
    yield "Reason, write and publish", _cpu_milliseconds(write, batches) / _WRITTEN


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", type=Path, nargs=2)
    small, large = parser.parse_args().libraries
    print("| ms of CPU a photo | Small | Large | Ratio |\n|---|---|---|---|")
    with scratch_copy(small) as few, scratch_copy(large) as many:
        # By turns, so that both meet the machine in the same state.
        for (work, less), (_, more) in zip(costs_in(few), costs_in(many), strict=True):
            print(f"| {work} | {less:,.1f} | {more:,.1f} | {more / less:.2f} |")


if __name__ == "__main__":
    main()
