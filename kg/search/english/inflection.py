"""Regular English word forms, for terms whose ontology gives none."""

from __future__ import annotations

import re

from ontology.vocabulary import Term

_IRREGULAR_ENDINGS = {"man": "men", "child": "children", "person": "people", "knife": "knives", "lf": "lves"}


def with_s(word: str) -> str:
    """A noun's plural, or a verb's third person."""
    if re.search("(s|x|z|ch|sh)$", word):
        return word + "es"
    return word[:-1] + "ies" if re.search("[^aeiou]y$", word) else word + "s"


def plurals(noun: str) -> set[str]:
    """Every plural that somebody might type. A wrong one does no harm, since nobody types it."""
    forms = {with_s(noun), noun + "s"} | ({noun + "es"} if noun.endswith("o") else set())
    return forms | {noun.removesuffix(one) + many for one, many in _IRREGULAR_ENDINGS.items() if noun.endswith(one)}


def singulars(word: str) -> set[str]:
    """What `word` may be the plural, or third person, of."""
    guesses = {word[:-1], word[:-2], word[:-3] + "y"}
    return {guess for guess in guesses if len(guess) > 2 and with_s(guess) == word}


def verb_forms(phrase: str) -> set[str]:
    """From "tows" or "tow", all of "tow", "tows", "towing" and "towed". Only the first word is inflected."""
    verb, space, rest = phrase.partition(" ")
    forms = set()
    for base in singulars(verb) or {verb}:
        forms |= {base, with_s(base)} | {stem + ending for stem in _stems(base) for ending in ("ing", "ed")}
    return {form + space + rest for form in forms}


def passive_forms(phrase: str) -> set[str]:
    return {f"{form} by" for form in verb_forms(phrase) if form.partition(" ")[0].endswith("ed")}


def _stems(base: str) -> set[str]:
    if re.search("[^aeiou]y$", base):
        return {base, base[:-1] + "i"}
    doubled = {base + base[-1]} if re.search("[^aeiou][aeiou][^aeiouwxy]$", base) else set()
    return {base.removesuffix("e")} | doubled


def with_article(kind: Term) -> str:
    """ "a dog", "an owl", "snow", "skis"."""
    if kind.plural in (None, kind.label):
        return kind.label
    return f"{'an' if re.match('(?!uni|use)[aeiou]', kind.label.lower()) else 'a'} {kind.label}"
