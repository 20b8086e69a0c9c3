"""The query tree, which is search's interface: conditions on a photo.

Whatever reads a tree ends its `match` with `assert_never`, so mypy names each place that a new node needs.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, assert_never

from kg.model.people import person_key
from ontology.vocabulary import AttributeTerm, Term

SIDE_MARGIN = 0.1
"""How far apart two centres must be, as a share of the photo's width, for one to be left of the other."""
NAMED_SIDE_MARGIN = 0.02
"""The same for two named individuals, who may stand side by side in a large group."""
EARLIEST, LATEST = 1_01_01, 9999_12_31
"""The ends of a `Dated` that is open on that side."""

Strictness = Literal["loose", "usual", "strict"]
CollectionKind = Literal["album", "albums", "favourites", "hidden", "duplicates", "copies", "stack"]
Within = Literal["own", "picture", "any"]
"""Which texts of a photo: those of the file and the user, those read in the picture, or both."""


@dataclass(frozen=True)
class Entity:
    """An individual in the photo, of any one of `kinds`, or of any kind where there are none.

    Derive one from another by `with_links`, `with_traits` or `dataclasses.replace`, which keep every other field.
    """

    kinds: tuple[Term, ...] = ()
    links: tuple[Link | Side, ...] = ()
    traits: tuple[Attribute | Looks, ...] = ()
    named: FieldIn | None = None
    """It is known to be one of the people or pets that this condition on the field "person" lists."""

    def with_links(self, *links: Link | Side) -> Entity:
        """The same individual with these links in place of its own."""
        return self if links == self.links else replace(self, links=links)

    def with_traits(self, *traits: Attribute | Looks) -> Entity:
        """The same individual with these traits in place of its own."""
        return self if traits == self.traits else replace(self, traits=traits)

    @property
    def bare(self) -> Entity:
        """Any individual of its kinds and names."""
        return self.with_links().with_traits()


@dataclass(frozen=True)
class Attribute:
    """The individual has any one of these colours or doings."""

    terms: tuple[AttributeTerm, ...]
    negated: bool = False


@dataclass(frozen=True)
class Link:
    """The individual has any one of `predicates` to a `target`."""

    predicates: tuple[Term, ...]
    target: Entity
    inverse: bool = False
    """The target is the relation's subject."""
    negated: bool = False
    assumed: bool = False
    """The target is the whole scene, such as a kitchen, so whatever is in the photo is in it."""


@dataclass(frozen=True)
class Side:
    """The individual is to the left or the right of a `target`, as the viewer sees them."""

    side: Literal["left", "right"]
    target: Entity
    negated: bool = False


@dataclass(frozen=True)
class Shows:
    """The photo shows such an individual."""

    entity: Entity


@dataclass(frozen=True)
class Count:
    """The photo shows so many such individuals. Only those with boxes are counted."""

    entity: Entity
    least: int
    most: int | None


@dataclass(frozen=True)
class Filter:
    """A condition on what is recorded about a photo, not on what it shows."""

    label: str = field(compare=False)


@dataclass(frozen=True)
class FieldIn(Filter):
    """The photo has any one of `values` in a field, which is a key of `kg.model.fields.SEARCH_FIELDS`."""

    field: str
    values: tuple[str, ...]
    name: str = dataclasses.field(default="", compare=False)
    """The words that picked the values, as "Ann" picks Ann Lee and Ann Ray."""


@dataclass(frozen=True)
class HasField(Filter):
    """The photo has some value in a field, which is a key of `kg.model.fields.OPTIONAL_FIELDS`."""

    field: str


@dataclass(frozen=True)
class TakenIn(Filter):
    """The photo was taken in the place with this IRI."""

    place: str


@dataclass(frozen=True)
class InArea(Filter):
    """The photo's position is within these degrees, edges included. Make one with `kg.search.areas.in_area`.

    The area runs eastwards from `west`, so it crosses the 180th meridian if `east` is the smaller.
    """

    south: float
    west: float
    north: float
    east: float


@dataclass(frozen=True)
class InCollection(Filter):
    """The photo is in an album, in any album, among the favourites, and so on. Make one in `kg.search.collections`."""

    kind: CollectionKind
    name: str = ""
    """An album's name, or the id of a photo of a stack."""
    search: Condition | None = None
    """Where the album is a saved search: what that asks for today."""


@dataclass(frozen=True)
class OfKind(Filter):
    """The photo is of a kind, such as blurry or PNG."""

    kind: AttributeTerm


@dataclass(frozen=True)
class Dated(Filter):
    """All that the photo's date could mean lies between two days, both included, written as 20190704.

    A whole month ends on day 31, however long it is.
    """

    first: int
    last: int


@dataclass(frozen=True)
class TextContains(Filter):
    """One of the photo's texts holds these words in a row. Each is given as all its spellings in the library."""

    words: tuple[tuple[str, ...], ...]
    text: str = field(default="", compare=False)
    """The words as they were asked for."""
    exact: bool = field(default=False, compare=False)
    """Else `words` has each one's singular and plural."""
    picture_words: tuple[tuple[str, ...], ...] = ()
    """As `words`, which are for its own texts, for those read in the picture. Empty if none of them can match."""
    within: Within = field(default="own", compare=False)
    """As it was asked for."""


@dataclass(frozen=True)
class Looks:
    """The photo looks like `text`, or its own text says so. As a trait, `text` has the noun too: "rusty car"."""

    text: str
    in_text: TextContains
    strictness: Strictness = "usual"
    noun: str = ""
    """Of a trait: the label of its thing's class. Every car looks a little like a rusty car, so that is discounted."""


@dataclass(frozen=True)
class Veto:
    """A photo in which the user has rejected one of `terms` is not forgiven for failing `unless`."""

    terms: frozenset[str]
    unless: Condition


@dataclass(frozen=True)
class Weighed:
    """A long description, of which a photo may fail some facts if it looks enough like the whole.

    Make one with `kg.search.weighing.weighed`, which works out the other fields from the first two.
    """

    part: Condition
    look: Looks
    facts: tuple[Condition, ...] = field(compare=False)
    """Each thing, link and attribute of `part` by itself."""
    required: Condition = field(compare=False)
    """What holds of every match: the counts, sides and absences of `part`, and the looks of a short one."""
    sufficient: bool = field(compare=False)
    """A photo that meets `part` matches, whatever the whole look. Not so where each of many words would need a look."""
    vetoes: tuple[Veto, ...] = field(compare=False)


@dataclass(frozen=True)
class Not:
    """The photo fails a condition."""

    part: Condition


@dataclass(frozen=True)
class And:
    """The photo meets all the conditions. Every photo meets none."""

    parts: tuple[Condition, ...]


@dataclass(frozen=True)
class Or:
    """The photo meets any one of the conditions."""

    parts: tuple[Condition, ...]
    name: str = field(default="", compare=False)
    """Set where the parts are the senses of one name, such as the thing "dog" and the keyword, or spell one out,
    as the days of Christmas do. They are one chip."""


Atom = Shows | Count | FieldIn | HasField | TakenIn | InArea | InCollection | OfKind | Dated | TextContains | Looks
Condition = Atom | Weighed | Not | And | Or
EVERY_PHOTO = And(())


@dataclass(frozen=True)
class Query:
    """A whole search."""

    condition: Condition = EVERY_PHOTO
    verbatim: TextContains | None = None
    """The whole sentence as text. A photo that holds it matches too, whatever the words mean one by one."""
    look: str | None = field(default=None, compare=False)
    """The text whose look orders the photos, unless the condition has looks. None has it written from the tree."""

    @property
    def matching(self) -> Condition:
        """What a photo must meet to be a match."""
        return any_of([self.condition, self.verbatim]) if self.verbatim else self.condition


def all_of(parts: Iterable[Condition]) -> Condition:
    flat = tuple(dict.fromkeys(inner for part in parts for inner in conjuncts(part)))
    return flat[0] if len(flat) == 1 else And(flat)


def any_of(parts: Iterable[Condition], name: str = "") -> Condition:
    """An `Or` with a name stays whole inside one that has none."""
    each = (part.parts if isinstance(part, Or) and (name or not part.name) else [part] for part in parts)
    flat = tuple(dict.fromkeys(inner for inners in each for inner in inners))
    return flat[0] if len(flat) == 1 else Or(flat, name)


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    return condition.parts if isinstance(condition, And) else (condition,)


def leaves(condition: Condition) -> Iterator[Atom]:
    if isinstance(condition, Atom):
        yield condition
    elif isinstance(condition, And | Or):
        for part in condition.parts:
            yield from leaves(part)
    elif isinstance(condition, Not | Weighed):
        yield from leaves(condition.part)
    else:
        assert_never(condition)


def entities(condition: Condition) -> Iterator[Entity]:
    """Every entity, targets included."""
    return _entities_of(leaves(condition))


def _entities_of(atoms: Iterable[Atom]) -> Iterator[Entity]:
    found = [atom.entity for atom in atoms if isinstance(atom, Shows | Count)]
    for entity in found:
        yield entity
        found += [link.target for link in entity.links]


def side_margin(subject: Entity, side: Side) -> float:
    return NAMED_SIDE_MARGIN if subject.named and side.target.named else SIDE_MARGIN


def names_wanted(condition: Condition) -> list[FieldIn]:
    """For each named individual that a match must show, the condition that they are somewhere in the photo."""
    found = [part.entity for part in conjuncts(condition) if isinstance(part, Shows)]
    for entity in found:
        found += [link.target for link in entity.links if not link.negated]
    return [entity.named for entity in found if entity.named]


def undecided(link: Link | Side) -> list[Condition]:
    """The photos in which a link cannot be denied: somebody whom it names is there, and their box is not known."""
    spellings: dict[str, dict[str, None]] = {}
    for entity in entities(Shows(link.target)):
        for name in entity.named.values if entity.named else ():
            spellings.setdefault(person_key(name), {})[name] = None
    each = (FieldIn("", "person", tuple(its), name=next(iter(its))) for its in spellings.values())
    return [And((named, Not(Shows(Entity(named=named))))) for named in each]


def looks_in(condition: Condition) -> list[Looks]:
    """The words that a look decides, as traits and by themselves."""
    atoms = list(leaves(condition))
    traits = [trait for entity in _entities_of(atoms) for trait in entity.traits]
    return [one for one in (*traits, *atoms) if isinstance(one, Looks)]


def weighed_in(condition: Condition) -> Weighed | None:
    return next((part for part in conjuncts(condition) if isinstance(part, Weighed)), None)


def is_visual(condition: Condition) -> bool:
    """Whether any of it is about what the photo shows."""
    return not all(isinstance(leaf, Filter) for leaf in leaves(condition))


def wanted(condition: Condition) -> list[Condition]:
    """The conjuncts that ask for something, as against those that rule something out."""
    return [part for part in conjuncts(condition) if not isinstance(part, Not)]
