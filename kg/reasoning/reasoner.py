"""Builds a photo's graph: what was observed and corrected, then the ontology and the rules until nothing follows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

from kg.model.attributes import Scores
from kg.model.people import NO_EDITS, PeopleDirectory
from kg.model.photo import PhotoRecord, in_order_shown
from kg.model.photo_graph import GraphPlace, GraphThing, PhotoGraph, photo_iri
from kg.reasoning.corrected_scene import CorrectedScene, SceneEdit
from kg.reasoning.individuals import with_individuals
from kg.reasoning.knowledge_base import KnowledgeBase
from kg.reasoning.places import place_term
from kg.reasoning.rule_runners import BuiltinRule, OwnRules, read_by
from kg.reasoning.scene_builder import build_scene
from kg.reasoning.to_triples import DEPICTS, SCORE, TAKEN_IN, decimal, statements
from ontology.closure import worth_storing
from ontology.errors import RuleError, SourceError
from ontology.forward_chaining import Facts, Reason, TooManyFacts
from ontology.namespaces import SKOS, TR
from ontology.ntriples import LABEL, TYPE, Triple, is_literal, name, text_of
from ontology.rule import Rule
from ontology.vocabulary import ATTRIBUTE_GROUPS

MAX_ROUNDS = 50
_ATTRIBUTE_PROPERTIES = frozenset(str(TR[group]) for group in ATTRIBUTE_GROUPS)


@dataclass(frozen=True)
class Derivation:
    """One photo after reasoning: its corrected scene, and every fact with its reason."""

    scene: CorrectedScene
    facts: Facts

    @cached_property
    def photo(self) -> str:
        return self.scene.term

    @cached_property
    def triples(self) -> list[Triple]:
        return list(filter(worth_storing, self.facts.reasons))

    @property
    def shared_triples(self) -> list[Triple]:
        """What the shared graphs say of the photo's places and individuals."""
        return [triple for layer in self.facts.shared[:-1] for triple in filter(worth_storing, layer.reasons)]

    def id_of(self, term: str) -> str:
        """A thing's id, such as "t0", or a shared term's name."""
        prefix = f"<{photo_iri(self.scene.record.id)}:"
        return term[len(prefix) : -1] if term.startswith(prefix) else name(term)

    @cached_property
    def graph(self) -> PhotoGraph:
        scene, record = self.scene, self.scene.record
        vocabulary, scores, photo = scene.knowledge.vocabulary, self.facts.scores, self.photo
        own: dict[str, list[str]] = defaultdict(list)
        for s, p, o in self.triples:
            if s == photo:
                own[p].append(o)
        ids = {term: self.id_of(term) for term in own[DEPICTS] if not is_literal(term)}
        classes: dict[str, dict[str, float]] = {term: {} for term in ids}
        relations = {}
        attributes: dict[str, dict[str, float]] = defaultdict(dict)
        loose = False
        for triple in self.triples:
            s, p, o = triple
            if p in _ATTRIBUTE_PROPERTIES and (term := vocabulary.attributes.get(name(o))) and term.group == name(p):
                attributes[s][term.name] = scores[triple]
            if p == TYPE and (kind := name(o)) in vocabulary.classes:
                if s in ids:
                    classes[s][kind] = scores[triple]
                else:
                    loose = True
            elif p != TYPE and (relation := name(p)) in vocabulary.relations:
                if s in ids and o in ids:
                    relations[ids[s], relation, ids[o]] = scores[triple]
                else:
                    loose = True
        return PhotoGraph(
            record.id,
            tuple(in_order_shown(record.files)),
            scene.metadata,
            scene.caption,
            record.analysis.embedding,
            record.analysis.embedder,
            scene.hints,
            self._things(ids, classes, attributes),
            relations,
            self._places([term for term in own[TAKEN_IN] if not is_literal(term)]),
            {p[1:-1]: texts for p, found in own.items() if (texts := tuple(map(text_of, filter(is_literal, found))))},
            attributes[photo],
            _without(scene.attributes.hints, attributes[photo]),
            video=record.video,
            frame=record.frame,
            has_loose_facts=loose or not all(term.startswith(f"<{photo_iri(record.id)}") for term in ids),
        )

    @cached_property
    def names(self) -> dict[str, str]:
        return self.scene.names({thing.id: thing.kind for thing in self.graph.things})

    def _things(
        self, ids: dict[str, str], classes: Mapping[str, Scores], attributes: Mapping[str, Scores]
    ) -> tuple[GraphThing, ...]:
        knowledge = self.scene.knowledge
        seen = {thing.term: thing for thing in self.scene.things}
        things = [
            GraphThing(
                t.id,
                t.term[1:-1],
                t.kind,
                t.box,
                classes[t.term],
                t.score,
                stated=tuple(t.classes),
                attributes=attributes[t.term],
                attribute_hints=_without(t.attributes.hints, attributes[t.term]),
                class_hints=_without(t.class_hints, classes[t.term]),
                garment_hints=tuple(t.weak_garments),
                region=t.region,
                name=t.naming.name if t.naming else None,
                face=t.face,
                refused_names=frozenset(t.refused_names | self.scene.absent),
            )
            for t in seen.values()
        ]
        for term in (term for term in ids if term not in seen):  # A rule put it there.
            shared = map(name, knowledge.described(term, TYPE))
            kinds = dict.fromkeys((k for k in shared if k in knowledge.vocabulary.classes), 1.0) | dict(classes[term])
            kind = max(kinds, key=knowledge.depth, default="Thing")
            things.append(GraphThing(ids[term], term[1:-1], kind, None, kinds, attributes=attributes[term]))
        return tuple(things)

    def _places(self, terms: list[str]) -> tuple[GraphPlace, ...]:
        knowledge = self.scene.knowledge
        known = {place_term(place): place for place in self.scene.metadata.places}
        places = []
        for term in (term for term in terms if term not in known):
            labels = [o for s, p, o in self.triples if (s, p) == (term, LABEL)]
            labels += [*knowledge.described(term, LABEL), *knowledge.described(term, str(SKOS.altLabel))]
            label, *others = [text_of(label) for label in labels] or [self.id_of(term)]
            places.append(GraphPlace(term[1:-1], label, tuple(others), "spot"))
        places += [GraphPlace(term[1:-1], p.name, p.other_names, p.kind) for term, p in known.items() if term in terms]
        return tuple(places)


def _without(hints: Scores, facts: Scores) -> Scores:
    return {hinted: score for hinted, score in hints.items() if hinted not in facts}


class Reasoner:
    """Derives photos' graphs, for one thread at a time. Close it, to end the child that runs the user's rules."""

    def __init__(self, knowledge: KnowledgeBase) -> None:
        self.knowledge = knowledge
        self._builtin = [BuiltinRule(rule, knowledge.ontology.facts.reasons) for rule in knowledge.builtin_rules]
        self._named = {term for builtin in self._builtin for term in builtin.named}
        self._own = OwnRules(knowledge.ontology.closure if knowledge.own_rules else ())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._own.close()

    def check_rules(self) -> None:
        """Raises what can be known without a photo, such as a syntax error."""
        for rule in self.knowledge.own_rules:
            self._own.begin(f"<{photo_iri('none')}>", ())
            self._own.run(rule)

    def derive_despite_faults(
        self, record: PhotoRecord, corrections: Sequence[SceneEdit] = (), people: PeopleDirectory = NO_EDITS
    ) -> tuple[Derivation, list[RuleError]]:
        """Leaves out, for this photo alone, each of the user's rules that fails on it."""
        faults: list[RuleError] = []
        while True:
            try:
                return self.derive(record, corrections, people, without={fault.file for fault in faults}), faults
            except RuleError as fault:
                if any(fault.file == earlier.file for earlier in faults):
                    raise
                faults.append(fault)

    def derive(
        self,
        record: PhotoRecord,
        corrections: Sequence[SceneEdit] = (),
        people: PeopleDirectory = NO_EDITS,
        without: Container[str] = (),
    ) -> Derivation:
        knowledge = self.knowledge
        scene = build_scene(record, corrections, knowledge, people)
        try:
            shared = with_individuals(knowledge.place_facts(scene.metadata.places), scene)
            derivation = Derivation(scene, Facts(knowledge.ontology.schema, shared, scene.denied))
            for statement in statements(scene):
                derivation.facts.state(*statement)
            self._settle(derivation)
        except TooManyFacts as error:
            raise SourceError(", ".join(source.file for source in knowledge.config.ontology), str(error)) from error
        if rules := [rule for rule in knowledge.own_rules if rule.file not in without]:
            self._apply_own_rules(derivation, rules)
        return derivation

    def _settle(self, derivation: Derivation, settled: int = 0) -> None:
        """The ontology and the built-in rules, which have seen the first `settled` facts already."""
        facts = derivation.facts
        while True:
            self.knowledge.ontology.definitions.apply(facts)
            if self.knowledge.config.ontology or self.knowledge.own_rules:
                self._tag_own_classes(derivation, settled)
            if not read_by(self._named, islice(facts.reasons, settled, None)):
                return
            settled, given = len(facts.reasons), read_by(self._named, facts.reasons)
            for builtin in self._builtin:
                for triple in builtin.run(derivation.photo, given):
                    facts.conclude(triple, Reason("rule", builtin.rule.file))

    def _tag_own_classes(self, derivation: Derivation, settled: int) -> None:
        facts = derivation.facts
        for triple in [t for t in islice(facts.reasons, settled, None) if t[1] == TYPE and not is_literal(t[2])]:
            if facts.reasons[triple].origin not in ("model", "user") and (tag := self.knowledge.tag_for(triple[2])):
                facts.conclude(
                    (derivation.photo, str(TR.tag), tag), Reason("axiom", "", (triple[2], LABEL, tag), (triple,))
                )

    def _apply_own_rules(self, derivation: Derivation, rules: list[Rule]) -> None:
        """In order of name, round after round, until each has run once with nothing new."""
        facts = derivation.facts
        self._own.begin(derivation.photo, derivation.shared_triples)
        sent = idle = 0
        for rule in rules * MAX_ROUNDS:
            self._own.add(filter(worth_storing, islice(facts.reasons, sent, None)))
            sent = len(facts.reasons)
            try:
                self._conclude(derivation, rule, self._own.run(rule))
                if len(facts.reasons) > sent:
                    self._settle(derivation, sent)
            except TooManyFacts as error:
                raise RuleError(rule.file, f"This rule was stopped. {error}") from error
            if len(facts.reasons) > sent:
                restless, idle = rule, 0
            elif (idle := idle + 1) == len(rules):
                return
        raise RuleError(restless.file, f"This rule never ends: it was still adding facts after {MAX_ROUNDS} rounds.")

    @staticmethod
    def _conclude(derivation: Derivation, rule: Rule, triples: list[Triple]) -> None:
        facts, reason = derivation.facts, Reason("rule", rule.file)
        scores = {thing.term: thing.score for thing in derivation.scene.things}
        for s, p, o in triples:
            facts.conclude((s, p, o), reason, min(scores.get(s, 1.0), scores.get(o, 1.0)))
            if p == DEPICTS and o not in scores:
                facts.conclude((o, SCORE, decimal(1)), reason)
