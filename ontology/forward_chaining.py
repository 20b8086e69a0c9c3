"""The fast expansion: a set of triples that stays closed under a schema, and remembers why each one holds."""

from __future__ import annotations

from collections.abc import Iterator, Set
from typing import Literal, NamedTuple

from ontology.errors import TriptychError
from ontology.ntriples import TYPE, Triple, is_literal
from ontology.schema import Chain, Schema

Origin = Literal["model", "file", "user", "ontology", "axiom", "definition", "rule"]

# Steps rather than facts: a transitive property takes n³ of them to reach n² facts. A photo needs a few hundred.
MAX_PHOTO_STEPS = 100_000
MAX_ONTOLOGY_STEPS = 1_000_000


class TooManyFacts(TriptychError):
    """Inference ran past its limit."""


class Reason(NamedTuple):
    """Why a fact holds."""

    origin: Origin
    """"definition" is an OWL construct that owlrl applied. It, "axiom" and "rule" are inferences."""
    source: str = ""
    """The model, the file's field, the correction's id or the rule's name."""
    axiom: Triple | None = None
    premises: tuple[Triple, ...] = ()
    score: float | None = None
    """What the model said, where that is the origin."""


class Facts:
    """A set of triples that is kept closed under a schema, each with its reason and score.

    A fact's score is that of its weakest premise. State facts best first, and it is the best such score.
    """

    def __init__(self, schema: Schema, shared: Facts | None = None, denied: Set[Triple] = frozenset()) -> None:
        """`shared` facts take part in inference without being copied. `denied` ones are never concluded."""
        self.schema = schema
        self.reasons: dict[Triple, Reason] = {}
        self.scores: dict[Triple, float] = {}
        self.shared: tuple[Facts, ...] = (shared, *shared.shared) if shared else ()
        self._denied = denied
        self._steps, self._limit = 0, MAX_PHOTO_STEPS if shared else MAX_ONTOLOGY_STEPS
        self._forward: dict[tuple[str, str], list[Triple]] = {}
        self._backward: dict[tuple[str, str], list[Triple]] = {}

    def reason(self, triple: Triple) -> Reason | None:
        return next((layer.reasons[triple] for layer in (self, *self.shared) if triple in layer.reasons), None)

    def state(self, triple: Triple, reason: Reason, score: float = 1.0) -> None:
        """Add a fact and all that follows. Being stated explains a fact better than having been inferred."""
        if triple not in self.reasons:
            self.conclude(triple, reason, score)
        elif self.reasons[triple].origin == "axiom":
            self.reasons[triple] = reason

    def conclude(self, triple: Triple, reason: Reason, score: float = 1.0) -> None:
        """Add a fact and all that follows, unless it is known already."""
        reasons, scores, shared, chains = self.reasons, self.scores, self.shared, self.schema.chains
        agenda, productive = [(triple, reason)], self.schema.productive
        for fact, why in agenda:
            if fact in reasons or fact in self._denied or is_literal(fact[0]):
                continue
            for layer in shared:
                if fact in layer.reasons:
                    break
            else:
                reasons[fact], scores[fact] = why, score
                if fact[1] in chains:
                    self._forward.setdefault(fact[:2], []).append(fact)
                    self._backward.setdefault(fact[1:], []).append(fact)
                if fact[1] in productive:
                    steps = list(self._consequences(fact))
                    agenda += steps
                    self._steps += len(steps)
                    if self._steps > self._limit:
                        raise TooManyFacts(f"It takes over {self._limit:,} steps of inference, which is the limit.")

    def _consequences(self, fact: Triple) -> Iterator[tuple[Triple, Reason]]:
        s, p, o = fact
        schema, premises = self.schema, (fact,)
        if p == TYPE:
            for kind, axiom in schema.superclasses.get(o, ()):
                yield (s, TYPE, kind), Reason("axiom", "", axiom, premises)
        for wider, axiom in schema.superproperties.get(p, ()):
            yield (s, wider, o), Reason("axiom", "", axiom, premises)
        for inverse, axiom in schema.inverses.get(p, ()):
            yield (o, inverse, s), Reason("axiom", "", axiom, premises)
        for kind, axiom in schema.domains.get(p, ()):
            yield (s, TYPE, kind), Reason("axiom", "", axiom, premises)
        for kind, axiom in schema.ranges.get(p, ()):
            yield (o, TYPE, kind), Reason("axiom", "", axiom, premises)
        for chain, position in schema.chains.get(p, ()):
            for path in self._paths(fact, chain, position):
                yield (path[0][0], chain.result, path[-1][2]), Reason("axiom", "", chain.axiom, path)

    def _paths(self, fact: Triple, chain: Chain, position: int) -> list[tuple[Triple, ...]]:
        """Ways along a chain that have `fact` at `position`: one for each pair of ends."""
        layers = (self, *self.shared)
        before: dict[str, tuple[Triple, ...]] = {fact[0]: ()}
        for link in reversed(chain.links[:position]):
            before = {
                step[0]: (step, *path)
                for start, path in before.items()
                for layer in layers
                for step in layer._backward.get((link, start), ())
            }
        after: dict[str, tuple[Triple, ...]] = {fact[2]: ()}
        for link in chain.links[position + 1 :]:
            after = {
                step[2]: (*path, step)
                for end, path in after.items()
                for layer in layers
                for step in layer._forward.get((end, link), ())
            }
        return [(*head, fact, *tail) for head in before.values() for tail in after.values()]
