"""English articles and regular plurals. The ontology lists the plurals of its own terms."""

from __future__ import annotations

import re

from ontology.text import fold
from ontology.vocabulary import Term

_VOWEL_SOUND = re.compile(
    r"""hour | hono | honest | heir | 8 | 1[18](?!\d) | [aefhilmnorsx](?:-|$)
    | (?! eu | ewe | onc?e\b | u(?:-|$) | uni(?![mn]|de) | u[bfkrstv][aeiou] ) [aeiou]""",
    re.VERBOSE,
)
_INITIALISM = re.compile(r"[A-Z]{2,3}\b")
_IRREGULAR_ENDINGS = {"man": "men", "child": "children", "person": "people", "knife": "knives", "lf": "lves"}


def article(phrase: str) -> str:
    """The indefinite article, which goes by sound: "an owl", "a uniform", "an hour", "an SUV"."""
    word = phrase[0] if _INITIALISM.match(phrase) else phrase.partition(" ")[0]
    return "an" if _VOWEL_SOUND.match(fold(word)) else "a"


def is_countable(kind: Term) -> bool:
    """Whether one of a class takes an article. "Snow" and "skis" do not, and "sheep" does."""
    return kind.plural not in (None, kind.label) or "Animal" in kind.ancestors


def with_article(kind: Term) -> str:
    """One of a class: "a dog", "an owl", "snow", "skis"."""
    return f"{article(kind.label)} {kind.label}" if is_countable(kind) else kind.label


def with_s(word: str) -> str:
    """A noun's regular plural, or a verb's third person."""
    if word.endswith(("s", "x", "z", "ch", "sh")):
        return word + "es"
    return word[:-1] + "ies" if re.search("[^aeiou]y$", word) else word + "s"


def plurals(noun: str) -> set[str]:
    """Every plural that somebody might type. A wrong one does no harm, since nobody types it."""
    forms = {with_s(noun), noun + "s"} | ({noun + "es"} if noun.endswith("o") else set())
    return forms | {noun.removesuffix(one) + many for one, many in _IRREGULAR_ENDINGS.items() if noun.endswith(one)}


def singulars(word: str) -> set[str]:
    """What `word` may be the regular plural, or third person, of."""
    guesses = {word[:-1], word[:-2], word[:-3] + "y"}
    return {guess for guess in guesses if len(guess) > 2 and with_s(guess) == word}
