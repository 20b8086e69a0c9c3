"""Why a fact holds: the model and its score, the file's field, the user, or the rule or axiom and its premises."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import TypedDict

from kg.errors import NotFound
from kg.model.correction import Correction
from kg.reasoning.reasoner import Derivation
from kg.reasoning.rule_runners import BuiltinRule, OwnRules
from kg.reasoning.scene_names import ONLY_CANDIDATE
from kg.reasoning.scene_text import passages_of
from kg.views.fact_wording import SINGLE_VALUES, Wording, origin_of
from ontology.closure import worth_storing
from ontology.forward_chaining import Reason
from ontology.namespaces import OWL, TR
from ontology.ntriples import TYPE, Triple, is_blank, named, prefixed

_ANY = (str(OWL.NamedIndividual), str(OWL.Thing))
_HOME = (str(TR.library), str(TR.homeHemisphere))


class Explanation(TypedDict):
    """Why one fact holds. Of `model`, `field`, `correction`, `rule` and `axiom`, that of its origin is set."""

    fact: str
    statement: str
    triple: list[str]
    origin: str
    because: str
    model: str | None
    score: float | None
    field: str | None
    correction: str | None
    rule: str | None
    axiom: list[str] | None
    premises: list[Explanation]


def explain(derivation: Derivation, corrections: Sequence[Correction], fact: str) -> Explanation:
    explainer = _Explainer(derivation, corrections)
    with contextlib.closing(explainer.own_rules):
        return explainer.explain(explainer.find(fact))


def smallest(items: Sequence[Triple], suffice: Callable[[list[Triple]], bool]) -> list[Triple]:
    """A subset that suffices, from which no one item can go. It drops halves, then quarters, and so on."""
    kept, size = list(items), len(items)
    while size:
        start = 0
        while start < len(kept):
            if suffice(without := kept[:start] + kept[start + size :]):
                kept = without
            else:
                start += size
        size = min(size // 2, len(kept))
    return kept


class _Explainer:
    def __init__(self, derivation: Derivation, corrections: Sequence[Correction]) -> None:
        self._derivation, self._facts = derivation, derivation.facts
        self._knowledge = knowledge = derivation.scene.knowledge
        self._corrections = {correction.id: correction for correction in corrections}
        self._wording = Wording(derivation)
        self._explained: set[Triple] = set()
        # What the ontology says of individuals can be a premise. What it says of its own terms is background.
        described = {s for s, p, o in knowledge.ontology.stated if p == TYPE and "www.w3.org" in o and o not in _ANY}
        shared = [t for t in knowledge.ontology.facts.reasons if t[0] not in described and worth_storing(t)]
        self._shared = [*shared, *derivation.shared_triples]
        background = set(shared)
        self.own_rules = OwnRules(t for t in knowledge.ontology.closure if t not in background)

    def find(self, fact: str) -> Triple:
        derivation = self._derivation
        for thing in derivation.graph.things:
            if thing.id == fact:
                return f"<{thing.iri}>", TYPE, named(thing.kind)
        for passage in passages_of(derivation.scene):
            if passage.id == fact:
                return passage.fact
        for triple in derivation.triples:
            if triple[:2] == (derivation.photo, SINGLE_VALUES.get(fact)) or self._wording.id(triple) == fact:
                return triple
        raise NotFound(f"This photo has no fact {fact[:80]!r}.")

    def explain(self, triple: Triple) -> Explanation:
        reason = self._facts.reason(triple)
        assert reason
        # Each fact is unfolded once: one that serves many others would make the tree grow without bound.
        premises = [] if triple in self._explained else self._premises(triple, reason)
        self._explained.add(triple)
        return {
            "fact": self._wording.id(triple),
            "statement": self._wording.sentence(triple),
            "triple": [prefixed(term) for term in triple],
            "origin": "setting" if triple[:2] == _HOME else origin_of(reason),
            "because": self._because(triple, reason),
            "model": reason.source if reason.origin == "model" else None,
            "score": reason.score,
            "field": reason.source if reason.origin == "file" else None,
            "correction": reason.source if reason.origin == "user" else None,
            "rule": reason.source if reason.origin == "rule" else None,
            "axiom": [prefixed(term) for term in reason.axiom] if reason.axiom else None,
            "premises": [self.explain(premise) for premise in premises],
        }

    def _because(self, triple: Triple, reason: Reason) -> str:
        match reason.origin:
            case "model":
                score = "" if reason.score is None else f", with a score of {reason.score:.2f}"
                return f"From the model {reason.source}{score}."
            case "file":
                return f"From the file: {reason.source}."
            case "user":
                correction = self._corrections[reason.source]
                return f"You said so on {correction.made[:10]}: {correction.sentence}"
            case "rule":
                own = any(rule.file == reason.source for rule in self._knowledge.own_rules)
                return f"By {'your' if own else 'the built-in'} rule {reason.source}."
            case "axiom" if reason.axiom == ONLY_CANDIDATE:
                return "The photo has one name and one person."
            case "axiom" if reason.axiom and not any(map(is_blank, (reason.axiom[0], reason.premises[0][2]))):
                return f"By the ontology: {self._wording.axiom(reason.axiom)}."
            case "axiom" | "definition":
                return f"By your ontology's definition of {self._wording.name(triple[2 if triple[1] == TYPE else 1])}."
        if triple[:2] == _HOME:
            return f"The home hemisphere is {self._knowledge.config.settings.hemisphere_source}."
        if reason.source == "people":
            return "From your list of people."
        return "From the place data." if reason.source == "gazetteer" else "The ontology says so."

    def _premises(self, triple: Triple, reason: Reason) -> list[Triple]:
        if reason.origin == "rule":
            return self._premises_of_rule(triple, reason.source)
        premises = list(reason.premises)
        if reason.origin == "definition":
            definitions = self._knowledge.ontology.definitions
            premises = smallest(premises, lambda some: triple in definitions.consequences(some))
        # A step through an unnamed class means nothing to a reader, so what led to it stands in its place.
        visible: list[Triple] = []
        for premise in premises:
            why = self._facts.reason(premise)
            visible += self._premises(premise, why) if why and any(map(is_blank, premise)) else [premise]
        return list(dict.fromkeys(visible))

    def _premises_of_rule(self, triple: Triple, file: str) -> list[Triple]:
        """Found by running the rule on less and less, so it works for any SPARQL at all."""
        earlier = list(filter(worth_storing, takewhile(lambda known: known != triple, self._facts.reasons)))
        own = next((rule for rule in self._knowledge.own_rules if rule.file == file), None)
        builtin = [BuiltinRule(rule, ()) for rule in self._knowledge.builtin_rules if rule.file == file]

        def follows(shared: list[Triple], of_photo: list[Triple]) -> bool:
            if own is None:
                return triple in builtin[0].run(self._derivation.photo, shared + of_photo)
            self.own_rules.begin(self._derivation.photo, shared)
            self.own_rules.add(of_photo)
            return triple in self.own_rules.run(own)

        if not follows(self._shared, earlier):
            return []  # It goes by something outside the graph, such as the clock.
        # Shared facts go first, or the home hemisphere could stand in for a photo's own latitude.
        shared = smallest(self._shared, lambda some: follows(some, earlier))
        of_photo = smallest(earlier, lambda some: follows(shared, some))
        return [t for t in of_photo + shared if t != (self._derivation.photo, TYPE, str(TR.Photo))]
