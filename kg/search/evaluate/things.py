"""Which things fit an entity, by the index: in the whole library, or in a part of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Protocol, assert_never

import numpy as np
from numpy.typing import NDArray

from kg.model.attributes import LIKELY_ATTRIBUTE
from kg.model.people import person_key
from kg.search.evaluate.look_scores import LookScorer, cut_off, stand_ins
from kg.search.index.posting_reader import IndexPart, PostingReader
from kg.search.index.postings import Mask, Positions, RelationPostings, Scores, ThingPostings
from kg.search.index.reader import IndexReader
from kg.search.index.schema import FULL_WIDTH, NO_BOX
from kg.search.query import (
    And,
    Attribute,
    Condition,
    Count,
    Entity,
    FieldIn,
    Link,
    Looks,
    Not,
    Or,
    Shows,
    Side,
    side_margin,
    undecided,
)


class LibraryMatcher(Protocol):
    """What is known of every photo in the library."""

    index: IndexReader
    looks: LookScorer

    def photos(self, condition: Condition) -> Mask: ...

    def lacking_attributes(self) -> Mask: ...


@dataclass(frozen=True)
class Individuals:
    """Things, in order of their photos. A score is that of the weakest fact that picked it."""

    photo: Positions
    thing: Positions
    x: NDArray[np.uint16]
    score: Scores

    def at(self, places: Positions) -> Individuals:
        return Individuals(self.photo[places], self.thing[places], self.x.take(places), self.score.take(places))

    def where(self, kept: Mask) -> Individuals:
        return self.at(np.flatnonzero(kept))

    def boxed(self) -> Individuals:
        has_box = self.x != NO_BOX
        return self if has_box.all() else self.where(has_box)


@dataclass(frozen=True)
class Edges:
    """Pairs of things that a relation joins, in order of their photos."""

    postings: RelationPostings
    first_thing: Positions
    inverse: bool

    @property
    def source(self) -> Positions:
        return self._end(of_object=self.inverse)

    @property
    def target(self) -> Positions:
        return self._end(of_object=not self.inverse)

    def at(self, places: Positions) -> Edges:
        return replace(self, postings=self.postings.at(places))

    def _end(self, of_object: bool) -> Positions:
        things = self.first_thing.take(self.postings.photo)
        things += self.postings.object_slot if of_object else self.postings.subject_slot
        return things


@dataclass(frozen=True)
class _Sources:
    """The things from which a link runs. One that has several targets is there for each."""

    photo: Positions
    thing: Positions
    score: Scores


def thing_look(condition: Condition) -> Looks | None:
    """Where all that is asked is that some thing has a look."""
    match condition:
        case Shows(Entity(traits=(Looks() as look,)) as entity) if entity.with_traits() == Entity():
            return look
    return None


def compares_things(condition: Condition) -> bool:
    """Whether it takes a photo's things one by one to decide it, as against a list of photos."""
    match condition:
        case Shows(entity):
            return bool(entity.links or entity.traits) and not thing_look(condition)
        case Not(part):
            return compares_things(part)
        case And(parts) | Or(parts):
            return any(map(compares_things, parts))
    return isinstance(condition, Count)


class ThingMatcher:
    """Finds things among the photos of `index`. Its positions and things are numbered as they are there."""

    def __init__(self, index: PostingReader, library: LibraryMatcher) -> None:
        self.index, self.library = index, library

    def photos(self, condition: Condition) -> Mask:
        """Those that meet it. A part of the library compares only its own things."""
        if isinstance(self.index, IndexPart) and compares_things(condition):
            match condition:
                case Shows() | Count():
                    return self.showing(condition)
                case Not(part):
                    return ~self.photos(part)
                case And(parts):
                    return np.logical_and.reduce(list(map(self.photos, parts)))
                case Or(parts):
                    return np.logical_or.reduce(list(map(self.photos, parts)))
        return self.index.select(self.library.photos(condition))

    def showing(self, condition: Shows | Count) -> Mask:
        if isinstance(condition, Shows):
            return self.index.mask(self.sightings(condition.entity)[0])
        counts = np.bincount(self.individuals(condition.entity).boxed().photo, minlength=self.index.size)
        enough = counts >= condition.least
        return enough if condition.most is None else enough & (counts <= condition.most)

    def individuals(self, entity: Entity) -> Individuals:
        return self.index.cached(entity, lambda: self._individuals(entity))

    def sightings(self, entity: Entity) -> tuple[Positions, Scores]:
        """The photos and scores of `individuals`, but maybe with repeats, which is far quicker for a relation."""
        last = entity.links[-1] if entity.links else None
        if isinstance(last, Link) and not last.negated and not last.assumed:
            sources = self._joining(entity.with_links(*entity.links[:-1]), last)
            return sources.photo, sources.score
        found = self.individuals(entity)
        return found.photo, found.score

    def edges(self, predicate: str, inverse: bool = False, among: Mask | None = None) -> Edges:
        return Edges(self.index.relations(predicate, among), self.index.first_thing, inverse)

    def grades(self, entity: Entity) -> NDArray[np.uint8]:
        """For every thing, its score as that entity in 255ths, or 0."""

        def spread() -> NDArray[np.uint8]:
            found, grades = self.individuals(entity), np.zeros(self.index.first_thing[-1], np.uint8)
            grades[found.thing] = np.ceil(found.score * 255).astype(np.uint8)
            return grades

        return self.index.cached(("grades", entity), spread)

    def identified(self, named: FieldIn) -> Positions:
        """The things that are one of these individuals."""
        return self._numbered(self.index.things(filter(None, map(person_key, named.values)), "identified"))

    def look_scores(self, look: Looks) -> Scores:
        """Of each photo."""
        return self.index.select(self.library.looks.scores(look.text, look.noun))

    def look_scores_of(self, look: Looks, found: Individuals) -> Scores:
        return self.library.looks.of_things(look, *self.index.in_library(found.photo, found.thing))

    def _numbered(self, found: ThingPostings) -> Positions:
        return self.index.first_thing.take(found.photo) + found.slot

    def _individuals(self, entity: Entity) -> Individuals:
        if not entity.links:
            return self._with_traits(entity) if entity.traits else self._of_kinds(entity)
        *earlier, link = entity.links
        subjects = self.individuals(entity.with_links(*earlier))
        match link:
            case Side():
                strength = (self._lead(link, subjects) > side_margin(entity, link) * FULL_WIDTH).astype(np.float32)
            case Link():
                strength = self._link_scores(entity.with_links(*earlier), link, subjects)
            case _:
                assert_never(link)
        if link.negated:
            for unknown in undecided(link):
                strength = strength + self.photos(unknown)[subjects.photo]
            return subjects.where(strength == 0)
        return replace(subjects, score=np.minimum(subjects.score, strength)).where(strength > 0)

    def _lead(self, side: Side, subjects: Individuals) -> NDArray[np.int32]:
        """How far each subject is to that side of the furthest target, in `FULL_WIDTH`ths. Negative if none."""
        targets, sign = self.individuals(side.target).boxed(), np.int32(1 if side.side == "left" else -1)
        furthest = np.full(self.index.size, -2 * NO_BOX, np.int32)
        np.maximum.at(furthest, targets.photo, sign * targets.x)
        return np.where(subjects.x == NO_BOX, -NO_BOX, furthest[subjects.photo] - sign * subjects.x)

    def _link_scores(self, subject: Entity, link: Link, subjects: Individuals) -> Scores:
        if link.assumed:
            return self.index.best(*self.sightings(link.target))[subjects.photo]
        sources, best = self._joining(subject, link), np.zeros(self.index.first_thing[-1], np.float32)
        np.maximum.at(best, sources.thing, sources.score)
        return best[subjects.thing]

    def _joining(self, subject: Entity, link: Link) -> _Sources:
        """Of the link's edges that run from such a subject to such a target."""

        def join() -> _Sources:
            ends = tuple(Shows(end.bare) for end in (subject, link.target) if end.kinds or end.named)
            among = self.photos(And(ends))
            each = [self._join(self.edges(one.name, link.inverse, among), subject, link) for one in link.predicates]
            return _Sources(*map(np.concatenate, zip(*each, strict=True)))

        return self.index.cached((subject, link), join)

    def _join(self, edges: Edges, subject: Entity, link: Link) -> tuple[Positions, Positions, Scores]:
        grades = np.full(len(edges.postings.photo), 255, np.uint8)
        for entity, end in ((link.target, "target"), (subject, "source")):
            if entity != Entity():
                np.minimum(grades, self.grades(entity).take(getattr(edges, end)), out=grades)
                kept = np.flatnonzero(grades > 0)
                edges, grades = edges.at(kept), grades.take(kept)
        return edges.postings.photo, edges.source, np.minimum(edges.postings.score, grades / np.float32(255))

    def _with_traits(self, entity: Entity) -> Individuals:
        *earlier, trait = entity.traits
        found = self.individuals(entity.with_traits(*earlier))
        match trait:
            case Looks():
                alike = self.look_scores_of(trait, found) >= cut_off(trait, of_thing=True)
                return found.where(alike | self.photos(trait.in_text)[found.photo])
            case Attribute(terms, negated):
                strength = self._attribute_scores(tuple(term.name for term in terms), found)
                if (unseen := self.index.select(self.library.lacking_attributes())).any():
                    strength = np.maximum(strength, self._by_stand_ins(stand_ins(entity, trait), found, unseen))
                if negated:
                    return found.where(strength == 0)
                return replace(found, score=np.minimum(found.score, strength)).where(strength > 0)
        assert_never(trait)

    def _attribute_scores(self, names: tuple[str, ...], found: Individuals) -> Scores:
        """Each one's best score for any of the attributes, or 0."""
        among, best = self.index.mask(found.photo), np.zeros(self.index.first_thing[-1], np.float32)
        for name in names:
            having = self.index.things([name], "attribute", among)
            np.maximum.at(best, self._numbered(having), having.score)
        return best.take(found.thing)

    def _by_stand_ins(self, looks: list[Looks], found: Individuals, unseen_photos: Mask) -> Scores:
        unseen, alike = unseen_photos[found.photo], np.zeros(len(found.photo), bool)
        for look in looks if unseen.any() else ():
            alike |= self.look_scores(look)[found.photo] >= cut_off(look)
        return (alike & unseen) * np.float32(LIKELY_ATTRIBUTE)

    def _of_kinds(self, entity: Entity) -> Individuals:
        if entity.named:
            anybody = self.individuals(replace(entity, named=None))
            return anybody.where(np.isin(anybody.thing, self.identified(entity.named), kind="table"))
        found = self.index.things(class_names(entity))
        every = Individuals(found.photo, self._numbered(found), found.centre_x, found.score)
        return every.at(np.unique(every.thing, return_index=True)[1]) if len(entity.kinds) > 1 else every


def class_names(entity: Entity) -> list[str]:
    return [kind.name for kind in entity.kinds] or ["Thing"]
