"""Whether work on one photo costs more in a larger library.

python -m benchmarks.growth SMALL_SYNTHETIC_LIBRARY LARGE_SYNTHETIC_LIBRARY

It works on copies. Figures are the process's CPU time, so the store's background compaction counts.
"""

from __future__ import annotations

import argparse
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.synthetic_library import World, scratch_copy
from kg.editor import Editor
from kg.reader import Reader
from kg.writer import Writer

_WRITTEN = 4000
_PUBLISHED_AT_ONCE = 1000
_SAMPLE = 300
_CORRECTED = 20


def costs_in(root: Path) -> tuple[int, dict[str, float]]:
    """The library's size, and the milliseconds that each kind of work takes for one photo."""
    costs, world = dict[str, float](), World()

    @contextmanager
    def timed(work: str, photos: int) -> Iterator[None]:
        start = time.process_time()
        yield
        costs[work] = 1000 * (time.process_time() - start) / photos

    with Writer(root) as writer:
        size = writer.count()
    sample = [world.scene(number) for number in random.Random(0).sample(range(size), _SAMPLE)]
    batches = [list(world.scenes(size + at, _PUBLISHED_AT_ONCE)) for at in range(0, _WRITTEN, _PUBLISHED_AT_ONCE)]
    with timed("Reason, write and publish", _WRITTEN), Writer(root) as writer:
        for batch in batches:
            writer.put(batch)
            writer.publish()
    with Reader(root) as reader, Editor(reader, patience=60) as editor:
        with timed("Show", _SAMPLE):
            for scene in sample:
                reader.photo(scene.id)
        with timed("Correct, and publish it alone", _CORRECTED):
            for scene in sample[:_CORRECTED]:
                assert editor.correct(scene.id, {"action": "add-thing", "kind": "Lighthouse"})["applied"]
    with timed("Remove", _SAMPLE), Writer(root) as writer:
        writer.remove(scene.id for scene in sample)
    return size, costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", type=Path, nargs=2)
    measured = []
    for library in parser.parse_args().libraries:
        with scratch_copy(library) as copy:
            measured.append(costs_in(copy))
    (few, small), (many, large) = measured
    print(f"| ms of CPU a photo | Among {few:,} | Among {many:,} | Ratio |\n|---|---|---|---|")
    for work, cost in small.items():
        print(f"| {work} | {cost:.1f} | {large[work]:.1f} | {large[work] / cost:.2f} |")


if __name__ == "__main__":
    main()
