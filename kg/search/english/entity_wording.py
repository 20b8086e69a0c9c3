"""Noun phrases for entities, with their links and the loose words that describe them."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import assert_never

from kg.search.english.amounts import NUMBERS
from kg.search.english.holidays import HOLIDAYS
from kg.search.english.labels import amount_label, participle
from kg.search.english.names import Names
from kg.search.english.prepositions import link_for
from kg.search.english.readings import prefixed
from kg.search.english.term_groups import in_group
from kg.search.english.word_lists import GRAMMAR, TIMES, is_describing
from kg.search.query import Entity, Link, LooseWord, Side
from kg.search.text import key_of
from ontology.english import article, is_countable
from ontology.vocabulary import Term

_NUMBER_WORDS = {str(number): word for word, number in NUMBERS.items() if number <= 10}


class EntityWording:
    """Words the entities of one query. Each of `words` goes before the first noun that it describes."""

    def __init__(self, names: Names, words: list[LooseWord] | None = None, bare_words: bool = True) -> None:
        self._names, self._lexicon = names, names.lexicon
        self._words, self._bare_words = words or [], bare_words

    def one(self, entity: Entity, force: bool = False, nested: bool = False) -> str:
        """As "a man riding a horse". With `force`, its nouns have a prefix."""
        nouns, adjectives = [], self._take_words(entity)
        for kind in entity.kinds:
            noun = " ".join([*adjectives, self._noun(kind.label, force)])
            nouns.append(f"{article(noun)} {noun}" if is_countable(kind) and ":" not in noun.split()[0] else noun)
            adjectives = []
        return self._with_links(" or ".join(nouns) or "something", entity, nested)

    def counted(self, entity: Entity, least: int, most: int | None) -> str:
        amount = re.sub(r"\d+", lambda digits: _NUMBER_WORDS.get(digits[0], digits[0]), amount_label(least, most))
        head = [amount, *self._take_words(entity), self.nouns(entity, plural=(most or least) != 1)]
        return self._with_links(" ".join(head), entity, nested=False)

    def nouns(self, entity: Entity, plural: bool = True) -> str:
        """As "cats or dogs"."""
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
        return f"{'not ' * link.negated}{' or '.join(verbs)} {self.one(link.target, nested=True)}"

    def unplaced_words(self) -> list[str]:
        """The words that no noun has taken. Standing alone, one that could name a thing needs its prefix."""
        return [self._word(word, force=not is_describing(key_of(word.text))) for word in self._words]

    def _with_links(self, noun: str, entity: Entity, nested: bool) -> str:
        # What follows a link's own links would be said of its target, so such a link comes last.
        links = [self.link(entity, link) for link in sorted(entity.links, key=lambda link: bool(link.target.links))]
        pronoun = "who is " if in_group(entity.kinds, "people") else "that is "
        return f"{noun} {pronoun * nested}{' and '.join(links)}" if links else noun

    def _noun(self, word: str, force: bool = False) -> str:
        key = key_of(word)
        ambiguous = key in GRAMMAR or key in TIMES or key in HOLIDAYS or self._names.places(key)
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

    def _take_words(self, entity: Entity) -> list[str]:
        taken = [word for word in self._words if word.of and word.of == entity.kinds]
        self._words = [word for word in self._words if word not in taken]
        return list(map(self._word, taken))

    def _word(self, word: LooseWord, force: bool = False) -> str:
        return word.text if self._bare_words and not force else prefixed("word", word.text)
