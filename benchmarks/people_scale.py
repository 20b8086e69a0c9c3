"""Times the People page, the suggestions and searches by name, against a plain search of the same library.

python -m benchmarks.people_scale LIBRARY

LIBRARY is from benchmarks.synthetic_library. It is only read.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from statistics import median

from benchmarks.timing import milliseconds, spread
from kg.reader import Reader
from kg.search.searcher import Searcher

_KINDS = ("horse", "bicycle", "dog", "car", "cake", "chair", "ball", "boat", "cup", "bench")
_MOST_TIMES_SLOWER = 10
"""The target for suggestions, against a page of a plain search."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    with Reader(parser.parse_args().library) as reader:
        searcher = Searcher(reader)

        def page(sentence: str) -> object:
            return searcher.search(sentence, limit=120, facets=True)

        photos = searcher.search("", facets=True).photos
        listing = milliseconds(searcher.people)
        people = searcher.people()
        print(f"{photos:,} photos, {len(people):,} people, of whom the first is in {people[0].count:,}")
        print(f"The People page: {listing:,.0f} ms")
        first = milliseconds(searcher.name_suggestions, people[0].name)
        print(f"The first suggestions, which load the embeddings: {first:,.0f} ms")
        plain = [milliseconds(page, f"a person next to a {kind}") for kind in _KINDS]
        named = [milliseconds(page, f"{one.query} next to a {kind}") for one, kind in zip(people, _KINDS, strict=False)]
        suggesting = [milliseconds(searcher.name_suggestions, one.name) for one in people[:10]]
    print(f"A plain search: {spread(plain)}")
    print(f"A search by name: {spread(named)}, {median(named) / median(plain):.1f} times as long")
    ratio = median(suggesting) / median(plain)
    print(f"Suggestions: {spread(suggesting)}, {ratio:.1f} times as long (target: under {_MOST_TIMES_SLOWER})")


if __name__ == "__main__":
    main()
