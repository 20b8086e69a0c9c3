"""The query tree: conditions on a photo, each of which can describe itself in English."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from ontology.namespaces import DCTERMS, SCHEMA, TR
from ontology.vocabulary import Term

SIDE_MARGIN = 0.1
"""How far apart two centres must be, as a share of the photo's width, for one to be left of the other."""

FIELDS = {
    "season": TR.season,
    "time": TR.timeOfDay,
    "weekday": TR.dayOfWeek,
    "daytype": TR.dayType,
    "month": TR.month,
    "day": TR.day,
    "keyword": SCHEMA.keywords,
    "tag": TR.tag,
    "person": TR.personName,
    "camera": TR.camera,
    "folder": TR.folder,
    "file": TR.path,
    "rating": SCHEMA.ratingValue,
}
TEXTS = (SCHEMA.caption, DCTERMS.title, DCTERMS.description, SCHEMA.keywords, TR.personName, TR.tag)


@dataclass(frozen=True)
class Entity:
    """An individual in the photo, of any one of `kinds`, or of any kind where there are none."""

    kinds: tuple[Term, ...] = ()
    links: tuple[Link | Side, ...] = ()

    def noun(self, plural: bool = False) -> str:
        names = [kind.plural if plural and kind.plural else kind.label for kind in self.kinds]
        return " or ".join(names) or ("things" if plural else "something")

    def describe(self, plural: bool = False, nested: bool = False) -> str:
        links = " and ".join(link.describe(finite=not plural and not nested) for link in self.links)
        return f"{self.noun(plural)} {links}".strip()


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

    def describe(self, finite: bool = True) -> str:
        target = self.target.describe(nested=True)
        predicates = self.predicates[:1] if self.assumed else self.predicates
        if self.inverse:
            verbs = [p.passives[0] if p.passives else f"with, {p.participle or p.label} it," for p in predicates]
        else:
            verbs = [p.label if finite and not self.negated else p.participle or p.label for p in predicates]
        return f"{'not ' * self.negated}{' or '.join(verbs)} {target}"


@dataclass(frozen=True)
class Side:
    side: Literal["left", "right"]
    target: Entity
    negated: bool = False

    def describe(self, finite: bool = True) -> str:
        return f"{'not ' * self.negated}to the {self.side} of {self.target.describe(nested=True)}"


@dataclass(frozen=True)
class Shows:
    entity: Entity

    def describe(self) -> str:
        return self.entity.describe()


@dataclass(frozen=True)
class Count:
    """Only individuals with boxes are counted."""

    entity: Entity
    least: int
    most: int | None

    def describe(self) -> str:
        if self.most is None:
            amount = f"at least {self.least}"
        elif self.least == self.most:
            amount = f"exactly {self.least}"
        else:
            amount = f"{self.least} to {self.most}" if self.least else f"at most {self.most}"
        return f"{amount} {self.entity.describe(plural=(self.most or self.least) != 1)}"


@dataclass(frozen=True)
class Filter:
    """A condition on what is recorded about a photo, not on what it shows."""

    label: str = field(compare=False)

    def describe(self) -> str:
        return self.label


@dataclass(frozen=True)
class FieldIn(Filter):
    """The photo has any one of `values` in a field, which is a key of `FIELDS`."""

    field: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class TakenIn(Filter):
    place: str


@dataclass(frozen=True)
class Dated(Filter):
    """All that the photo's date could mean lies between two days, both included, written as 20190704."""

    first: int
    last: int


@dataclass(frozen=True)
class TextContains(Filter):
    """One of the photo's `TEXTS` holds these words in a row. Each is given as all its spellings in the library."""

    words: tuple[tuple[str, ...], ...]
    in_caption: bool = True
    """Else only what the user wrote counts."""


@dataclass(frozen=True)
class Not:
    part: Condition

    def describe(self) -> str:
        if isinstance(self.part, Shows):
            return f"without {self.part.entity.describe(nested=True)}"
        return f"not {self.part.describe()}"


@dataclass(frozen=True)
class And:
    parts: tuple[Condition, ...]

    def describe(self) -> str:
        return ", ".join(part.describe() for part in self.parts) or "every photo"


@dataclass(frozen=True)
class Or:
    parts: tuple[Condition, ...]

    def describe(self) -> str:
        return " or ".join(f"({part.describe()})" if isinstance(part, And) else part.describe() for part in self.parts)


Condition = Shows | Count | FieldIn | TakenIn | Dated | TextContains | Not | And | Or


def all_of(parts: Iterable[Condition]) -> Condition:
    flat = tuple(dict.fromkeys(inner for part in parts for inner in conjuncts(part)))
    return flat[0] if len(flat) == 1 else And(flat)


def any_of(parts: Iterable[Condition]) -> Condition:
    flat = tuple(dict.fromkeys(inner for part in parts for inner in (part.parts if isinstance(part, Or) else [part])))
    return flat[0] if len(flat) == 1 else Or(flat)


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    return condition.parts if isinstance(condition, And) else (condition,)


def leaves(condition: Condition) -> Iterator[Condition]:
    if isinstance(condition, And | Or):
        for part in condition.parts:
            yield from leaves(part)
    elif isinstance(condition, Not):
        yield from leaves(condition.part)
    else:
        yield condition


def is_visual(condition: Condition) -> bool:
    return any(isinstance(leaf, Shows | Count) for leaf in leaves(condition))
