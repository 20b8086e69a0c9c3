"""Gathers what a query's photos are ranked by, and lists its matches."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, get_args

import numpy as np

from kg.model.collections import Mark
from kg.search.collections import asks_for_hidden
from kg.search.context import SearchContext
from kg.search.english.describe import look_from
from kg.search.errors import SearchError
from kg.search.evaluate import paging, ranking
from kg.search.evaluate.probabilities import leaves_of
from kg.search.index.collections import as_numbers
from kg.search.index.postings import Positions, Scores
from kg.search.query import Query, all_of, is_visual, looks_in, wanted, weighed_in
from kg.search.results import Sort
from kg.search.weighing import is_brief

if TYPE_CHECKING:
    from kg.reader import View


def relevance(context: SearchContext, query: Query, photos: Positions) -> Scores | None:
    """Of some photos, which are in order. None where the query says nothing of how a photo looks."""
    look = look_from(query, context.names) if query.look is None else query.look
    if not look:
        return None
    scorer, whole = context.matcher.looks, weighed_in(query.condition)
    brief = whole is not None and is_brief(whole)  # Its few facts order the photos better than its look does.
    if whole:
        look = whole.look.text if brief else ""
    else:
        # Each text costs a run of the encoder, so the looks that were needed for the matches stand for the sentence.
        seen = all_of(filter(is_visual, wanted(query.condition)))
        look = next((one.text for one in looks_in(seen)), look)
    comparing = scorer.start_cosines(look, photos) if look else None
    leaves = leaves_of(context.matcher, context.lexicon, query.matching, photos)
    whole_look = scorer.scores(whole.look.text).take(photos) if whole and not brief else None
    cosine = comparing.result() if comparing else None
    return ranking.log_odds(ranking.RankingInputs(len(photos), leaves, cosine, whole_look))


def ceiling(context: SearchContext, query: Query) -> Scores | None:
    """For each photo, a score that its relevance does not exceed. A long description's facts only lower its look's."""
    whole = weighed_in(query.condition)
    return context.matcher.looks.scores(whole.look.text) if whole and not is_brief(whole) else None


def every_match(context: SearchContext, view: View, query: Query, sort: Sort, scored: bool) -> paging.Page:
    """The index may be a moment behind the record, and a photo that was just hidden must not be handed on."""
    check_sort(sort)
    odds = partial(relevance, context, query) if scored or sort == "relevance" else lambda _: None
    found = paging.page_of(context.matcher, query, sort, 0, context.matcher.count(query.matching), odds)
    if asks_for_hidden(query.condition):
        return found
    hidden = as_numbers(view.records.collections.marked(Mark.HIDDEN).photos)
    kept = ~np.isin(context.index.collections.ids[found.photos], hidden)
    return paging.Page(found.photos[kept], None if found.odds is None else found.odds[kept])


def check_sort(sort: Sort) -> None:
    if sort not in get_args(Sort):
        raise SearchError(f"Photos can be sorted by: {', '.join(get_args(Sort))}.")
