"""Everything needed to ask questions of one state of a library."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from kg.model.people import NO_EDITS, PeopleDirectory
from kg.protocols import TextEncoder
from kg.search.collections import asks_for_hidden
from kg.search.english.describe import describe
from kg.search.english.lexicon import Lexicon
from kg.search.english.parse import ParsedQuery, parse
from kg.search.english.periods import Calendar
from kg.search.evaluate.by_index import Matcher
from kg.search.evaluate.look_scores import LookScorer
from kg.search.index.cache import Value
from kg.search.index.reader import IndexReader
from kg.search.index.schema import WITH_LOOSE_FACTS
from kg.search.names import LibraryNames
from kg.search.query import Query


class SearchContext:
    """The index, its matcher and the library's names, for the length of one request.

    `index` and `matcher` leave hidden photos out, unless `scope_to` is given a search for them. The names are those
    of all photos, so that a sentence means the same either way.
    """

    def __init__(
        self,
        index: IndexReader,
        lexicon: Lexicon,
        calendar: Calendar,
        encoder: TextEncoder | None = None,
        people: PeopleDirectory = NO_EDITS,
    ) -> None:
        self.lexicon, self.calendar, self.people = lexicon, calendar, people
        self.of_all, self._of_shown = (Matcher(i, LookScorer(i, encoder)) for i in (index, index.without_hidden()))
        self.matcher = self._of_shown
        self.names = LibraryNames(self.of_all, lexicon, calendar, people)

    @property
    def index(self) -> IndexReader:
        return self.matcher.index

    @property
    def looks_failed(self) -> bool:
        return self.of_all.looks.failed or self._of_shown.looks.failed

    @property
    def has_loose_facts(self) -> bool:
        """Of some photo, or in the user's ontology."""
        return self.lexicon.has_individuals or self.of_all.index.has(WITH_LOOSE_FACTS)

    def scope_to(self, query: Query) -> None:
        self.matcher = self.of_all if asks_for_hidden(query.condition) else self._of_shown

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """As `IndexReader.cached`, for a value that also depends on the vocabulary, the date or other names."""
        return self.index.cached((key, self.lexicon, self.calendar, self.people), compute)

    def parse(self, text: str) -> ParsedQuery:
        return self.cached(("sentence", text), lambda: parse(text, self.names))

    def describe(self, query: Query) -> str:
        return describe(query, self.names, self.parse)
