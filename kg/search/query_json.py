"""The JSON form of a query tree, which docs/search-trees.md describes.

It names things as a person would, so a saved tree stays good as the library grows. Each class here is one JSON object.
"""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Literal, assert_never

import msgspec
from msgspec import Meta, Struct
from pyoxigraph import NamedNode

from kg.model.fields import SEARCH_FIELDS
from kg.search.areas import in_area
from kg.search.collections import built_in, in_stack
from kg.search.english.field_words import has_field
from kg.search.english.labels import date_parts, dates_label, of_kind, values_label
from kg.search.english.names import Names, people_named, text_contains
from kg.search.english.parse import MAX_CHARACTERS, MAX_WORDS
from kg.search.english.picture_words import with_picture_words
from kg.search.english.traits import looks
from kg.search.errors import SearchError
from kg.search.query import (
    EARLIEST,
    EVERY_PHOTO,
    LATEST,
    And,
    Attribute,
    CollectionKind,
    Condition,
    Count,
    Dated,
    Entity,
    FieldIn,
    HasField,
    InArea,
    InCollection,
    Link,
    Looks,
    Not,
    OfKind,
    Or,
    Query,
    Shows,
    Side,
    Strictness,
    TakenIn,
    TextContains,
    Weighed,
    Within,
    all_of,
    any_of,
)
from kg.search.results import Tree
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

_Text = Annotated[str, Meta(max_length=MAX_CHARACTERS)]
_Names = Annotated[list[_Text], Meta(max_length=60)]
_Number = Annotated[int, Meta(ge=0, le=1000)]


class _Object(Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class _Thing(_Object):
    kinds: _Names = []
    links: list[_Relation | _Side] = []
    traits: list[_Attribute | _Looks] = []
    named: Annotated[list[_Text], Meta(min_length=1)] | None = None


class _Attribute(_Object, tag="attribute"):
    names: Annotated[list[_Text], Meta(min_length=1, max_length=60)]
    negated: bool = False


class _Looks(_Object, tag="looks"):
    text: Annotated[str, Meta(min_length=1, max_length=MAX_CHARACTERS)]
    strictness: Strictness = "usual"


class _Relation(_Object, tag="relation"):
    predicates: Annotated[list[_Text], Meta(min_length=1, max_length=60)]
    target: _Thing = msgspec.field(default_factory=_Thing)
    inverse: bool = False
    negated: bool = False
    assumed: bool = False


class _Side(_Object, tag="side"):
    side: Literal["left", "right"]
    target: _Thing
    negated: bool = False


class _Shows(_Object, tag="shows"):
    thing: _Thing


class _Count(_Object, tag="count"):
    thing: _Thing
    least: _Number = 0
    most: _Number | None = None


class _Field(_Object, tag="field"):
    field: _Text
    values: list[str | int]


class _Has(_Object, tag="has"):
    field: _Text


class _Place(_Object, tag="place"):
    iri: str | None = None
    name: _Text | None = None


class _Area(_Object, tag="area"):
    south: float
    west: float
    north: float
    east: float


class _Collection(_Object, tag="collection"):
    kind: CollectionKind
    name: _Text = ""


class _Date(_Object, tag="date"):
    since: _Text | None = None
    until: _Text | None = None


class _Words(_Object, tag="text"):
    text: _Text
    exact: bool = False
    within: Within = "any"


class _Kind(_Object, tag="kind"):
    name: _Text


class _Weighed(_Object, tag="weighed"):
    part: _Condition
    look: _Looks


class _Not(_Object, tag="not"):
    part: _Condition


class _And(_Object, tag="and"):
    parts: Annotated[list[_Condition], Meta(min_length=1)]


class _Or(_Object, tag="or"):
    parts: Annotated[list[_Condition], Meta(min_length=1)]
    name: _Text = ""


_Condition = (
    _Shows
    | _Count
    | _Field
    | _Has
    | _Place
    | _Area
    | _Collection
    | _Date
    | _Words
    | _Kind
    | _Looks
    | _Weighed
    | _Not
    | _And
    | _Or
)


class _Query(_Object):
    where: _Condition | None = None
    verbatim: _Words | None = None
    look: _Text | None = None


def to_json(query: Query) -> Tree:
    where = None if query.condition == EVERY_PHOTO else _written(query.condition)
    verbatim = _written_text(query.verbatim) if query.verbatim else None
    return msgspec.to_builtins(_Query(where, verbatim, query.look))


def from_json(tree: object, names: Names) -> Query:
    """Raises `SearchError`, saying what is wrong, for anything that is no tree or is past a limit."""
    _check_size(tree)
    try:
        given = msgspec.convert(tree, _Query)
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


def _written(condition: Condition) -> _Condition:
    match condition:
        case Shows(entity):
            return _Shows(_written_thing(entity))
        case Count(entity, least, most):
            return _Count(_written_thing(entity), least, most)
        case FieldIn(_, field, values):
            return _Field(field, [int(value) if SEARCH_FIELDS[field].numeric else value for value in values])
        case HasField(_, field):
            return _Has(field)
        case TakenIn(_, iri):
            return _Place(iri)
        case InArea(_, south, west, north, east):
            return _Area(south, west, north, east)
        case InCollection(_, kind, name):
            return _Collection(kind, name)
        case Dated(_, first, last):
            since, until = _iso(date_parts(first, 1, 1)), _iso(date_parts(last, 12, 31))
            return _Date(None if first == EARLIEST else since, None if last == LATEST else until)
        case TextContains():
            return _written_text(condition)
        case OfKind(_, term):
            return _Kind(term.name)
        case Looks(text, _, strictness):
            return _Looks(text, strictness)
        case Weighed(part, look):
            return _Weighed(_written(part), _Looks(look.text, look.strictness))
        case Not(part):
            return _Not(_written(part))
        case And(parts):
            return _And(list(map(_written, parts)))
        case Or(parts, name):
            return _Or(list(map(_written, parts)), name)
    assert_never(condition)


def _written_text(text: TextContains) -> _Words:
    return _Words(text.text, text.exact, text.within)


def _written_thing(entity: Entity) -> _Thing:
    return _Thing(
        _names_of(entity.kinds),
        list(map(_written_link, entity.links)),
        list(map(_written_trait, entity.traits)),
        list(entity.named.values or [entity.named.name]) if entity.named else None,
    )


def _written_trait(trait: Attribute | Looks) -> _Attribute | _Looks:
    if isinstance(trait, Looks):
        return _Looks(trait.text, trait.strictness)
    return _Attribute([term.name for term in trait.terms], trait.negated)


def _written_link(link: Link | Side) -> _Relation | _Side:
    match link:
        case Link(predicates, target, inverse, negated, assumed):
            return _Relation(_names_of(predicates), _written_thing(target), inverse, negated, assumed)
        case Side(side, target, negated):
            return _Side(side, _written_thing(target), negated)
    assert_never(link)


def _names_of(terms: tuple[Term, ...]) -> list[str]:
    return [term.name for term in terms]


def _iso(parts: tuple[int, ...]) -> str:
    return "-".join(f"{part:0{2 if at else 4}}" for at, part in enumerate(parts))


class _TreeReader:
    """Looks up the names in a tree of the right shape."""

    def __init__(self, names: Names) -> None:
        self._names, self._lexicon = names, names.lexicon
        self._texts: set[str] = set()

    def condition(self, given: _Condition) -> Condition:
        match given:
            case _Shows():
                return Shows(self._entity(given.thing))
            case _Count():
                if given.most is not None and given.most < given.least:
                    raise SearchError(f"A count cannot be at least {given.least} and at most {given.most}.")
                return Count(self._entity(given.thing), given.least, given.most)
            case _Field():
                return _field_in(given)
            case _Has():
                return has_field(readable(given.field))
            case _Place():
                return self._place(given)
            case _Area():
                return in_area(given.south, given.west, given.north, given.east)
            case _Collection():
                return self._collection(given)
            case _Date():
                first = EARLIEST if given.since is None else _day(given.since, 1, 1)
                last = LATEST if given.until is None else _day(given.until, 12, 31)
                return Dated(dates_label(first, last), first, last)
            case _Words():
                return self.text(given)
            case _Kind():
                return of_kind(self._attribute(given.name, of_photo=True))
            case _Looks():
                return self._looks(given)
            case _Weighed():
                return weighed(self.condition(given.part), self._looks(given.look), self._lexicon)
            case _Not():
                return Not(self.condition(given.part))
            case _And():
                return all_of(map(self.condition, given.parts))
            case _Or():
                either = any_of(map(self.condition, given.parts), name := readable(given.name))
                return Or((either,), name) if name and not isinstance(either, Or) else either
        assert_never(given)

    def text(self, given: _Words) -> TextContains:
        return text_contains(self._names, readable(given.text), given.exact, given.within)

    def _looks(self, given: _Looks, kinds: tuple[Term, ...] = ()) -> Looks:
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

    def _trait(self, given: _Attribute | _Looks, kinds: tuple[Term, ...]) -> Attribute | Looks:
        if isinstance(given, _Looks):
            return self._looks(given, kinds)
        return Attribute(tuple(self._attribute(name, of_photo=False) for name in given.names), given.negated)

    def _entity(self, given: _Thing, depth: int = 1) -> Entity:
        if given.links and depth > MAX_LINK_DEPTH:
            raise SearchError(f"A query tree can nest links {MAX_LINK_DEPTH} deep at most.")
        links = tuple(self._link(link, self._entity(link.target, depth + 1)) for link in given.links)
        kinds = _terms(self._lexicon.classes, given.kinds, "class")
        named = people_named(map(readable, given.named)) if given.named else None
        return Entity(kinds, links, tuple(self._trait(trait, kinds) for trait in given.traits), named)

    def _link(self, given: _Relation | _Side, target: Entity) -> Link | Side:
        match given:
            case _Relation():
                predicates = _terms(self._lexicon.relations, given.predicates, "relation")
                return Link(predicates, target, given.inverse, given.negated, given.assumed)
            case _Side():
                return Side(given.side, target, given.negated)
        assert_never(given)

    def _collection(self, given: _Collection) -> InCollection:
        if given.kind == "album":
            return self._names.album(readable(given.name))
        return in_stack(given.name) if given.kind == "stack" else built_in(given.kind)

    def _place(self, given: _Place) -> TakenIn:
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


def _field_in(given: _Field) -> FieldIn:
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
