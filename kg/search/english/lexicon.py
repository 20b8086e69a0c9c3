"""The phrases that name a vocabulary's classes and relations."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from kg.search.english.inflection import passive_forms, verb_forms
from kg.search.taxonomy import Taxonomy
from kg.search.text import key_of
from ontology.english import plurals
from ontology.vocabulary import Term, Vocabulary

PARAPHRASES_FILE = Path(__file__).with_name("paraphrases.toml")


class Lexicon(Taxonomy):
    """The taxonomy's terms by their English `nouns`, `verbs` and `passives`, each folded to a key."""

    def __init__(self, vocabulary: Vocabulary, paraphrases: Mapping[str, list[str]]) -> None:
        """`paraphrases` are more verbs for each relation, by its name."""
        super().__init__(vocabulary)
        # Where two terms share a phrase, a label beats a synonym, which beats a generated form.
        classes = self.classes.values()
        self.nouns = _first_wins(
            [(word, kind) for kind in classes for word in (kind.label, kind.plural or kind.label)],
            [(word, kind) for kind in classes for word in kind.words],
            [(form, kind) for kind in classes for word in kind.words for form in sorted(plurals(word))],
        )
        narrower = [(form, kind) for kind in classes for word in kind.narrower for form in (word, *plurals(word))]
        self.narrower = {key: kind for key, kind in _first_wins(narrower).items() if key not in self.nouns}
        """The nouns, such as "pug", that mean only those of their class that look so."""
        self.narrower |= {key: kind for key, kind in self.nouns.items() if self._adds_a_sex(key, kind)}
        self.nouns |= self.narrower
        worded = [(key_of(word), term) for term in self.attributes.values() for word in term.words]
        self.photo_kinds = {key: term for key, term in reversed(worded) if term.group == "photoKind"}
        self.traits = {key: term for key, term in reversed(worded) if term.group != "photoKind"}
        """Colours and doings."""
        self.unspaced = {key.replace(" ", ""): key for key in reversed(self.nouns)}
        """Finds "surfboard" for "surf board", and "ice cream" for "icecream"."""
        relations = self.relations.values()
        uninflected = [(word.removeprefix("is "), r) for r in relations if not r.participle for word in r.words]
        uninflected += [(verb, r) for r in relations for verb in paraphrases.get(r.name, ())]
        self.verbs = _first_wins(
            [(relation.label, relation) for relation in relations],
            [(word, relation) for relation in relations for word in relation.words],
            [(form, relation) for word, relation in uninflected for form in sorted(verb_forms(word) | {word})],
        )
        self.passives = _first_wins(
            [(word, relation) for relation in relations for word in relation.passives],
            [(form, relation) for word, relation in uninflected for form in sorted(passive_forms(word))],
        )
        self.phrases = frozenset([*self.nouns, *self.verbs, *self.passives, *self.traits, *self.photo_kinds])
        """Every key that names a term."""
        self.longest = max(key.count(" ") + 1 for key in [*self.nouns, *self.verbs, *self.passives])
        self._phrasal = {relation.label.partition(" ")[0] for relation in relations if " " in relation.label}

    def _adds_a_sex(self, key: str, kind: Term) -> bool:
        """ "Old woman" is a word for an elderly person, but not for every one."""
        last = self.nouns.get(key.rpartition(" ")[2], kind)
        return last.name in ("Man", "Woman") and "Person" in kind.ancestors and last.name not in kind.ancestors

    def needs_no_object(self, relation: Term) -> bool:
        """A dog that is just "playing" plays nothing, whereas whoever is just "riding" rides something."""
        return relation.label in self._phrasal


def is_preposition(relation: Term) -> bool:
    return relation.participle == relation.label


@lru_cache(maxsize=4)
def lexicon_of(vocabulary: Vocabulary) -> Lexicon:
    return Lexicon(vocabulary, tomllib.loads(PARAPHRASES_FILE.read_text(encoding="utf-8")))


def _first_wins(*ranked: list[tuple[str, Term]]) -> dict[str, Term]:
    found: dict[str, Term] = {}
    for phrases in ranked:
        for phrase, term in phrases:
            found.setdefault(key_of(phrase), term)
    return found
