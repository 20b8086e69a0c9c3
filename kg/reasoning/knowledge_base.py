"""A library's configuration made ready for reasoning: the closed ontology, the rules in force and the probes."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache, partial

from pyoxigraph import Literal, Quad

from kg.config.user_config import ClassProbe, UserConfig
from kg.protocols import TextEncoder
from kg.reasoning.places import place_facts
from kg.reasoning.taught_classes import ProbeClassifier, probes_for, taught_classes
from ontology.closure import Ontology
from ontology.contradictions import Contradictions
from ontology.errors import SourceError
from ontology.forward_chaining import Facts, Reason, TooManyFacts
from ontology.namespaces import TR
from ontology.ntriples import LABEL, is_blank, literal, name, named, text_of
from ontology.rule import Rule, builtin_rules
from ontology.turtle import builtin_statements, read_turtle
from ontology.vocabulary import Term, Vocabulary, spelled_out

MAX_ANCESTORS = 100


class KnowledgeBase:
    """What every photo's graph shares. Methods take classes and relations by name, unless they say terms."""

    def __init__(self, config: UserConfig) -> None:
        self.config = config
        own = [quad for source in config.ontology for quad in read_turtle(*source)]
        home = Quad(TR.library, TR.homeHemisphere, Literal(config.settings.home_hemisphere))
        self.ontology = Ontology([*builtin_statements(), *own, home])
        if own:
            self._refuse_excess()
        self.contradictions = Contradictions(self.ontology)
        self.own_rules = tuple(rule for rule in (Rule(*source) for source in config.rules) if not rule.is_empty)
        replaced = {rule.file.lower() for rule in config.rules}
        self.builtin_rules = tuple(rule for rule in builtin_rules() if rule.file not in replaced)
        self.place_facts = lru_cache(maxsize=1024)(partial(place_facts, self.ontology))
        self.classifier = ProbeClassifier(config.probes)
        self.ancestors = lru_cache(maxsize=None)(self._ancestors)
        self.tag_for = lru_cache(maxsize=4096)(self._tag_for)
        self.doings_implied = lru_cache(maxsize=None)(self._doings_implied)
        self.implied_links = lru_cache(maxsize=None)(self._implied_links)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.ontology.vocabulary

    def label(self, term_name: str) -> str:
        term = self.vocabulary.classes.get(term_name) or self.vocabulary.relations.get(term_name)
        return term.label if term else spelled_out(term_name)

    def _doings_implied(self, kind: str, predicate: str) -> list[str]:
        """What a thing of this class is doing, if it is the subject of this relation."""
        vocabulary = self.vocabulary
        doings = [name for name, term in vocabulary.attributes.items() if predicate in term.implied_by]
        return [doing for doing in doings if kind in vocabulary.classes and vocabulary.applies(doing, kind)]

    def _tag_for(self, kind: str) -> str | None:
        """Search knows only kinds of thing. Any other class of the user's, such as a kind of photo, becomes a tag."""
        if is_blank(kind) or name(kind) in self.vocabulary.classes or "www.w3.org" in kind:
            return None
        if self.described(kind, str(TR.structural)):
            return None
        return literal(next(map(text_of, self.described(kind, LABEL)), spelled_out(kind[1:-1])))

    def described(self, term: str, predicate: str) -> list[str]:
        """The ontology's values for one of its terms."""
        return self.ontology.described(term, predicate)

    def taught_classes(self) -> list[Term]:
        return taught_classes(self.ontology, self.own_rules) if self.config.ontology else []

    def with_probes(self, encoder: TextEncoder | None, known: tuple[ClassProbe, ...]) -> UserConfig:
        """The configuration, with a probe for each taught class."""
        return replace(self.config, probes=probes_for(self.taught_classes(), encoder, known))

    def implies(self, kind: str, wider: str) -> bool:
        """Whether whatever is a `kind` is also a `wider`."""
        return named(wider) in self.ancestors(kind)

    def depth(self, kind: str) -> int:
        """Greater for a more particular class."""
        return len(self.ancestors(kind))

    def are_disjoint(self, kind: str, other: str) -> bool:
        disjoint, others = self.ontology.schema.disjoint, self.ancestors(other)
        return any(not others.isdisjoint(disjoint.get(wider, ())) for wider in self.ancestors(kind))

    def _ancestors(self, kind: str) -> frozenset[str]:
        """A class and every class that holds it, as terms."""
        return frozenset(self.ontology.ancestors(named(kind)))

    def _implied_links(self, predicate: str) -> tuple[frozenset[str], frozenset[str]]:
        """The properties that a relation implies from its subject to its object, and from its object back."""
        one, other = "<urn:probe:subject>", "<urn:probe:object>"
        facts = Facts(self.ontology.schema)
        facts.state((one, named(predicate), other), Reason("model"))
        return (
            frozenset(p for s, p, o in facts.reasons if (s, o) == (one, other)),
            frozenset(p for s, p, o in facts.reasons if (s, o) == (other, one)),
        )

    def _refuse_excess(self) -> None:
        files = ", ".join(source.file for source in self.config.ontology)
        if (term := self.ontology.deeper_than(MAX_ANCESTORS)) is not None:
            raise SourceError(files, f"{term} is a kind of more than {MAX_ANCESTORS} others, which is the limit.")
        try:
            _ = self.ontology.facts
        except TooManyFacts as error:
            raise SourceError(files, str(error)) from error


@lru_cache(maxsize=4)
def knowledge_of(config: UserConfig) -> KnowledgeBase:
    return KnowledgeBase(config)
