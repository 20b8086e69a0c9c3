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

QUERY_FILES = {
    "actions": ["queries"],
    "everyday": ["queries", "described", "sentences", "languages"],
    "logic": ["queries", "sentences", "signs"],
    "open": ["queries"],
}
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
        embeddings = remembered(
            cache.with_name(f"{photos[0].parent.parent.name}-photos.pt"), lambda: embed_photos(photos)
        )
        return (sentences @ embeddings.T).view(len(_PROMPTS), len(queries), -1)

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


def print_figures(title: str, queries: Sequence[LabelledQuery], methods: dict[str, Figures], each_query: bool) -> None:
    print(f"\n| {title} | mAP | F1 |\n|---|---|---|")
    for method, figures in methods.items():
        precisions, f1s = zip(*figures, strict=True)
        print(f"| {method} | {100 * mean(precisions):.1f} | {100 * mean(f1s):.1f} |")
    for query, *each in zip(queries, *methods.values(), strict=True) if each_query else ():
        print(f"{query.text:45}", *(f"{100 * ap:4.0f}/{100 * f1:3.0f}" for ap, f1 in each))


def print_absent(searcher: Searcher, queries: Sequence[LabelledQuery]) -> None:
    found = [query.text for query in queries if searcher.search(query.text, limit=0).total]
    print(f"\nopen/absent: {len(found)} of {len(queries)} have a match. {', '.join(found)}")


def print_strays(searcher: Searcher, queries: Sequence[LabelledQuery]) -> None:
    """The open set's words, asked of another set's photos. A few of those do show the thing, so this errs high."""
    results = [searcher.search(query.text, limit=0) for query in queries]
    rates = [1000 * one.total / one.photos for one in results if one.loose_words]
    print(f"\nStray matches of an open word for each 1,000 photos: {mean(rates):.2f}, over {len(rates)} words")


def measure(name: str, library: Library, searchers: dict[str, Searcher], options: argparse.Namespace) -> None:
    folder = options.sets / name
    for file in QUERY_FILES[name]:
        queries, methods = read_queries(folder, file), dict[str, Figures]()
        if options.baseline:
            cache = options.work / f"{name}-{file}-baseline.pt"
            methods["SigLIP 2 search"] = by_baseline(sorted((folder / "photos").iterdir()), queries, cache)
        methods |= {method: by_search(searcher, queries) for method, searcher in searchers.items()}
        print_figures(f"{name}/{file}", queries, methods, options.queries)
    open_words = [query for file in ("queries", "absent") for query in read_queries(options.sets / "open", file)]
    if name == "open":
        print_absent(searchers["Triptych"], read_queries(folder, "absent"))
    else:
        print_strays(searchers["Triptych"], open_words)
    if name == "actions":
        print_calibration(library, read_queries(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=QUERY_FILES, default=list(QUERY_FILES))
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--queries", action="store_true", help="print each query's figures too")
    for flag, what in (("baseline", "SigLIP 2 search"), ("ingest", "bringing the libraries up to date")):
        parser.add_argument(f"--no-{flag}", dest=flag, action="store_false", help=f"skip {what}")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    encoder = SiglipTextEncoder()
    for name in options.only:
        with Library(options.work / f"{name}-{options.precision}") as library:
            if options.ingest:
                library.ingest(options.sets / name / "photos", precision=options.precision)
            with Reader(library.path) as reader:
                searchers = {"The graph alone": Searcher(reader), "Triptych": Searcher(reader, encoder)}
                measure(name, library, searchers, options)


if __name__ == "__main__":
    main()
