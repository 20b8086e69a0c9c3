"""The search sets, and how results on them are scored."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple


class LabelledQuery(NamedTuple):
    """A search's text, with the file names of the photos that answer it and of those that do not count."""

    text: str
    relevant: frozenset[str]
    ignored: frozenset[str]

    def average_precision(self, ranked: Sequence[str]) -> float:
        """A relevant photo that is not in the list counts as missed."""
        judged = [name for name in ranked if name not in self.ignored]
        ranks = [rank for rank, name in enumerate(judged, 1) if name in self.relevant]
        return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(self.relevant)

    def f1(self, matches: Collection[str]) -> float:
        judged = set(matches) - self.ignored
        return 2 * len(judged & self.relevant) / (len(judged) + len(self.relevant))


def read_queries(search_set: Path, name: str = "queries") -> list[LabelledQuery]:
    listed = json.loads((search_set / f"{name}.json").read_text(encoding="utf-8"))
    return [LabelledQuery(q["query"], frozenset(q["relevant"]), frozenset(q.get("ignore", ()))) for q in listed]
