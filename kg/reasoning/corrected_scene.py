"""What a photo is taken to show and say, as corrections change it and before any inference."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from kg.model.analysis import Box
from kg.model.attributes import Garment
from kg.model.people import NO_EDITS, PeopleDirectory, person_key
from kg.model.photo import PhotoRecord
from kg.model.photo_graph import photo_iri
from kg.model.video import id_in_frame
from kg.reasoning.knowledge_base import KnowledgeBase
from ontology.contradictions import Clash
from ontology.forward_chaining import Reason
from ontology.ntriples import TYPE, Triple, name, named


@dataclass
class SceneAttributes:
    """The colours and doings of a thing, or the kinds of a photo, by name."""

    stated: dict[str, Reason] = field(default_factory=dict)
    hints: dict[str, float] = field(default_factory=dict)
    """Those that are too doubtful to be facts."""


class Naming(NamedTuple):
    """An individual's name today, and who said that it belongs to a photo or a thing."""

    name: str
    reason: Reason

    @property
    def key(self) -> str:
        return person_key(self.name)


@dataclass(eq=False)
class SceneThing:
    """One individual in a photo."""

    id: str
    term: str
    kind: str
    box: Box | None
    classes: dict[str, Reason]
    """Its kind and any finer classes, as a model or the user stated them."""
    first_kind: str
    """Its kind before any correction, by which corrections name it."""
    created_by: str | None = None
    """The id of the correction that added it, where no model saw it."""
    added_by: list[str] = field(default_factory=list)
    """The ids of the corrections that added it, or would have but for a model that saw it too."""
    rejected: bool = False
    attributes: SceneAttributes = field(default_factory=SceneAttributes)
    region: bytes = b""
    wearer: SceneThing | None = None
    """Of a garment that the attribute model found: the person that it was found on."""
    class_hints: dict[str, float] = field(default_factory=dict)
    weak_garments: list[Garment] = field(default_factory=list)
    naming: Naming | None = None
    refused_names: set[str] = field(default_factory=set)
    """The keys of the individuals that the user has said it is not."""
    face: Box | None = None
    """The file's region that named it."""

    @property
    def score(self) -> float:
        return score_of(self.classes[self.kind])


class SceneRelation(NamedTuple):
    """A relation that a model or the user stated."""

    id: str
    subject: SceneThing
    predicate: str
    object: SceneThing
    reason: Reason

    @property
    def triple(self) -> Triple:
        return self.subject.term, named(self.predicate), self.object.term


def score_of(reason: Reason) -> float:
    return 1.0 if reason.score is None else reason.score


class CorrectedScene:
    """A working copy of what a photo's record says. The record itself is never changed."""

    def __init__(self, record: PhotoRecord, knowledge: KnowledgeBase, directory: PeopleDirectory = NO_EDITS) -> None:
        self.record, self.knowledge, self.directory = record, knowledge, directory
        self.metadata, self.caption, self.hints = record.metadata, record.analysis.caption, record.analysis.hints
        self.term = f"<{photo_iri(record.id, record.frame)}>"
        self.attributes = SceneAttributes()
        self.text_lines = record.text.lines if record.text else ()
        self.all_things: list[SceneThing] = []
        """With those that were rejected."""
        self.relations: list[SceneRelation] = []
        self.contradicted: list[tuple[SceneRelation, Clash]] = []
        self.corrected: dict[str, Reason] = {}
        """The fields that the user set, named as in `Metadata.sources`, and "caption"."""
        self.added_values: dict[tuple[str, object], Reason] = {}
        """By field and value, what the user added to a list of the file's."""
        self.denied: set[Triple] = set()
        """What neither the ontology nor a rule may bring back."""
        self.people: dict[str, Naming] = {}
        """The named individuals in the photo, by key."""
        self.placed: set[str] = set()
        """The keys of those whom a region or the user has put on a thing."""
        self.absent: set[str] = set()
        """The keys of those whom the user has taken out of the photo."""
        self.rejected: dict[str, Reason] = {}
        """The name of each class, relation and attribute that the user has rejected of something here."""
        self.unapplied: dict[str, str] = {}
        """Why a correction has no effect, by its id."""

    @property
    def things(self) -> list[SceneThing]:
        return [thing for thing in self.all_things if not thing.rejected]

    def new_thing(self, thing_id: str, kind: str, box: Box | None, reason: Reason) -> SceneThing:
        """A thing that is not part of the scene until it is included."""
        thing_id = id_in_frame(self.record.frame, thing_id)
        return SceneThing(thing_id, f"<{photo_iri(self.record.id)}:{thing_id}>", kind, box, {kind: reason}, kind)

    def include(self, thing: SceneThing) -> SceneThing:
        if thing not in self.all_things:
            self.all_things.append(thing)
        return thing

    def names(self, inferred: Mapping[str, str] = {}) -> dict[str, str]:
        """Each thing's name in a sentence, by its id. Rejected things keep their numbers, so no two ever share one.

        `inferred` has the kinds of the things that rules add.
        """
        kinds = {thing.id: thing.kind for thing in self.all_things} | dict(inferred)
        total, seen, names = Counter(kinds.values()), Counter[str](), {}
        for thing_id, kind in kinds.items():
            seen[kind] += 1
            names[thing_id] = self.knowledge.label(kind) + (f" {seen[kind]}" if total[kind] > 1 else "")
        return names

    def is_a(self, thing: SceneThing, kind: str) -> bool:
        return any(self.knowledge.implies(own, kind) for own in thing.classes)

    def finer_classes(self, thing: SceneThing, kind: str) -> list[str]:
        """The classes that alone make a thing a `kind`, as "boy" makes a person a child."""
        implies = self.knowledge.implies
        return [] if implies(thing.kind, kind) else [own for own in thing.classes if implies(own, kind)]

    def implied(self, subject: SceneThing, predicate: str, target: SceneThing) -> set[Triple]:
        """A relation, and each other one between its two things that follows from it."""
        forward, backward = self.knowledge.implied_links(predicate)
        return {(subject.term, p, target.term) for p in forward} | {(target.term, p, subject.term) for p in backward}

    def deny_class(self, thing: SceneThing, kind: str) -> None:
        """A cat that is no pet stays a cat and an animal. One that is no animal is no pet either."""
        for own in (kind, *self.finer_classes(thing, kind)):
            thing.classes.pop(own, None)
        thing.class_hints = {own: p for own, p in thing.class_hints.items() if not self.knowledge.implies(own, kind)}
        inherited = {wider for own in thing.classes for wider in self.knowledge.ancestors(own) if wider[0] == "<"}
        between = {wider for wider in inherited if self.knowledge.implies(name(wider), kind)}
        self.denied |= {(thing.term, TYPE, term) for term in {named(kind), *between} - set(map(named, thing.classes))}

    def drop_hints_of(self, kind: str) -> None:
        """Once no thing is a `kind`, weak detections of one must not rank the photo either."""
        if not any(self.is_a(thing, kind) for thing in self.things):
            self.hints = tuple(hint for hint in self.hints if not self._any_is((hint.subject, hint.object), kind))

    def _any_is(self, kinds: Iterable[str | None], wider: str) -> bool:
        return any(self.knowledge.implies(kind, wider) for kind in kinds if kind)


class Unapplied(Exception):
    """A correction cannot be applied to the photo as it is now. The message says why, and the scene is unchanged."""


class SceneEdit(Protocol):
    """A correction, as reasoning sees it."""

    @property
    def id(self) -> str: ...

    @property
    def moment(self) -> float | None: ...

    def apply(self, scene: CorrectedScene, reason: Reason) -> None: ...
