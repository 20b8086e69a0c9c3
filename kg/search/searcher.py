"""Searches a library. This is the package's front door."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING, get_args

import numpy as np
from numpy.typing import NDArray

from kg.errors import NotFound
from kg.protocols import TextEncoder
from kg.search.assist import builder, completion
from kg.search.assist.facets import facets_of
from kg.search.assist.suggestions import suggest
from kg.search.context import SearchContext
from kg.search.english.lexicon import lexicon_of
from kg.search.english.periods import Calendar
from kg.search.english.to_query import ParsedQuery
from kg.search.errors import SearchError
from kg.search.evaluate import explain_match, ranking
from kg.search.evaluate.probabilities import Likelihood
from kg.search.evaluate.to_sparql import to_sparql
from kg.search.index.reader import CorpusCache, Mask, Positions, Scores
from kg.search.query import conjuncts, is_visual
from kg.search.results import BlockingCondition, Builder, Evidence, Hit, Option, Results, Sort
from ontology.errors import TriptychError

if TYPE_CHECKING:
    from kg.reader import Reader, View

MAX_LIMIT = 1000
_SUSPECTS = 8


class Searcher:
    """Safe to share between threads. Without an encoder, look-alikes are ordered by the graph's evidence alone."""

    def __init__(
        self, reader: Reader, encoder: TextEncoder | None = None, today: Callable[[], date] = date.today
    ) -> None:
        self._reader, self._encoder, self._today = reader, encoder, today
        self._corpora = CorpusCache()

    def search(
        self, text: str, limit: int = 100, offset: int = 0, sort: Sort = "relevance", facets: bool = False
    ) -> Results:
        """Matches first, then look-alikes, which are always in order of relevance."""
        if not 0 <= limit <= MAX_LIMIT or offset < 0:
            raise SearchError(f"The limit must be from 0 to {MAX_LIMIT}, and the offset cannot be negative.")
        if sort not in get_args(Sort):
            raise SearchError(f"Photos can be sorted by: {', '.join(get_args(Sort))}.")
        with self._context() as context:
            corpus, meaning = context.corpus, context.understand(text)
            matches, notes = context.matcher.photos(meaning.condition), list(meaning.notes)
            total = int(np.count_nonzero(matches))
            odds = ranking.log_odds(self._clues(context, meaning, notes)) if meaning.visual else None
            scores = matches.astype(np.float32) if odds is None else ranking.shown_score(odds)
            page = _page(_order(context, meaning, matches, odds, sort), offset, limit)
            return Results(
                understood=meaning.condition.describe(),
                sparql=to_sparql(meaning.condition),
                total=total,
                results=corpus.hits(page, matches, scores),
                photos=corpus.size,
                chips=tuple(chip for chip, _ in meaning.chips),
                notes=tuple(notes),
                loose_words=meaning.loose_words,
                emptied=_emptied(context, meaning) if corpus.size and not total else None,
                facets=facets_of(context, meaning) if facets else None,
            )

    def complete(self, text: str, limit: int = 10) -> list[Option]:
        with self._context() as context:
            return completion.complete(context, text, limit)

    def builder(self, subject: str | None = None, predicate: str | None = None, object: str | None = None) -> Builder:
        with self._context() as context:
            key = ("builder", subject, predicate, object, context.lexicon)
            return context.corpus.remember(key, lambda: builder.build(context, subject, predicate, object))

    def suggestions(self, limit: int = 12) -> list[Option]:
        with self._context() as context:
            return list(
                context.corpus.remember(("suggestions", limit, context.lexicon), lambda: suggest(context, limit))
            )

    def similar(self, photo_id: str, limit: int = 24) -> list[Hit]:
        with self._context() as context:
            corpus = context.corpus
            position = _position(context, photo_id)
            cosines = corpus.cosines(corpus.embedding(position))
            cosines[position] = -2
            page = _page(_unique(_graded(cosines)), 0, max(0, min(limit, MAX_LIMIT, corpus.size - 1)))
            return list(corpus.hits(page, np.zeros(corpus.size, bool), cosines))

    def evidence(self, photo_id: str, text: str) -> Evidence:
        with self._reader.view() as view:
            context = self._inquiry_of(view)
            _position(context, photo_id)
            return explain_match.gather(view.store, photo_id, context.understand(text))

    def class_counts(self) -> dict[str, int]:
        with self._context() as context:
            return builder.photo_counts(context, "class", context.lexicon.classes)

    def relation_counts(self) -> dict[str, int]:
        with self._context() as context:
            return builder.photo_counts(context, "relation", context.lexicon.relations)

    def warm_up(self) -> None:
        """Loads what the first searches would otherwise wait for, the text encoder included."""
        self.search("", facets=True)
        self.class_counts()
        for sentence in ("a person", *(option.query for option in self.suggestions())):
            self.search(sentence, facets=True)

    @contextmanager
    def _context(self) -> Iterator[SearchContext]:
        with self._reader.view() as view:
            yield self._inquiry_of(view)

    def _inquiry_of(self, view: View) -> SearchContext:
        calendar = Calendar(self._today(), view.config.settings.home_hemisphere == "south")
        return SearchContext(self._corpora.open(view.db), lexicon_of(view.vocabulary), calendar)

    def _clues(self, context: SearchContext, meaning: ParsedQuery, notes: list[str]) -> ranking.RankingInputs:
        corpus, encoder, cosine = context.corpus, self._encoder, None
        if encoder and corpus.size:
            prompt = meaning.visual
            try:
                cosine = corpus.cosines(corpus.remember(("embedding", prompt), lambda: encoder.encode(prompt)))
            except TriptychError as error:
                notes.append(f"The photos are not ordered by their look. {error}")
        leaves = Likelihood(context.matcher, context.lexicon).leaves(meaning.condition)
        return ranking.RankingInputs(
            corpus.size, leaves, cosine, [context.matcher.text_scores(says) for says in meaning.loose]
        )


def _position(context: SearchContext, photo_id: str) -> int:
    position = context.corpus.position(photo_id)
    if position is None:
        raise NotFound(f"The library has no photo with the id {photo_id!r}.")
    return position


def _order(
    context: SearchContext, meaning: ParsedQuery, matches: Mask, odds: Scores | None, sort: Sort
) -> NDArray[np.int64]:
    """A key for each photo, highest first: matches, then the look-alikes that pass the most filters."""
    corpus = context.corpus
    tier = matches.astype(np.int64)
    for part in conjuncts(meaning.condition):
        if not is_visual(part) and part not in meaning.loose:
            tier += context.matcher.photos(part)

    def by_date() -> NDArray[np.int64]:
        """The undated come last either way."""
        moments = corpus.moments
        return np.unique(
            np.where(moments > 0, -moments if sort == "oldest" else moments, -(10**15)), return_inverse=True
        )[1]

    grades = None if odds is None else _graded(odds)
    if grades is None or sort != "relevance":
        dates = corpus.remember(("by date", sort == "oldest"), by_date)
        grades = dates if grades is None else np.where(matches, dates, grades)
    return _unique(tier << 28 | grades)


def _graded(scores: Scores) -> NDArray[np.int64]:
    """In the same order, in 28 bits."""
    return ((np.clip(scores, -127, 127).astype(np.float64) + 128) * 2**20).astype(np.int64)


def _unique(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """With no ties, so that pages neither overlap nor leave gaps."""
    return keys << 26 | np.arange(len(keys))[::-1]


def _page(keys: NDArray[np.int64], offset: int, limit: int) -> Positions:
    end = min(offset + limit, len(keys))
    if offset >= end:
        return np.empty(0, np.intp)
    leading = np.argpartition(-keys, end - 1)[:end]
    page = leading[np.argpartition(-keys[leading], offset)[offset:]]
    return page[np.argsort(-keys[page])]


def _emptied(context: SearchContext, meaning: ParsedQuery) -> BlockingCondition | None:
    """A condition that no photo meets, or else the last one without which there would be matches."""
    chips = [(chip, context.matcher.count(condition)) for chip, condition in meaning.chips if condition]
    suspects = [chip for chip, count in chips if not count] + [chip for chip, count in reversed(chips) if count]
    for chip in suspects[:_SUSPECTS]:
        if count := context.count(chip.without):
            return BlockingCondition(chip.label, chip.without, count)
    return BlockingCondition(suspects[0].label, suspects[0].without, 0) if suspects else None
