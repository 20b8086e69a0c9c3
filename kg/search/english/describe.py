"""A query tree to English that `parse` reads back as the same tree.

A name may have several senses in one library, so the plainest wording of a filter or a look is kept only if
`parse` confirms it. Else it gets a prefix.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import assert_never

from kg.search.areas import area_wording
from kg.search.collections import forcing
from kg.search.edits import equivalent
from kg.search.english.entity_wording import EntityWording
from kg.search.english.labels import dates_label, label, values_label
from kg.search.english.names import Names, or_keyword, text_contains
from kg.search.english.parse import ParsedQuery, parse
from kg.search.english.readings import prefixed, prefixed_place, quoted
from kg.search.english.whole_sentence import look_of, with_match
from kg.search.errors import SearchError
from kg.search.places import PlaceName
from kg.search.query import (
    And,
    Condition,
    Count,
    Dated,
    FieldIn,
    Filter,
    HasField,
    InArea,
    InCollection,
    Looks,
    Not,
    OfKind,
    Or,
    Query,
    Shows,
    TakenIn,
    TextContains,
    Weighed,
    all_of,
    conjuncts,
    is_visual,
    looks_in,
    wanted,
    weighed_in,
)
from kg.search.text import key_of
from kg.search.weighing import description_in
from ontology.english import is_countable

Read = Callable[[str], ParsedQuery]

_TAKES_THE = re.compile(r"^(?!The )(?:United |Netherlands$|Philippines$|Bahamas$|Maldives$|.*(?:Republic|Islands))")
_EXACTLY = "; match:exactly"
_LIST_WORD = re.compile(r"\b(?:and|or)\b")


def describe(query: Query, names: Names, read: Read | None = None) -> str:
    """The sentence for a query, or the nearest where English has none. `read` is `parse` with a cache before it."""
    read = read or (lambda text: parse(text, names))
    if _is_simple(query.condition):
        return _SentenceWriter(query, names, read, plain_looks=False).sentence()
    condition, whole = query.condition, weighed_in(query.condition)
    if whole:
        others = Query(all_of(part for part in conjuncts(condition) if part != whole))
        first = with_match(whole.look.text, whole.look.strictness)
        if not _means(read, first, Query(whole)):
            plain = _SentenceWriter(Query(whole.part), names, read, plain_looks=True).sentence()
            first = with_match(plain, whole.look.strictness)
        return "; ".join(filter(None, [first, _unweighed(others, names, read, "")]))
    return _unweighed(query, names, read, _EXACTLY * bool(description_in(condition)))


def _is_simple(condition: Condition) -> bool:
    """A thing, or two and their link, that is not weighed. The builder words hundreds of these at once."""
    if not isinstance(condition, Shows) or condition.entity.traits or len(links := condition.entity.links) > 1:
        return False
    return not any(link.target.links or link.target.traits for link in links) and not description_in(condition)


def _unweighed(query: Query, names: Names, read: Read, ending: str) -> str:
    if looks_in(query.condition):
        plain = _SentenceWriter(query, names, read, plain_looks=True).sentence() + ending
        if _means(read, plain, query):
            return plain
    return _SentenceWriter(query, names, read, plain_looks=False).sentence() + ending


def described(query: Query, names: Names, read: Read) -> ParsedQuery:
    """A tree with its sentence, as if it had been typed."""
    return ParsedQuery(query, describe(Query(query.matching), names, read))


class SentenceExtender:
    """Adds a condition to the user's own sentence. A page of facets does so dozens of times."""

    def __init__(self, parsed: ParsedQuery) -> None:
        self._sentence, self._condition = parsed.sentence, parsed.query.condition
        self._by_look = bool(looks_in(self._condition) or weighed_in(self._condition))
        self._is_description = bool(description_in(self._condition))

    def extended(self, added: Condition, addition: str) -> str:
        """The sentence, and after it the one that `describe` wrote for `added`. It asks for both."""
        # A semicolon keeps the addition out of whatever is compared with a look.
        apart = self._by_look or _LIST_WORD.search(addition) or self._becomes_description(added)
        addition = addition.removesuffix(_EXACTLY) if self._sentence else addition
        return ("; " if apart else ", ").join(filter(None, [self._sentence, addition]))

    def _becomes_description(self, added: Condition) -> bool:
        if isinstance(added, Filter):
            return self._is_description
        return bool(description_in(all_of([self._condition, added])))


def look_from(query: Query, names: Names) -> str:
    """What a photo that matches looks like, for a query that does not say."""
    seen = Query(all_of(filter(is_visual, wanted(query.condition))))
    return look_of(_SentenceWriter(seen, names, lambda text: parse(text, names), plain_looks=True).sentence(), [])


def is_plain_place(place: PlaceName, read: Read) -> bool:
    """Whether its label needs no prefix after "in"."""
    return _means(read, f"in {place_wording(place)}", Query(place.condition))


def place_wording(place: PlaceName) -> str:
    """As it follows "in"."""
    return f"the {place.label}" if place.kind == "country" and _TAKES_THE.search(place.label) else place.label


def _means(read: Read, text: str, query: Query) -> bool:
    try:
        return equivalent(read(text).query, query)
    except SearchError:
        return False


class _SentenceWriter:
    def __init__(self, query: Query, names: Names, read: Read, plain_looks: bool) -> None:
        self._query, self._names, self._read = query, names, read
        self._entities = EntityWording(names, plain_looks)

    def sentence(self) -> str:
        return _listed(self._clauses(conjuncts(self._query.condition)))

    def _clauses(self, conditions: tuple[Condition, ...]) -> list[str]:
        """A place, a time or an absence follows a plain noun with no comma: "a dog in Spain"."""
        clauses, after_noun = list[str](), False
        for condition in conditions:
            text = self._condition(condition)
            if after_noun and isinstance(condition, Filter | Not) and text.startswith(("in ", "without ")):
                clauses[-1] += f" {text}"
            else:
                clauses.append(text)
            after_noun = isinstance(condition, Shows | Count) and not condition.entity.links
        return clauses

    def _text(self, words: TextContains) -> str:
        if words.within == "picture":
            return prefixed("says", words.text)
        if words.within == "own" and text_contains(self._names, words.text, words.exact, "any") != words:
            return prefixed("own", words.text)
        return quoted(words.text) if words.exact else prefixed("text", words.text)

    def _condition(self, condition: Condition) -> str:
        match condition:
            case Shows(entity):
                # The plain noun would also find the photos that have it as a keyword, or with no article, in a title.
                uncounted = (key_of(kind.label) for kind in entity.kinds if not is_countable(kind))
                written = any(self._names.values("word", key.split()[0]) for key in uncounted)
                force = entity == entity.bare and (written or or_keyword(self._names, condition) != condition)
                return self._entities.one(entity, force)
            case Count(entity, least, most):
                return self._entities.counted(entity, least, most)
            case TextContains():
                return self._text(condition)
            case Looks():
                return self._entities.look(condition)
            case Weighed(part):
                return self._condition(part)
            case OfKind(text):
                return text if _means(self._read, text, Query(condition)) else prefixed("kind", text)
            case HasField(_, field):
                return prefixed("has", field)
            case InArea():
                return area_wording(condition)
            case InCollection(worded):
                return (
                    worded
                    if not condition.name and _means(self._read, worded, Query(condition))
                    else forcing(condition)
                )
            case Not(InCollection() as collection):
                return f"not {forcing(collection)}"
            case Not(HasField()):
                return label(condition)
            case FieldIn() | TakenIn() | Dated():
                return self._confirmed(condition) or self._forced(condition)
            case Not(Shows(entity)) if entity == entity.bare and not entity.named:
                return f"without {self._entities.nouns(entity)}"
            case Not(part):
                text = self._condition(part)
                return f"not {text}" if isinstance(part, Filter) and not _LIST_WORD.search(text) else f"not ({text})"
            case And(parts):
                return _listed(self._clauses(parts))
            case Or():
                return self._either(condition)
        assert_never(condition)

    def _either(self, either: Or) -> str:
        first = either.parts[0]
        if isinstance(first, Shows) and not first.entity.links and or_keyword(self._names, first) == either:
            return self._entities.one(first.entity)
        if either.name and (named := self._confirmed(either)):
            return named
        texts = list(map(self._condition, either.parts))
        plain = all(isinstance(part, Filter) for part in either.parts)
        return " or ".join(texts if plain else (f"({text})" for text in texts))

    def _confirmed(self, condition: FieldIn | TakenIn | Dated | Or) -> str | None:
        return next((text for text in self._wordings(condition) if _means(self._read, text, Query(condition))), None)

    def _wordings(self, condition: FieldIn | TakenIn | Dated | Or) -> Iterator[str]:
        """Plainest first."""
        match condition:
            case TakenIn(_, iri):
                if place := self._names.place(iri):
                    yield from (f"in {place_wording(place)}", f"in {prefixed_place(place)}")
            case Dated(worded):
                yield worded
            case FieldIn(worded, field, values):
                yield from (worded, values_label(field, values))
                if condition.name:
                    yield from (prefixed(field, condition.name), prefixed("place", condition.name))
            case Or(parts, name):
                if isinstance(parts[0], FieldIn | TakenIn):
                    yield from self._wordings(parts[0])
                yield from (name, prefixed("keyword", name))
            case _:
                assert_never(condition)

    def _forced(self, condition: FieldIn | TakenIn | Dated) -> str:
        match condition:
            case Dated(_, first, last):
                return dates_label(first, last)
            case TakenIn(_, iri):
                place = self._names.place(iri)
                return prefixed_place(place) if place else prefixed("place", iri)
            case FieldIn(_, field, values):
                if field in ("day", "hour", "minute") and values:
                    return " or ".join(f"{field}:{run}" for run in _runs(values))
                return " or ".join(prefixed(field, value) for value in values) or prefixed("place", "nowhere")
        assert_never(condition)


def _runs(numbers: tuple[str, ...]) -> Iterator[str]:
    """As "0-2" and "23"."""
    for _, pairs in groupby(enumerate(sorted(map(int, numbers))), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        yield "-".join(dict.fromkeys([run[0], run[-1]]))


def _listed(parts: list[str]) -> str:
    """A comma before a list with "and" or "or" would be read as part of that list."""
    return ("; " if any(map(_LIST_WORD.search, parts)) else ", ").join(parts)
