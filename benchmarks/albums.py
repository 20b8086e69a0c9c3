"""Times an album that holds every photo of a library, and what comparing a new photo costs there.

    python -m benchmarks.albums LIBRARY

Give it a copy: it makes an album, hides photos and compares them, and puts back only the first two. Each time is also
given as a ratio to a like task that does not involve the large album.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from ingest.duplicates import COMPARED, VERSION, find_duplicates
from kg.editor import Editor
from kg.model.collections import Mark
from kg.reader import Reader
from kg.search.searcher import Searcher
from kg.writer import Writer

_NEW_PHOTOS = 500


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _row(task: str, seconds: float, baseline: float) -> None:
    print(f"| {task} | {1000 * seconds:,.0f} | {seconds / baseline:.1f} |", flush=True)


def albums(reader: Reader, editor: Editor) -> None:
    searcher = Searcher(reader)
    ids = searcher.matches("")

    def edit(work: Callable[[], object]) -> float:
        editor.close()  # The last edit's writer may still be at its dated copy.
        return _seconds(work)

    def search(sentence: str) -> float:
        """The first after a change, when nothing is cached."""
        return _seconds(lambda: searcher.search(sentence, facets=True, stacks=True))

    search("in 2015")
    editor.add_to_album("Small", ids[:10])
    small, plain = edit(lambda: editor.add_to_album("Small", ids[10:11])), search("")
    print(f"{len(ids):,} photos\n\n| Task | ms | Ratio |\n|---|---|---|")
    _row("Add a photo to an album of 10 (the baseline of edits)", small, small)
    _row("List every photo, with facets (the baseline of searches)", plain, plain)
    _row("Put every photo in an album", edit(lambda: editor.add_to_album("Large", ids[1:])), small)
    _row("Add a photo to it", edit(lambda: editor.add_to_album("Large", ids[:1])), small)
    _row("Move its last photo to the front", edit(lambda: editor.move_in_album("Large", ids[:1])), small)
    _row("Open it", search("album:Large"), plain)
    _row("List the albums", _seconds(searcher.albums), plain)
    _row("Hide 1,000 photos", edit(lambda: editor.mark(Mark.HIDDEN, ids[:1000])), small)
    _row("List every other photo", search(""), plain)
    _row("Delete the album", edit(lambda: editor.delete_album("Large")), small)
    editor.delete_album("Small")
    editor.mark(Mark.HIDDEN, ids[:1000], on=False)


def comparing(root: Path) -> None:
    with Writer(root) as writer:
        ids = writer.records.ids()
        writer.records.put_empty_results(COMPARED, VERSION, ids)
        for count in (1, min(_NEW_PHOTOS, len(ids))):
            writer.records.put_empty_results(COMPARED, "", ids[-count:])
            print(
                f"Looking for the duplicates of {count} new: {1000 * _seconds(lambda: find_duplicates(writer)):,.0f} ms"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    root = parser.parse_args().library
    with Reader(root) as reader, closing(Editor(reader, patience=600)) as editor:
        albums(reader, editor)
    comparing(root)


if __name__ == "__main__":
    main()
