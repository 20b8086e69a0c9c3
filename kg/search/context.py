"""Everything needed to ask questions of one state of a library."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from kg.model.people import NO_EDITS, PeopleDirectory
from kg.protocols import TextEncoder
from kg.search.english.describe import describe
from kg.search.english.lexicon import Lexicon
from kg.search.english.parse import ParsedQuery, parse
from kg.search.english.periods import Calendar
from kg.search.evaluate.by_index import Matcher
from kg.search.evaluate.look_scores import LookScorer
from kg.search.index.cache import Value
from kg.search.index.reader import IndexReader
from kg.search.names import LibraryNames
from kg.search.query import Query


class SearchContext:
    """The index, its matcher and the library's names, for the length of one request."""

    def __init__(
        self,
        index: IndexReader,
        lexicon: Lexicon,
        calendar: Calendar,
        encoder: TextEncoder | None = None,
        people: PeopleDirectory = NO_EDITS,
    ) -> None:
        self.index, self.lexicon, self.calendar = index, lexicon, calendar
        self.matcher = Matcher(index, LookScorer(index, encoder))
        self.names = LibraryNames(self.matcher, lexicon, calendar, people)
        self.people = people

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """As `IndexReader.cached`, for a value that also depends on the vocabulary, the date or other names."""
        return self.index.cached((key, self.lexicon, self.calendar, self.people), compute)

    def parse(self, text: str) -> ParsedQuery:
        return self.cached(("sentence", text), lambda: parse(text, self.names))

    def describe(self, query: Query) -> str:
        return describe(query, self.names, self.parse)
