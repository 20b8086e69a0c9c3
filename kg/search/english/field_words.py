"""The words by which a sentence asks for photos that have a field, or lack it: "no keywords", "undated"."""

from __future__ import annotations

from itertools import product

from kg.search.english.word_lists import FIELD_PHRASES
from kg.search.errors import SearchError
from kg.search.query import HasField, Not


def has_field(field: str) -> HasField:
    if field not in FIELD_PHRASES:
        raise SearchError(f"A photo cannot be asked to have “{field}”. Choose from: {', '.join(FIELD_PHRASES)}.")
    return HasField(f"with {FIELD_PHRASES[field]['label']}", field)


FIELD_WORDS = {word: has_field(field) for field, its in FIELD_PHRASES.items() for word in its["names"]}
"""They name the field after "no", "with" or "without"."""
HAVING_WORDS = {
    f"{verb} {article}{word}": word
    for verb, article, word in product(("has", "have", "having"), ("", "a ", "any "), FIELD_WORDS)
}
"""As "have a title", each with its word of `FIELD_WORDS`."""
LACKING_WORDS = {word: Not(has_field(field)) for field, its in FIELD_PHRASES.items() for word in its["lacking"]} | {
    f"{lead} {word}": Not(has) for word, has in FIELD_WORDS.items() for lead in ("missing", "have no", "has no")
}
