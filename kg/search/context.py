"""Everything needed to ask questions of one state of a library."""

from __future__ import annotations

import regex

from kg.search.english.inflection import with_article
from kg.search.english.lexicon import Lexicon
from kg.search.english.periods import MONTHS, Calendar
from kg.search.english.to_query import ParsedQuery, understand
from kg.search.english.word_lists import GRAMMAR, TIMES
from kg.search.evaluate.by_index import Matcher
from kg.search.index.names import LibraryNames, PlaceName, forced
from kg.search.index.reader import IndexReader, Mask
from kg.search.text import key_of
from ontology.vocabulary import Term

_PLAIN_NAME = regex.compile(r"\p{L}[\p{L}\p{M}\d .'’-]+")
_TAKES_THE = regex.compile(r"^(?!The )(?:United |Netherlands$|Philippines$|Bahamas$|Maldives$|.*(?:Republic|Islands))")


class SearchContext:
    """Whatever is offered with a count is counted as the search for it would be."""

    def __init__(self, corpus: IndexReader, lexicon: Lexicon, calendar: Calendar) -> None:
        self.corpus, self.lexicon, self.calendar = corpus, lexicon, calendar
        self.matcher = Matcher(corpus)
        self.holdings = LibraryNames(self.matcher)

    def understand(self, sentence: str) -> ParsedQuery:
        key = ("sentence", sentence, self.lexicon, self.calendar)
        return self.corpus.remember(key, lambda: understand(sentence, self.lexicon, self.holdings, self.calendar))

    def photos(self, sentence: str) -> Mask:
        return self.matcher.photos(self.understand(sentence).condition)

    def count(self, sentence: str) -> int:
        key = ("count", sentence, self.lexicon, self.calendar)
        return self.corpus.remember(key, lambda: self.matcher.count(self.understand(sentence).condition))

    def thing_phrase(self, kind: Term) -> str:
        return with_article(kind) if not self.holdings.places(key_of(kind.label)) else forced("thing", kind.label)

    def relation_phrase(self, subject: Term, predicate: Term, target: Term) -> str:
        return f"{self.thing_phrase(subject)} {predicate.participle or predicate.label} {self.thing_phrase(target)}"

    def season_phrase(self, season: str) -> str:
        return f"in {season}" if season in TIMES else forced("season", season)

    def place_phrase(self, place: PlaceName) -> str:
        """Plainly, where that can mean nothing else."""
        key, holdings = key_of(place.label), self.holdings
        common_word = key in self.lexicon.nouns and place.kind != "country"
        other_sense = common_word or key in GRAMMAR or key in TIMES or key.title() in MONTHS or holdings.labelled([key])
        plain = not other_sense and _PLAIN_NAME.fullmatch(place.label) and holdings.places(key)[:1] == [place]
        article = "the " if place.kind == "country" and _TAKES_THE.search(place.label) else ""
        return f"in {article + place.label if plain else place.forced}"
