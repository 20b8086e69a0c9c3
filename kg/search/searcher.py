"""Searches a library. This is the package's front door."""

from __future__ import annotations

import gc
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import date
from functools import cache, partial
from typing import TYPE_CHECKING, cast

import numpy as np

from kg.errors import NotFound
from kg.model.named_individuals import NamedIndividual, NameSuggestion
from kg.model.photo_graph import photo_iri
from kg.protocols import Embedding, TextEncoder
from kg.search.assist import albums, builder, completion, maps, people
from kg.search.assist.chips import blocking_condition, chips_of, label_of
from kg.search.assist.facets import facets_of
from kg.search.assist.preloading import preload
from kg.search.assist.suggestions import suggest
from kg.search.collections import built_in
from kg.search.context import SearchContext
from kg.search.edits import parts_of
from kg.search.english import dictionary
from kg.search.english.labels import label
from kg.search.english.lexicon import lexicon_of
from kg.search.english.periods import Calendar
from kg.search.english.world_places import world_place
from kg.search.errors import SearchError
from kg.search.evaluate import explain_match, paging
from kg.search.evaluate.collections import settled, with_own_order
from kg.search.evaluate.console_scores import console_scores
from kg.search.evaluate.stacking import FoldedStacks, asks_for_each
from kg.search.evaluate.to_sparql import SpecialCases, to_sparql
from kg.search.index.collections import as_ids
from kg.search.index.reader import IndexLoader
from kg.search.query import EVERY_PHOTO, InArea, Query, all_of, looks_in, weighed_in
from kg.search.query_json import to_json
from kg.search.relevance import ceiling, check_sort, every_match, relevance
from kg.search.results import Album, Builder, Evidence, Hit, Marks, Option, Results, Sort, Tree
from kg.search.understanding import Asked, as_meant, certain, understood, without_typos
from kg.sparql.looks import LookScores, LookText

if TYPE_CHECKING:
    from kg.reader import Reader, View

MAX_LIMIT = 1000


class Searcher:
    """Searches one library. Safe to share between threads.

    Without an encoder no look matches, and look-alikes are ordered by the graph's evidence alone.
    """

    def __init__(
        self, reader: Reader, encoder: TextEncoder | None = None, today: Callable[[], date] = date.today
    ) -> None:
        self._reader, self._encoder, self._today = reader, encoder, today
        self._loader = IndexLoader()

    def search(
        self,
        asked: Asked,
        limit: int = 100,
        offset: int = 0,
        sort: Sort = "relevance",
        facets: bool = False,
        open_places: Collection[str] = (),
        as_typed: bool = False,
        stacks: bool = False,
    ) -> Results:
        """Matches first, then look-alikes, which are always in order of relevance. `stacks` folds near-duplicates."""
        if not 0 <= limit <= MAX_LIMIT or offset < 0:
            raise SearchError(f"The limit must be from 0 to {MAX_LIMIT}, and the offset cannot be negative.")
        check_sort(sort)
        with self._context() as context:
            parsed = understood(context, asked)
            if as_typed and parsed.respelling:
                parsed = understood(context, parsed.respelling.query)
            index, query, notes = context.index, parsed.query, list(parsed.notes)
            whole = weighed_in(query.condition)
            comparing = context.matcher.looks.start_cosines(whole.look.text) if whole else None
            chips = chips_of(context, parsed)
            if comparing:
                comparing.result()
            matches = context.matcher.photos(query.matching)
            total = index.frames.count(matches)
            folded = FoldedStacks(index, matches) if stacks and not asks_for_each(query.condition) else None
            odds, covered = partial(relevance, context, query), folded.covered if folded else None
            page = paging.page_of(context.matcher, query, sort, offset, limit, odds, covered, ceiling(context, query))
            notes += filter(None, [*context.names.albums.unknown_in(query.condition), context.matcher.looks.problem])
            photos = context.matcher.count(EVERY_PHOTO)
            return Results(
                understood=label(query.matching),
                query=parsed.sentence,
                tree=to_json(query),
                sparql=to_sparql(query.matching, _special_cases(context)),
                total=total,
                results=albums.marked_hits(index, page.photos, matches, page.scores, folded),
                photos=photos,
                hidden=context.of_all.count(EVERY_PHOTO) - photos,
                chips=tuple(chip for chip, _ in chips),
                notes=tuple(notes),
                loose_words=tuple(look.text for look in looks_in(query.condition)),
                emptied=blocking_condition(context, chips) if photos and not total else None,
                respelling=parsed.respelling,
                facets=facets_of(context, parsed, open_places) if facets else None,
                album=albums.album_in(context, query.condition) if facets else None,
                in_own_order=with_own_order(query) is not None,
                folded=folded.counts(total, photos) if folded else None,
            )

    def matches(self, asked: Asked, sort: Sort | None = None) -> list[str]:
        """The ids of every match, to be acted on. Nobody sees them first, so nothing is guessed.

        With no `sort`, an album keeps its own order and other matches go oldest first.
        """
        with self._reader.view() as view, self._context_of(view) as context:
            query = certain(context, asked)
            sort = ("relevance" if with_own_order(query) else "oldest") if sort is None else sort
            return as_ids(context.index.collections.ids[every_match(context, view, query, sort, scored=False).photos])

    def matching_hits(self, asked: Asked, sort: Sort = "relevance") -> tuple[Hit, ...]:
        """The same photos as `matches`, each as a search lists it."""
        with self._reader.view() as view, self._context_of(view) as context:
            query = certain(context, asked)
            page = every_match(context, view, query, sort, scored=True)
            return albums.marked_hits(context.index, page.photos, context.matcher.photos(query.matching), page.scores)

    def extent(self, asked: Asked) -> maps.MapExtent:
        with self._context() as context:
            return maps.extent_of(context, understood(context, asked).query)

    def clusters(self, asked: Asked, area: InArea, zoom: int) -> list[maps.MapCluster]:
        with self._context() as context:
            return maps.clusters_of(context, understood(context, asked).query, area, zoom)

    def with_area(self, asked: Asked, area: InArea) -> str:
        with self._context() as context:
            return maps.with_area(context, understood(context, asked), area)

    def among_hidden(self, asked: Asked) -> Tree:
        """The same search, of the hidden photos."""
        with self._context() as context:
            query = as_meant(context, asked).query
            return to_json(Query(all_of([built_in("hidden"), query.matching])))

    def albums(self, *, saved: bool = True) -> list[Album]:
        """In order of name, with or without the `saved` searches."""
        with self._context() as context:
            return albums.albums_of(context, saved)

    def built_in_albums(self) -> list[Album]:
        with self._context() as context:
            return albums.built_in_albums(context)

    def album(self, name: str) -> Album:
        with self._context() as context:
            return albums.album_called(context, name)

    def album_photos(self, name: str) -> list[Hit]:
        with self._context() as context:
            return albums.photos_of(context, name)

    def sentence_to_save(self, name: str, sentence: str) -> str:
        """Refuses a sentence that cannot be searched, holds a typo, or would make the saved search depend on itself."""
        with self._context() as context:
            known = (row.name for row in context.index.collections.albums.values() if row.id == name)
            parsed = context.names.album_reader.read(next(known, name), sentence, mend=True)
            if not parsed.sentence:
                raise SearchError("Give a search to save.")
            return without_typos(parsed, "it was not saved").sentence

    def stacks(self) -> list[list[Hit]]:
        with self._context() as context:
            return albums.stacks_of(context.index)

    def marks(self, photo_id: str) -> Marks:
        with self._context() as context:
            return albums.marks_of(context.of_all.index, _position(context, photo_id))

    def complete(self, text: str, limit: int = 10) -> list[Option]:
        with self._context() as context:
            return completion.complete(context, text, limit)

    def builder(
        self, subject: str | None = None, predicate: str | None = None, object: str | None = None, within: Asked = ""
    ) -> Builder:
        """The slots replace a part of the search `within`. If none is given, not even as "", they show that part."""
        with self._context() as context:
            search, slots = understood(context, within).query, (subject, predicate, object)
            if search != Query():  # The cache cannot tell an answer's size, so it keeps only the commonest kind.
                return builder.build(context, search, *slots)
            return context.cached(("builder", slots), lambda: builder.build(context, search, *slots))

    def suggestions(self, limit: int = 12) -> list[Option]:
        with self._context() as context:
            return list(context.cached(("suggestions", limit), lambda: suggest(context, limit)))

    def similar(
        self, like: str | Embedding, limit: int = 24, within: Asked = "", frame: int | None = None
    ) -> list[Hit]:
        """The matches of `within` that look most like a photo, given by its id, or like any picture."""
        with self._context() as context:
            index = context.index
            position = _position(context, like, frame) if isinstance(like, str) else None
            vector, embedder = index.embedding(position) if position is not None else cast(Embedding, like)
            others = index.embedded_by(embedder) & context.matcher.photos(certain(context, within).matching)
            if position is not None:
                others[index.frames.of(position)] = False
            photos = np.flatnonzero(others)
            cosines = index.cosines(vector, embedder, photos)
            at = paging.page(paging.by_score(index, photos, cosines), 0, min(limit, MAX_LIMIT))
            return list(albums.marked_hits(index, photos[at], np.zeros(index.size, bool), cosines[at]))

    def evidence(self, photo_id: str, asked: Asked, frame: int | None = None) -> Evidence:
        """Of a video, in one frame: that which is given, or else the one that a search would show."""
        with self._reader.view() as view, self._context_of(view) as context:
            query = understood(context, asked).query
            if frame is None:
                position = _best_position(context, photo_id, query)
            else:
                position = _position(context, photo_id, frame)
            frame = context.index.frames.number(position)
            own = partial(settled, context.of_all.index, position)
            parts = [(label_of(part.node), own(part.condition)) for part in parts_of(query)]
            scores = cache(lambda *text: _look_scores(context, text, position, photo_iri(photo_id, frame)))
            return explain_match.gather(
                view.store,
                photo_id,
                frame,
                own(query.matching),
                parts,
                lambda iri, *text: scores(*text).get(iri),
                _special_cases(context),
            )

    def look_scores(self, texts: list[LookText]) -> LookScores:
        """What `tr:looksLike` gives for each text."""
        with self._reader.view() as view, self._context_of(view) as context:
            return console_scores(context.index, context.matcher.looks, texts, view.snapshot)

    def people(self) -> list[NamedIndividual]:
        """Every named person and pet, hidden or not, the most photographed first."""
        with self._context() as context:
            return list(context.cached("people", lambda: people.individuals(context)))

    def person(self, name: str) -> NamedIndividual:
        with self._context() as context:
            return people.individual_called(context, name)

    def name_suggestions(self, name: str, limit: int = 60) -> list[NameSuggestion]:
        """Unnamed things that look like an individual, likeliest first."""
        with self._reader.view() as view, self._context_of(view) as context:
            return people.suggestions_for(context, view.store, name, limit)

    def class_counts(self) -> dict[str, int]:
        with self._context() as context:
            return builder.photo_counts(context, "class", context.lexicon.classes)

    def relation_counts(self) -> dict[str, int]:
        with self._context() as context:
            return builder.photo_counts(context, "relation", context.lexicon.relations)

    def warm_up(self) -> None:
        """Loads what the first searches would otherwise wait for, the text encoder included."""
        self.search("", facets=True)
        with self._context() as context:
            context.matcher.looks.load()
        dictionary.load()
        world_place("")
        self.class_counts()
        with self._context() as context:
            preload(context)
        for sentence in ("a person", *(option.query for option in self.suggestions())):
            self.search(sentence, facets=True)
        gc.collect()
        gc.freeze()  # Else the collector walks the word lists now and then, in the middle of a search.

    @contextmanager
    def _context(self) -> Iterator[SearchContext]:
        with self._reader.view() as view, self._context_of(view) as context:
            yield context

    @contextmanager
    def _context_of(self, view: View) -> Iterator[SearchContext]:
        calendar = Calendar(self._today(), view.config.settings.home_hemisphere == "south")
        context = SearchContext(
            self._loader.open(view.db), lexicon_of(view.vocabulary), calendar, self._encoder, view.people
        )
        try:
            yield context
        finally:
            if context.looks_failed:
                context.index.forget()


def _special_cases(context: SearchContext) -> SpecialCases:
    matcher = context.matcher
    return SpecialCases(
        matcher.rejected_terms(),
        bool(matcher.lacking_attributes().any()),
        not matcher.index.shown.all(),
        matcher.index.frames.any_video,
        context.has_loose_facts,
    )


def _look_scores(context: SearchContext, text: LookText, position: int, iri: str) -> dict[str, float]:
    """By IRI: of one photo or frame, and of the things that have a score of their own."""
    whole, regions = context.matcher.looks.scores(*text), context.matcher.looks.of_regions(*text)
    return {iri: float(whole[position])} | dict(zip(regions.iris, regions.score.tolist(), strict=True))


def _best_position(context: SearchContext, photo_id: str, query: Query) -> int:
    positions = context.index.frames.of(_position(context, photo_id))
    if len(positions) == 1:
        return int(positions[0])
    context.matcher = context.of_all  # The video may be hidden.
    return paging.best_frame(context.matcher, query, positions, partial(relevance, context, query))


def _position(context: SearchContext, photo_id: str, frame: int | None = None) -> int:
    position = context.index.position(photo_id)
    if position is None:
        raise NotFound(f"The library has no photo with the id {photo_id!r}.")
    if not 0 <= (frame or 0) < len(context.index.frames.of(position)):
        raise NotFound(f"It has no frame {frame}.")
    return position + (frame or 0)
