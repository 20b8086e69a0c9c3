"""Words to a sentence."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from ontology.english import article, is_countable
from ontology.vocabulary import Term, builtin_vocabulary

_ARTICLE = re.compile(r"\ba (?=(\S+))")
_ONE_OF_A_KIND = {"Sky", "Sun", "Moon", "Sea", "Coast", "Ground", "Floor"}


def sentence_of(words: Sequence[str]) -> str:
    """The decoders know only lower case, one indefinite article, and senses such as "orange (fruit)"."""
    text = " ".join(_capitals().get(word, word.partition(" (")[0]) for word in words)
    text = _ARTICLE.sub(lambda found: article(found[1]) + " ", text).replace(" ,", ",")
    return f"{text[0].upper()}{text[1:]}."


def noun_phrase(term: Term, several: bool = False) -> list[str]:
    if several and term.plural:
        return [term.plural]
    if term.name in _ONE_OF_A_KIND:
        return ["the", term.label]
    return ["a", term.label] if is_countable(term) else [term.label]


@cache
def _capitals() -> dict[str, str]:
    forms = [form for term in builtin_vocabulary().classes.values() for form in (term.label, term.plural) if form]
    return {form.lower(): form for form in forms}
