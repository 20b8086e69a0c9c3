"""Reads a query tree from JSON: checks its size and shape, and looks up its names."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from typing import assert_never

import msgspec
from pyoxigraph import NamedNode

from kg.model.fields import SEARCH_FIELDS
from kg.search.areas import in_area
from kg.search.collections import built_in, in_stack
from kg.search.english.field_words import has_field
from kg.search.english.labels import dates_label, of_kind, values_label
from kg.search.english.names import Names, people_named, text_contains
from kg.search.english.parse import MAX_WORDS
from kg.search.english.picture_words import with_picture_words
from kg.search.english.traits import looks
from kg.search.errors import SearchError
from kg.search.query import (
    EARLIEST,
    EVERY_PHOTO,
    LATEST,
    Attribute,
    Condition,
    Count,
    Dated,
    Entity,
    FieldIn,
    InCollection,
    Link,
    Looks,
    Not,
    Or,
    Query,
    Shows,
    Side,
    TakenIn,
    TextContains,
    all_of,
    any_of,
)
from kg.search.query_json.schema import (
    AndJson,
    AreaJson,
    AttributeJson,
    CollectionJson,
    ConditionJson,
    CountJson,
    DateJson,
    FieldJson,
    HasJson,
    KindJson,
    LooksJson,
    NotJson,
    OrJson,
    PlaceJson,
    QueryJson,
    RelationJson,
    ShowsJson,
    SideJson,
    ThingJson,
    WeighedJson,
    WordsJson,
)
from kg.search.text import key_of
from kg.search.weighing import weighed
from ontology.text import readable
from ontology.vocabulary import AttributeTerm, Term

MAX_OBJECTS = 300
MAX_VALUES = 10_000
"""Of any type, in the whole tree."""
MAX_NESTING = 40
"""Of objects and lists."""
MAX_LOOKS = MAX_WORDS
MAX_LINK_DEPTH = 4
"""One more than a sentence can nest, since a passive that is turned round adds a level."""


def from_json(tree: object, names: Names) -> Query:
    """Raises `SearchError`, saying what is wrong, for anything that is no tree or is past a limit."""
    _check_size(tree)
    try:
        given = msgspec.convert(tree, QueryJson)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise SearchError(f"The query tree is not valid: {readable(str(error))[:300]}.") from None
    reader = _TreeReader(names)
    return Query(
        with_picture_words(reader.condition(given.where), names) if given.where else EVERY_PHOTO,
        reader.text(given.verbatim) if given.verbatim else None,
        given.look and readable(given.look),
    )


def _check_size(tree: object) -> None:
    found, objects = [(tree, 1)], 0
    for value, depth in found:
        if isinstance(value, Mapping | list | tuple):
            objects += isinstance(value, Mapping)
            if objects > MAX_OBJECTS or len(found) + len(value) > MAX_VALUES:
                raise SearchError(f"A query tree can hold {MAX_OBJECTS} objects and {MAX_VALUES:,} values at most.")
            if depth > MAX_NESTING:
                raise SearchError(f"A query tree can nest objects and lists {MAX_NESTING} deep at most.")
            found += [(inner, depth + 1) for inner in (value.values() if isinstance(value, Mapping) else value)]


class _TreeReader:
    """Looks up the names in a tree of the right shape."""

    def __init__(self, names: Names) -> None:
        self._names, self._lexicon = names, names.lexicon
        self._texts: set[str] = set()

    def condition(self, given: ConditionJson) -> Condition:
        match given:
            case ShowsJson():
                return Shows(self._entity(given.thing))
            case CountJson():
                if given.most is not None and given.most < given.least:
                    raise SearchError(f"A count cannot be at least {given.least} and at most {given.most}.")
                return Count(self._entity(given.thing), given.least, given.most)
            case FieldJson():
                return _field_in(given)
            case HasJson():
                return has_field(readable(given.field))
            case PlaceJson():
                return self._place(given)
            case AreaJson():
                return in_area(given.south, given.west, given.north, given.east)
            case CollectionJson():
                return self._collection(given)
            case DateJson():
                first = EARLIEST if given.since is None else _day(given.since, 1, 1)
                last = LATEST if given.until is None else _day(given.until, 12, 31)
                return Dated(dates_label(first, last), first, last)
            case WordsJson():
                return self.text(given)
            case KindJson():
                return of_kind(self._attribute(given.name, of_photo=True))
            case LooksJson():
                return self._looks(given)
            case WeighedJson():
                return weighed(self.condition(given.part), self._looks(given.look), self._lexicon)
            case NotJson():
                return Not(self.condition(given.part))
            case AndJson():
                return all_of(map(self.condition, given.parts))
            case OrJson():
                either = any_of(map(self.condition, given.parts), name := readable(given.name))
                return Or((either,), name) if name and not isinstance(either, Or) else either
        assert_never(given)

    def text(self, given: WordsJson) -> TextContains:
        return text_contains(self._names, readable(given.text), given.exact, given.within)

    def _looks(self, given: LooksJson, kinds: tuple[Term, ...] = ()) -> Looks:
        self._texts.add(given.text)
        if len(self._texts) > MAX_LOOKS:
            raise SearchError(f"A query tree can hold {MAX_LOOKS} looks at most.")
        return looks(self._names, readable(given.text), given.strictness, kinds)

    def _attribute(self, name: str, of_photo: bool) -> AttributeTerm:
        term = self._lexicon.attributes.get(name)
        if term is None or (term.group == "photoKind") != of_photo:
            what = "kind of photo" if of_photo else "colour or doing"
            raise SearchError(f"The vocabulary has no {what} named “{readable(name)}”.")
        return term

    def _trait(self, given: AttributeJson | LooksJson, kinds: tuple[Term, ...]) -> Attribute | Looks:
        if isinstance(given, LooksJson):
            return self._looks(given, kinds)
        return Attribute(tuple(self._attribute(name, of_photo=False) for name in given.names), given.negated)

    def _entity(self, given: ThingJson, depth: int = 1) -> Entity:
        if given.links and depth > MAX_LINK_DEPTH:
            raise SearchError(f"A query tree can nest links {MAX_LINK_DEPTH} deep at most.")
        links = tuple(self._link(link, self._entity(link.target, depth + 1)) for link in given.links)
        kinds = _terms(self._lexicon.classes, given.kinds, "class")
        named = people_named(map(readable, given.named)) if given.named else None
        return Entity(kinds, links, tuple(self._trait(trait, kinds) for trait in given.traits), named)

    def _link(self, given: RelationJson | SideJson, target: Entity) -> Link | Side:
        match given:
            case RelationJson():
                predicates = _terms(self._lexicon.relations, given.predicates, "relation")
                return Link(predicates, target, given.inverse, given.negated, given.assumed)
            case SideJson():
                return Side(given.side, target, given.negated)
        assert_never(given)

    def _collection(self, given: CollectionJson) -> InCollection:
        if given.kind == "album":
            return self._names.album(readable(given.name))
        return in_stack(given.name) if given.kind == "stack" else built_in(given.kind)

    def _place(self, given: PlaceJson) -> TakenIn:
        if given.name is not None and given.iri is None:
            if not (places := self._names.places(key_of(given.name))):
                raise SearchError(f"No photo was taken in a place called “{readable(given.name)}”.")
            return places[0].condition
        if given.iri is None or given.name is not None:
            raise SearchError("A place in a query tree has either an “iri” or a “name”.")
        try:
            iri = NamedNode(readable(given.iri)).value
        except ValueError:
            raise SearchError(f"“{readable(given.iri)[:100]}” is not an IRI.") from None
        return place.condition if (place := self._names.place(iri)) else TakenIn(f"in {iri}", iri)


def _terms(known: Mapping[str, Term], names: list[str], what: str) -> tuple[Term, ...]:
    for name in names:
        if name not in known:
            raise SearchError(f"The vocabulary has no {what} named “{readable(name)}”.")
    return tuple(known[name] for name in dict.fromkeys(names))


def _field_in(given: FieldJson) -> FieldIn:
    if given.field not in SEARCH_FIELDS:
        raise SearchError(f"There is no field “{readable(given.field)}”. Choose from: {', '.join(SEARCH_FIELDS)}.")
    numeric = SEARCH_FIELDS[given.field].numeric
    if any(
        isinstance(value, int) != numeric or (isinstance(value, int) and abs(value) > 10**9) for value in given.values
    ):
        raise SearchError(f"The values of “{given.field}” are {'small whole numbers' if numeric else 'text'}.")
    values = tuple(dict.fromkeys(readable(str(value)) for value in given.values))
    return FieldIn(values_label(given.field, values), given.field, values)


def _day(text: str, usual_month: int, usual_day: int) -> int:
    """A year or a month stands for its first or its last day."""
    given = text.count("-")
    try:
        day = msgspec.convert(text + "-01" * (2 - given), date)
    except ValueError:
        raise SearchError(f"“{readable(text)}” is not a date such as 2019, 2019-07 or 2019-07-04.") from None
    return day.year * 10_000 + (day.month if given else usual_month) * 100 + (day.day if given == 2 else usual_day)
