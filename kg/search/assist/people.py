"""The library's named people and pets: who they are, how many photos each is in, and who may be unnamed yet."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from pyoxigraph import Literal, NamedNode, Store

from kg.model.analysis import Box
from kg.model.boxes import box_of_fragment
from kg.model.named_individuals import NamedIndividual, NameSuggestion, PhotoPart
from kg.model.people import person_key
from kg.search.assist.common_values import CommonValue
from kg.search.assist.name_suggestions import ranked_boxes
from kg.search.context import SearchContext
from kg.search.english.names import people_named
from kg.search.english.readings import prefixed
from kg.search.index.frames import FrameRuns
from kg.search.index.portraits import unpacked
from kg.search.index.postings import Mask, Positions
from kg.search.index.schema import ANY_PERSON
from kg.search.query import EVERY_PHOTO, FieldIn
from kg.user_input import name_from, nobody_called
from ontology.namespaces import TR
from ontology.text import fold


@dataclass(frozen=True)
class _Roster:
    """Every name in every photo, as an individual's number beside the photo's position."""

    named: list[FieldIn]
    """By number. Each has every spelling of the name, and is called by the commonest."""
    individual: Positions
    photo: Positions
    frames: FrameRuns

    def counts(self, photos: Mask) -> list[int]:
        """A video counts once, however many of its frames somebody is in."""
        at = photos[self.photo]
        individuals, people = self.individual[at], len(self.named)
        if self.frames:
            individuals = np.unique(self.frames.firsts[self.photo[at]] * people + individuals) % max(people, 1)
        return np.bincount(individuals, minlength=people).tolist()


def individuals(context: SearchContext) -> list[NamedIndividual]:
    """The most photographed first."""
    roster, shown = _roster(context), _shown(context)
    found = (
        _summary(context, *pair, shown) for pair in zip(roster.named, roster.counts(shown), strict=True) if pair[1]
    )
    return sorted(found, key=lambda one: (-one.count, fold(one.name)))


def individual_called(context: SearchContext, name: str) -> NamedIndividual:
    named, shown = _called(context, name), _shown(context)
    return _summary(context, named, context.matcher.count(named), shown)


def commonest_people(context: SearchContext, matches: Mask, wanted: int) -> Iterator[tuple[CommonValue, int]]:
    """For the facet: those who are not hidden, each with their count."""
    roster = _roster(context)
    counts = roster.counts(matches)
    listed = [at for at, count in enumerate(counts) if count and not _is_hidden(context, roster.named[at])]
    for at in sorted(listed, key=lambda at: -counts[at])[:wanted]:
        named = roster.named[at]
        yield CommonValue(named.name, named, prefixed("person", named.name)), counts[at]


def suggestions_for(context: SearchContext, store: Store, name: str, limit: int) -> list[NameSuggestion]:
    shown = _shown(context)
    ranked, index = ranked_boxes(context, _called(context, name), shown)[:limit], context.index
    hits = index.hits(np.array([box.photo for box in ranked], np.intp), shown)
    return [
        NameSuggestion(
            hit.id,
            box.iri.rpartition(":")[2],
            round(box.score, 3),
            PhotoPart(hit.id, hit.width, hit.height, _box_of(store, box.iri), hit.frame),
            hit.path,
            hit.taken,
        )
        for box, hit in zip(ranked, hits, strict=True)
    ]


def _shown(context: SearchContext) -> Mask:
    """The photos that searches show."""
    return context.matcher.photos(EVERY_PHOTO)


def _called(context: SearchContext, name: str) -> FieldIn:
    """By their whole name, or by another name that is theirs alone."""
    name, by_key = name_from(name), {person_key(named.name): named for named in _roster(context).named}
    if named := by_key.get(person_key(name)) or by_key.get(person_key(context.people.known_as(name))):
        return named
    raise nobody_called(name, (named.name for named in by_key.values()))


def _is_hidden(context: SearchContext, named: FieldIn) -> bool:
    return context.people.individual(named.name).hidden


def _summary(context: SearchContext, named: FieldIn, count: int, shown: Mask) -> NamedIndividual:
    one, portrait = context.people.individual(named.name), _portrait(context, named, shown)
    return NamedIndividual(one.name, one.other_names, one.hidden, count, prefixed("person", one.name), portrait)


def _portrait(context: SearchContext, named: FieldIn, shown: Mask) -> PhotoPart | None:
    """Their best box or, if they have none, a whole photo."""
    index = context.index
    boxes = index.things([person_key(named.name)], "portrait")
    if (scores := boxes.score * shown[boxes.photo]).any():
        photos, box = boxes.photo[[np.argmax(scores)]], unpacked(int(boxes.slot[np.argmax(scores)]))
    else:
        photos, box = index.having("person", named.values), None
        photos = photos[shown[photos]][:1]
    hits = index.hits(photos, shown)
    return next((PhotoPart(hit.id, hit.width, hit.height, box, hit.frame) for hit in hits), None)


def _box_of(store: Store, iri: str) -> Box | None:
    regions = (cast(Literal, quad.object) for quad in store.quads_for_pattern(NamedNode(iri), TR.region, None))
    return next((box_of_fragment(region.value) for region in regions), None)


def _roster(context: SearchContext) -> _Roster:
    def gather() -> _Roster:
        found = context.index.hints(ANY_PERSON[0], [ANY_PERSON[1]])
        ids, which, counts = np.unique(found.subject_class, return_inverse=True, return_counts=True)
        names = [name for _, name in context.index.terms(ids.tolist())]
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for name, count in sorted(zip(names, counts.tolist(), strict=True)):
            spellings[person_key(name)][name] = count
        numbers = {key: number for number, key in enumerate(spellings)}
        named = [replace(people_named(its), name=its.most_common(1)[0][0]) for its in spellings.values()]
        return _Roster(
            named,
            np.array([numbers[person_key(name)] for name in names], np.intp)[which],
            found.photo,
            context.index.frames,
        )

    return context.index.pinned("roster", gather)
