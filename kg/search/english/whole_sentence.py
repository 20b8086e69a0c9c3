"""Long sentences, which are compared with a photo's look as a whole."""

from __future__ import annotations

import re

from kg.search.english.names import Names
from kg.search.english.phrase import Phrase
from kg.search.english.prefixes import MATCH_VALUES
from kg.search.english.syntax import Span
from kg.search.english.traits import looks
from kg.search.english.word_lists import GRAMMAR
from kg.search.query import Condition, Strictness, all_of, conjuncts
from kg.search.text import key_of
from kg.search.weighing import description_in, weighed

_MATCH = re.compile(r"[\s,;]*\bmatch:\s*\w+", re.IGNORECASE)


def look_of(sentence: str, unseen: list[Span]) -> str:
    """The part of a sentence that says what the photo looks like."""
    kept = list(sentence)
    for start, end in unseen:
        kept[start:end] = " " * len(kept[start:end])
    text = re.sub(
        r"\b(?:thing|word|typed|look|loosely|strictly):|[\"“”]", "", _MATCH.sub("", "".join(kept)), flags=re.IGNORECASE
    )
    words = text.strip(" ,;.").split()
    while lead := max((count for count in range(1, 5) if _is_lead_in(words[:count])), default=0):
        del words[:lead]
    return " ".join(words)


def _is_lead_in(words: list[str]) -> bool:
    return GRAMMAR.get(key_of(" ".join(words))) in ("filler", "of", "with", "and")


def with_long_part_weighed(condition: Condition, look: str, phrases: list[Phrase], names: Names) -> Condition:
    """The same conjuncts, but those of a long description as one `Weighed`, unless `match:exactly` forbids it."""
    chosen = [MATCH_VALUES[phrase.key[6:]] for phrase in phrases if phrase.key.startswith("match:")]
    strictness, parts = chosen[-1] if chosen else "usual", description_in(condition)
    if not parts or not strictness or not look:
        return condition
    whole = weighed(all_of(parts), looks(names, look, strictness), names.lexicon)
    return all_of([whole, *(part for part in conjuncts(condition) if part not in parts)])


def with_match(sentence: str, strictness: Strictness | None) -> str:
    """The sentence, to be weighed so strictly, or with None not at all."""
    word = next((word for word, its in MATCH_VALUES.items() if its == strictness), None)
    return _MATCH.sub("", sentence).strip() + (f"; match:{word}" if word else "")
