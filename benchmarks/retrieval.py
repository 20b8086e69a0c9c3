"""mAP and F1 of Triptych's search on the search sets, beside SigLIP 2 search.

python -m benchmarks.retrieval ../shared/data/search --work DIR

DIR keeps each set's library and the baseline's embeddings, so a second run redoes only what changed.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import mean

import torch
from torch import Tensor

from benchmarks.measures import LabelledQuery, read_queries
from ingest.models.text_encoder import SiglipTextEncoder
from kg.reader import Reader
from kg.search.searcher import Searcher
from training.fitting import remembered
from training.phrases import triple_of
from triptych import Library

_PROMPTS = ("{}", "a photo of {}.")
_BANDS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.01)

Figures = list[tuple[float, float]]
"""Average precision and F1, for each query."""


def by_search(searcher: Searcher, queries: Sequence[LabelledQuery]) -> Figures:
    figures = []
    for query in queries:
        hits = searcher.search(query.text, limit=1000).results
        ranked, matches = [Path(h.path).name for h in hits], [Path(h.path).name for h in hits if h.match]
        figures.append((query.average_precision(ranked), query.f1(matches)))
    return figures


def by_baseline(photos: Sequence[Path], queries: Sequence[LabelledQuery], cache: Path) -> Figures:
    """With the better of two prompts, and the one cut-off that is best on this very set."""

    def similarities() -> Tensor:
        from benchmarks.baseline import embed_photos, embed_sentences

        sentences = embed_sentences([prompt.format(query.text) for prompt in _PROMPTS for query in queries])
        return (sentences @ embed_photos(photos).T).view(len(_PROMPTS), len(queries), -1)

    def precisions(cosines: Tensor) -> list[float]:
        orders = cosines.argsort(descending=True).tolist()
        return [q.average_precision([photos[i].name for i in order]) for q, order in zip(queries, orders, strict=True)]

    def f1s(chosen: Tensor) -> list[float]:
        rows = [row.nonzero().flatten().tolist() for row in chosen]
        return [query.f1([photos[i].name for i in row]) for query, row in zip(queries, rows, strict=True)]

    cosines = max(remembered(cache, similarities), key=lambda matrix: mean(precisions(matrix)))
    best_f1s = max((f1s(cosines > cut) for cut in torch.arange(0.02, 0.16, 0.001)), key=mean)
    return list(zip(precisions(cosines), best_f1s, strict=True))


def print_calibration(library: Library, queries: Sequence[LabelledQuery]) -> None:
    """Of the photos whose best fact for a query has a score in some band, the share that are relevant."""
    outcomes = []
    for query in queries:
        subject, predicate, thing = triple_of(query.text)
        rows = library.sparql(
            f"SELECT ?path (MAX(?score) AS ?best) {{ GRAPH ?photo {{ ?photo tr:path ?path . ?fact tr:score ?score ;"
            f" rdf:subject [ a tr:{subject} ] ; rdf:predicate tr:{predicate} ;"
            f" rdf:object [ a tr:{thing} ] }} }} GROUP BY ?path"
        )
        assert isinstance(rows, list)
        outcomes += [(row["best"], Path(row["path"]).name in query.relevant) for row in rows]
    print("\n| Score | Facts | Mean score | True |\n|---|---|---|---|")
    for low, high in pairwise(_BANDS):
        if band := [outcome for outcome in outcomes if low <= outcome[0] < high]:
            scores, truths = zip(*band, strict=True)
            print(f"| {low} to {min(high, 1)} | {len(band)} | {mean(scores):.2f} | {mean(truths):.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--only", nargs="+", default=["actions", "everyday", "logic"])
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--queries", action="store_true", help="print each query's figures too")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    encoder = SiglipTextEncoder()
    for name in options.only:
        folder, queries = options.sets / name / "photos", read_queries(options.sets / name)
        with Library(options.work / f"{name}-{options.precision}") as library:
            library.ingest(folder, precision=options.precision)
            reader = Reader(library.path)
            methods = {
                "SigLIP 2 search": by_baseline(sorted(folder.iterdir()), queries, options.work / f"{name}-baseline.pt"),
                "The graph alone": by_search(Searcher(reader), queries),
                "Triptych": by_search(Searcher(reader, encoder), queries),
            }
            reader.close()
            print(f"\n| {name} | mAP | F1 |\n|---|---|---|")
            for method, figures in methods.items():
                precisions, f1s = zip(*figures, strict=True)
                print(f"| {method} | {100 * mean(precisions):.1f} | {100 * mean(f1s):.1f} |")
            if name == "actions":
                print_calibration(library, queries)
        if options.queries:
            for query, *each in zip(queries, *methods.values(), strict=True):
                print(f"{query.text:45}", *(f"{100 * ap:4.0f}/{100 * f1:3.0f}" for ap, f1 in each))


if __name__ == "__main__":
    main()
