"""Answers users' SPARQL queries, within limits, and holds the console's examples."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kg.sparql.answers import GRAPH_FORMATS, TABLE_FORMATS, Answer, answer, convert
from kg.sparql.errors import QueryError, TooManyQueries
from kg.sparql.guard import guard
from kg.sparql.looks import LookScores, LookText, look_texts
from kg.sparql.sandbox import Limits, Sandbox


class FormatNotAvailable(QueryError):
    """None of the formats asked for can hold this kind of result."""


class Console:
    """Runs users' queries, each in a process of its own. It is safe to share between threads."""

    def __init__(
        self,
        limits: Limits | None = None,
        concurrent: int = 4,
        looks: Callable[[list[LookText]], LookScores] | None = None,
    ) -> None:
        """`looks` scores the library's photos for the texts that a query gives to `tr:looksLike`."""
        self._looks = looks
        self.limits = limits or Limits()
        self.concurrent = concurrent
        self._slots = threading.BoundedSemaphore(concurrent)

    def run(
        self,
        snapshot: Path | str,
        text: str,
        formats: Sequence[str] = ("json", "turtle"),
        *,
        default_graphs: Sequence[str] = (),
        named_graphs: Sequence[str] = (),
        cancel: Callable[[], bool] | None = None,
    ) -> Answer:
        """Answers in the first of `formats` that suits the query: see `TABLE_FORMATS` and `GRAPH_FORMATS`."""
        query = guard(text)
        suitable = GRAPH_FORMATS if query.form in ("CONSTRUCT", "DESCRIBE") else TABLE_FORMATS
        chosen = next((name for name in formats if name in suitable), None if query.form else "json")
        if chosen is None:
            raise FormatNotAvailable(f"The result of {query.form} comes as one of: {', '.join(suitable)}.")
        texts = look_texts(query.source)
        if texts and not self._looks:
            raise QueryError("tr:looksLike needs a library to search.")
        looks = self._looks(texts) if texts and self._looks else None
        arguments = (str(snapshot), query, chosen, default_graphs, named_graphs, self.limits, looks)
        return self._in_sandbox(answer, *arguments, cancel=cancel)

    def convert(self, given: Answer, format: str) -> Answer:
        """An earlier answer in another format, without running its query again."""
        suitable = GRAPH_FORMATS if given.format in GRAPH_FORMATS else TABLE_FORMATS
        if format not in suitable:
            raise FormatNotAvailable(f"This result comes as one of: {', '.join(suitable)}.")
        return given if format == given.format else self._in_sandbox(convert, given, format)

    def _in_sandbox(
        self, function: Callable[..., Answer], *arguments: Any, cancel: Callable[[], bool] | None = None
    ) -> Answer:
        if not self._slots.acquire(blocking=False):
            raise TooManyQueries(f"{self.concurrent} queries are running, which is the limit. Try again shortly.")
        try:
            with Sandbox(self.limits) as sandbox:
                return sandbox.call(function, *arguments, cancel=cancel)
        finally:
            self._slots.release()


@dataclass(frozen=True)
class ExampleQuery:
    """One of the queries that the console offers."""

    name: str
    title: str
    query: str


def examples() -> list[ExampleQuery]:
    """The example queries. Each file's first line is a comment that holds its title."""
    texts = {path.stem: path.read_text("utf-8") for path in sorted((Path(__file__).parent / "examples").glob("*.rq"))}
    return [ExampleQuery(name, text.splitlines()[0].removeprefix("# "), text) for name, text in texts.items()]
