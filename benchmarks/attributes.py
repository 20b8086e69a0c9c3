"""mAP and F1 of the graph's attributes alone on everyday/described, with no parser and no embedding.

python -m benchmarks.attributes ../shared/data/search/everyday --work DIR

DIR is that of benchmarks.retrieval, whose library is used if it is there.
"""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from benchmarks.measures import LabelledQuery
from kg.model.photo_graph import PhotoGraph
from kg.reader import Reader
from ontology.vocabulary import builtin_vocabulary
from training.photos import read_json
from training.phrases import mentions_in, words_of
from triptych import Library

_UNSCORED = 0.01


def candidates(graph: PhotoGraph, kind: str, attributes: list[str]) -> Iterator[tuple[float, bool]]:
    """For each thing that may be a `kind`: the probability that it has all the attributes, and whether that is fact."""
    for thing in graph.things:
        classes, scores = {**thing.class_hints, **thing.classes}, {**thing.attribute_hints, **thing.attributes}
        holds = kind in thing.classes and all(name in thing.attributes for name in attributes)
        yield classes.get(kind, 0) * min(scores.get(name, _UNSCORED) for name in attributes), holds
        for garment in thing.garment_hints:
            yield garment.classes.get(kind, 0) * min(garment.colours.get(n, _UNSCORED) for n in attributes), False


def figures(graphs: dict[str, PhotoGraph], query: LabelledQuery) -> tuple[float, float]:
    """A query here names attributes of its last noun: "a person wearing a red shirt", "a dog running"."""
    words = words_of(query.text)
    kind = str(mentions_in(words)[-1].kind)
    attributes = [word for word in words if word in builtin_vocabulary().attributes]
    found = {name: [(0.0, False), *candidates(graph, kind, attributes)] for name, graph in graphs.items()}
    ranked = sorted(found, key=lambda name: max(found[name]), reverse=True)
    return query.average_precision(ranked), query.f1([n for n in found if any(holds for _, holds in found[n])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    options = parser.parse_args()
    with Library(options.work / f"{options.set.name}-auto") as library:
        library.ingest(options.set / "photos")
    with Reader(library.path) as reader, reader.view() as view:
        derived = [reader.derive(view, reader.stored(photo)).graph for photo in view.records.ids()]
    graphs = {Path(graph.files[0].path).name: graph for graph in derived}
    by_kind = defaultdict(list)
    for listed in read_json(options.set / "described.json"):
        query = LabelledQuery(listed["query"], frozenset(listed["relevant"]), frozenset(listed["ignore"]))
        by_kind[listed["kind"]].append(figures(graphs, query))
    print("| Queries | mAP | F1 |\n|---|---|---|")
    by_kind["all"] = [row for rows in by_kind.values() for row in rows]
    for kind, rows in by_kind.items():
        precisions, f1s = zip(*rows, strict=True)
        print(f"| {kind} ({len(rows)}) | {100 * mean(precisions):.1f} | {100 * mean(f1s):.1f} |")
    regions = mean(sum(len(thing.region) for thing in graph.things) for graph in derived)
    print(f"\nRegion vectors: {regions:,.0f} bytes a photo")


if __name__ == "__main__":
    main()
