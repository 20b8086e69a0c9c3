"""Noun phrases for entities, with their links and their traits."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import assert_never

from kg.search.english.amounts import NUMBERS
from kg.search.english.holidays import HOLIDAYS
from kg.search.english.individuals import name_wording
from kg.search.english.labels import amount_label, participle, trait_label
from kg.search.english.lexicon import is_preposition
from kg.search.english.names import Names
from kg.search.english.prefixes import LOOK_PREFIXES
from kg.search.english.prepositions import link_for
from kg.search.english.readings import prefixed
from kg.search.english.term_groups import in_group
from kg.search.english.word_lists import GRAMMAR, TIMES
from kg.search.query import Attribute, Entity, FieldIn, Link, Looks, Side
from kg.search.text import key_of
from ontology.english import article, is_countable, singulars
from ontology.vocabulary import Term

_NUMBER_WORDS = {str(number): word for word, number in NUMBERS.items() if number <= 10}


class EntityWording:
    """Words entities. With `plain_looks`, a look stands for its noun, which `parse` may not read back."""

    def __init__(self, names: Names, plain_looks: bool = True) -> None:
        self._names, self._lexicon, self._plain_looks = names, names.lexicon, plain_looks

    def one(self, entity: Entity, force: bool = False, nested: bool = False) -> str:
        """As "a man riding a horse". With `force`, its nouns have a prefix."""
        if entity.named:
            return self._named(entity, entity.named, nested)
        nouns, before = list[str](), self._before(entity)
        for kind in entity.kinds:
            noun = " ".join([*before, self._plain_look(entity) or self._noun(kind.label, force)])
            # What stands before the first noun is said of the second only if that has no article.
            counted = is_countable(kind) and ":" not in noun.split()[0] and not (nouns and entity.traits)
            last = noun.split()[-1]
            counted &= not (
                self._plain_look(entity) and (last == kind.plural or singulars(last) & self._lexicon.nouns.keys())
            )
            nouns.append(f"{article(noun)} {noun}" if counted else noun)
            before = []
        return self._with_links(" or ".join(nouns) or " ".join(["something", *before]), entity, nested)

    def counted(self, entity: Entity, least: int, most: int | None) -> str:
        amount = re.sub(r"\d+", lambda digits: _NUMBER_WORDS.get(digits[0], digits[0]), amount_label(least, most))
        nouns = self._plain_look(entity) or self.nouns(entity, plural=(most or least) != 1)
        return self._with_links(" ".join([amount, *self._before(entity), nouns]), entity, nested=False)

    def look(self, look: Looks) -> str:
        if self._plain_looks and look.strictness == "usual":
            return look.text
        return prefixed(next(prefix for prefix, its in LOOK_PREFIXES.items() if its == look.strictness), look.text)

    def nouns(self, entity: Entity, plural: bool = True) -> str:
        """As "cats or dogs"."""
        if entity.named:
            return name_wording(entity.named, self._names)
        return " or ".join(self._noun((plural and kind.plural) or kind.label) for kind in entity.kinds) or "things"

    def link(self, subject: Entity, link: Link | Side) -> str:
        """As "riding a horse"."""
        match link:
            case Side(side):
                verbs = [f"to the {side} of"]
            case Link(predicates, inverse=True):
                verbs = list(map(self._passive, predicates))
            case Link():
                verbs = ["related to" if p.name == "relatedTo" else participle(p) for p in self._spoken(subject, link)]
            case _:
                assert_never(link)
        # Plainly worded, "in its mouth" would be a look.
        force = any(in_group(kind, "body_parts") for kind in link.target.kinds) and (
            isinstance(link, Side) or any(map(is_preposition, link.predicates))
        )
        return f"{'not ' * link.negated}{' or '.join(verbs)} {self.one(link.target, force, nested=True)}"

    def _named(self, entity: Entity, named: FieldIn, nested: bool) -> str:
        """Its traits follow it: "Ann smiling and riding a horse"."""
        if entity == entity.bare and not nested:  # The name by itself would not ask for a box.
            return prefixed("thing", named.name)
        traits = (t for t in entity.traits if isinstance(t, Looks) or not t.negated)
        words = [self.look(trait) if isinstance(trait, Looks) else trait_label(trait) for trait in traits]
        return self._with_links(" ".join([name_wording(named, self._names), *words]), entity, nested)

    def _with_links(self, noun: str, entity: Entity, nested: bool) -> str:
        # What follows a link's own links would be said of its target, so such a link comes last.
        links = [self.link(entity, link) for link in sorted(entity.links, key=lambda link: bool(link.target.links))]
        links[:0] = (trait_label(trait) for trait in entity.traits if isinstance(trait, Attribute) and trait.negated)
        pronoun = "who is " if in_group(entity.kinds, "people") else "that is "
        return f"{noun} {pronoun * nested}{' and '.join(links)}" if links else noun

    def _noun(self, word: str, force: bool = False) -> str:
        key = key_of(word)
        ambiguous = (
            key in GRAMMAR
            or key in TIMES
            or key in HOLIDAYS
            or key in self._lexicon.photo_kinds
            or self._names.places(key)
        )
        return prefixed("thing", word) if force or ambiguous else word

    def _spoken(self, subject: Entity, link: Link) -> list[Term]:
        """The fewest of a link's predicates whose words stand for them all."""
        meant = {p: link_for(subject.kinds, p, link.target, self._lexicon) for p in link.predicates}
        spoken, covered = [], set[Term]()
        for predicate, its in meant.items():
            if its == replace(link, negated=False):
                return [predicate]
            if predicate not in covered:
                spoken.append(predicate)
                covered.update(its.predicates)
        return spoken

    def _passive(self, relation: Term) -> str:
        generated = (key for key, term in self._lexicon.passives.items() if term == relation)
        return relation.passives[0] if relation.passives else next(generated, "related to")

    def _before(self, entity: Entity) -> list[str]:
        attributes = [trait_label(t) for t in entity.traits if isinstance(t, Attribute) and not t.negated]
        looks = [trait for trait in entity.traits if isinstance(trait, Looks) and not self._plain_look(entity)]
        return [*attributes, *map(EntityWording(self._names, plain_looks=False).look, looks)]

    def _plain_look(self, entity: Entity) -> str | None:
        looks = [trait for trait in entity.traits if isinstance(trait, Looks)]
        plain = self._plain_looks and len(looks) == len(entity.kinds) == 1 and looks[0].strictness == "usual"
        return looks[0].text if plain else None
