"""Turns a sentence's syntax into the condition that it states."""

from __future__ import annotations

import re
from dataclasses import replace

from kg.model.fields import SEARCH_FIELDS
from kg.search.english.amounts import Amount
from kg.search.english.dates import HOLIDAY
from kg.search.english.lexicon import is_preposition
from kg.search.english.names import Names, or_keyword, text_contains
from kg.search.english.phrase import Phrase
from kg.search.english.prepositions import link_for
from kg.search.english.syntax import Clause, Noun, ParsedSentence, RelationPhrase
from kg.search.english.term_groups import in_group
from kg.search.english.traits import TraitReader, is_vague
from kg.search.errors import SearchError
from kg.search.query import (
    And,
    Condition,
    Count,
    Dated,
    Entity,
    FieldIn,
    Link,
    Not,
    OfKind,
    Or,
    Shows,
    Side,
    TakenIn,
    TextContains,
    all_of,
    any_of,
)
from kg.search.text import POSSESSIVE
from ontology.vocabulary import Term

MAX_DEPTH = 3
"""Of relations within relations: "a dog chasing a man riding a bike" has 2."""


class ConditionWriter:
    """Writes one sentence's condition, and keeps what it met on the way."""

    def __init__(self, sentence: str, names: Names, trace: list[str]) -> None:
        self._sentence, self._names, self._lexicon, self._trace = sentence, names, names.lexicon, trace
        self.notes: list[str] = []
        self.phrases: list[Phrase] = []
        """The nouns and filters that the condition is made of."""
        self.vague: list[Phrase] = []
        """Words such as "trip", which ask for nothing where the sentence asks for something else."""
        self._traits = TraitReader(sentence, names)
        self.parts = 0
        """How many things, relations and filters were spelt out."""
        self._also: list[Condition] = []
        """What the clause in hand says besides, such as how many of its object there are."""

    def condition(self, clauses: list[Clause]) -> Condition:
        """Commas bind loosest, then "else", then "and", then "or"."""
        groups: list[list[list[Condition]]] = [[[]]]
        previous: Clause | None = None
        wanted = [one for one in clauses if isinstance(one.subject, Noun) and not one.negated]
        for clause in clauses:
            if self._is_vague(clause):
                groups += [[[]]] * (clause.joint in ("comma", "stop"))
                continue
            condition = self._clause(clause, sum(one.joint not in ("or", "else") for one in wanted) < 2)
            if clause.joint in ("comma", "stop"):
                groups.append([[]])
            elif clause.joint == "else":
                groups[-1].append([])
            parts = groups[-1][-1]
            if parts and (clause.joint == "or" or (previous and self._exclusive(previous, clause))):
                parts[-1] = any_of([parts[-1], condition])
            else:
                parts.append(condition)
            previous = clause
        return all_of(any_of(map(all_of, group)) for group in groups)

    def vague_words(self) -> Condition:
        return all_of(map(self._filter, self.vague))

    def _is_vague(self, clause: Clause) -> bool:
        subject = clause.subject
        if isinstance(subject, Phrase) and subject.role == "loose" and not clause.negated and is_vague(subject.inner):
            self.vague.append(subject)
            return True
        return False

    def _exclusive(self, first: Clause, second: Clause) -> bool:
        """Whether two filters mean either, as "in Spain and France" does, since no photo can be in both."""
        if not isinstance(first.subject, Phrase) or not isinstance(second.subject, Phrase):
            return False
        one, other = first.subject.condition, second.subject.condition
        if not one or not other or first.negated or second.negated:
            return False
        joined_by_and = re.match(r"\s*(and\b|&|,.*\band\b)", self._sentence[first.subject.end :], re.IGNORECASE)
        between = self._sentence[first.subject.end : second.subject.start].strip().lower()
        # Two places side by side are one address, as in "Paris Texas".
        if not joined_by_and and between != ("to" if isinstance(one, TakenIn) else ""):
            return False
        if isinstance(one, Or) and isinstance(other, Or):
            return all(HOLIDAY.fullmatch(phrase.text) for phrase in (first.subject, second.subject))
        if isinstance(one, Dated) and isinstance(other, Dated):
            return one.last < other.first or other.last < one.first
        places = isinstance(one, TakenIn) and isinstance(other, TakenIn)
        one_value = (
            isinstance(one, FieldIn) and second.subject.is_field(one.field) and not SEARCH_FIELDS[one.field].many
        )
        return (places or one_value) and not self._names.count(all_of([one, other]))

    def _clause(self, clause: Clause, only_thing: bool) -> Condition:
        subject = clause.subject
        if isinstance(subject, Noun):
            self._also = []
            return all_of([self._noun(subject, only_thing), *self._also])
        condition = self.condition(subject.clauses) if isinstance(subject, ParsedSentence) else self._filter(subject)
        if clause.negated:
            return Not(condition)
        if isinstance(subject, Phrase) and isinstance(condition, TakenIn | FieldIn | OfKind) and not subject.forced:
            return or_keyword(self._names, condition, subject.key)
        return condition

    def _filter(self, phrase: Phrase) -> Condition:
        self._met(list(phrase.inner) or [phrase])
        return phrase.condition or self._traits.alone(phrase)

    def _entity(self, noun: Noun) -> Entity:
        entity, denied = self._traits.entity(noun)
        self._also += map(Not, denied)
        described = [*noun.before, *(word for later in noun.after for word in later.words)]
        self.phrases += described
        self.parts += len(described)
        if noun.name:
            self.phrases.append(noun.name)
            return replace(entity, named=noun.name.person)
        return entity

    def _noun(self, noun: Noun, only_thing: bool) -> Condition:
        def quantified(entity: Entity) -> Condition:
            found: Condition = Count(entity, *amount) if amount else Shows(_active(entity))
            if noun.name and not (noun.amount or noun.alone) and _needs_no_box(entity):
                found = all_of([self._present(noun.name), *map(_in_photo, entity.links)])
            return Not(found) if noun.negated else found

        amount, entity = self._amount(noun), self._entity(noun)
        if noun.span or noun.name:
            self._met(noun.words)
        if noun.alone:
            self._met([])
            alone = self._alone(noun, entity)
            self._also.append(_opposite(alone) if noun.accompanied else alone)
        if noun.ties:
            return any_of(quantified(entity.with_links(*links)) for links in self._links(noun, depth=1))
        # One of several things may be too small for the whole photo to look like it.
        if noun.name:
            return quantified(entity)
        if (only_thing or noun.negated) and not amount and (name := self._traits.name_in(noun, entity)):
            return Not(name) if noun.negated else name
        bare = quantified(entity)
        if isinstance(bare, Shows) and not entity.traits and not any(word.final for word in noun.words):
            return or_keyword(self._names, bare, *(word.key for word in noun.words))
        return bare

    def _present(self, name: Phrase) -> Condition:
        assert name.person
        return name.person if name.forced else or_keyword(self._names, name.person, name.key)

    def _alone(self, noun: Noun, entity: Entity) -> Condition:
        people = Entity((self._lexicon.person,))
        if in_group(noun.kinds, "people"):
            least = (noun.amount[0] if noun.amount else 1) + noun.company
            return Count(people, least, least)
        countable = not noun.amount and all(map(self._lexicon.has_boxes, noun.kinds))
        others = Count(people, noun.company, noun.company) if noun.company else Not(Shows(people))
        return all_of([*[Count(Entity(entity.kinds), 1, 1)] * countable, others])

    def _amount(self, noun: Noun) -> Amount | None:
        if noun.amount is None or noun.amount == (1, None) or (noun.amount == (2, 2) and self._comes_in_pairs(noun)):
            return None
        return noun.amount if self._has_boxes(noun.kinds, "counted, so the number") else None

    def _comes_in_pairs(self, noun: Noun) -> bool:
        said_pair = noun.span is not None and "pair" in self._sentence[slice(*noun.span)].lower()
        return said_pair and all(kind.plural == kind.label or in_group(kind, "wearable") for kind in noun.kinds)

    def _has_boxes(self, kinds: tuple[Term, ...], wanted: str) -> bool:
        unboxed = [kind for kind in kinds if not self._lexicon.has_boxes(kind)]
        for kind in unboxed:
            self.notes.append(f"“{kind.label}” is found without a box and cannot be {wanted} only orders the photos.")
        return not unboxed

    def _links(self, noun: Noun, depth: int) -> list[tuple[Link | Side, ...]]:
        """One set of links for each way that the sentence offers."""
        if noun.ties and depth > MAX_DEPTH:
            raise SearchError(f"A search can nest relations {MAX_DEPTH} deep at most.")
        ways: list[tuple[Link | Side, ...]] = [()]
        for tie in noun.ties:
            link = self._link(noun, tie, depth)
            if tie.alternative and ways[-1]:
                ways.append(())
            ways[-1] += (link,) if link else ()
        return ways

    def _link(self, noun: Noun, tie: RelationPhrase, depth: int) -> Link | Side | None:
        bare, verb = self._entity(tie.target), tie.verbs[0]
        target = bare.with_links(*self._links(tie.target, depth + 1)[0])
        negated = tie.negated or tie.target.negated
        self._met(tie.target.words)
        link: Link | Side
        if verb.term is None:
            if not self._has_boxes(noun.kinds + target.kinds, "placed, so left or right"):
                self._also.append(Shows(target))
                return None
            link = Side("left" if verb.role == "left" else "right", target, negated)
        elif verb.inverse:
            link = Link((verb.term,), target, inverse=True, negated=negated)
        else:
            meant = [link_for(noun.kinds, v.term, target, self._lexicon, self._trace) for v in tie.verbs if v.term]
            predicates = tuple(dict.fromkeys(predicate for one in meant for predicate in one.predicates))
            link = replace(meant[0], predicates=predicates, negated=negated)
            if noun.negated and not negated and is_preposition(verb.term):
                self._also.append(Shows(bare))  # "No cars on the street" still wants a street.
        if not negated and not noun.negated and (amount := self._amount(tie.target)):
            self._also.append(Count(bare, *amount))
        return link

    def _met(self, words: list[Phrase]) -> None:
        self.phrases += words
        self.parts += 1


def in_text(phrase: Phrase, names: Names) -> TextContains:
    return text_contains(names, POSSESSIVE.sub("", phrase.text))


def _opposite(alone: Condition) -> Condition:
    """There are more than the condition for being alone allows."""
    match alone:
        case Count(entity, _, int(most)):
            return Count(entity, most + 1, None)
        case And(parts):
            return any_of(map(_opposite, parts))
        case Not(part):
            return part
    return Not(alone)


def _needs_no_box(entity: Entity) -> bool:
    """Whoever is in a photo of a beach is on it."""
    return not entity.traits and all(isinstance(link, Link) and link.assumed for link in entity.links)


def _in_photo(link: Link | Side) -> Condition:
    return Not(Shows(link.target)) if link.negated else Shows(link.target)


def _active(entity: Entity) -> Entity:
    """Turns "a horse ridden by a woman" into "a woman riding a horse"."""
    for link in entity.links:
        if isinstance(link, Link) and link.inverse and not link.negated:
            rest = entity.with_links(*(other for other in entity.links if other is not link))
            return link.target.with_links(replace(link, target=rest, inverse=False), *link.target.links)
    return entity
