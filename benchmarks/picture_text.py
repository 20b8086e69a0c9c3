"""What the text stage adds to an ingest's CPU time, and how much small print it reads.

python -m benchmarks.picture_text FOLDER [--count N] [--megapixels 12] [--pages]
"""

from __future__ import annotations

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

from PIL import Image

from benchmarks.ingest_speed import lay_out
from benchmarks.printed_pages import pages
from ingest.stages.text import TextStage
from kg.search.text import key_of
from triptych import Library


def timed_ingest(library: Library, path: Path) -> tuple[float, float]:
    """CPU seconds in the text stage, which uses only the thread that calls it, and in all the rest."""
    run, spent = TextStage.run, list[float]()

    def timed(*arguments: Any) -> Any:
        started = time.thread_time()
        values = run(*arguments)
        spent.append(time.thread_time() - started)
        return values

    started = time.process_time()
    with patch.object(TextStage, "run", timed):
        library.ingest(path, device="cpu", text=True)
    return sum(spent), time.process_time() - started - sum(spent)


def print_cost(library: Library, folder: Path) -> None:
    photos = sorted(folder.iterdir())
    text, rest = (1000 * seconds / len(photos) for seconds in timed_ingest(library, folder))
    with_words = sum(bool(library.photo(photo)["text"]) for photo in photos)
    print("| Photos | With words | Text stage, ms | The rest, ms | Added |\n|---|---|---|---|---|")
    print(f"| {len(photos)} | {with_words} | {text:.0f} | {rest:.0f} | {text / rest:.1%} |")


def print_pages(library: Library, background: Path, scratch: Path) -> None:
    print("| Picture | Words | Read | CPU seconds |\n|---|---|---|---|")
    for number, page in enumerate(pages(Image.open(background))):
        path = scratch / f"{number}.{'png' if 'screenshot' in page.name else 'jpg'}"
        page.image.save(path, quality=90)
        seconds, _ = timed_ingest(library, path)
        read = set(key_of(library.photo(path)["text"] or "").split())
        share = sum(word in read for word in page.words) / len(page.words)
        print(f"| {page.name} | {len(page.words)} | {share:.0%} | {seconds:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int)
    parser.add_argument("--megapixels", type=float)
    parser.add_argument("--pages", action="store_true", help="read made-up pages, with the first photo behind them")
    options = parser.parse_args()
    first, *photos = sorted(options.folder.iterdir())
    with tempfile.TemporaryDirectory() as name, Library(Path(name) / "library") as library:
        library.ingest(first, device="cpu")  # Loads the models.
        if options.pages:
            print_pages(library, first, Path(name))
        else:
            print_cost(library, lay_out(photos[: options.count], Path(name) / "photos", options.megapixels))


if __name__ == "__main__":
    main()
