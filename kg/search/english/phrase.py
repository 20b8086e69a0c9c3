"""A run of words with one sense: what the tokeniser makes, and the retagging and the clause parser read."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from kg.search.english.amounts import Amount
from kg.search.query import Condition, FieldIn, Strictness
from ontology.vocabulary import Term

Role = Literal[
    "noun", "relation", "filter", "number", "loose", "group",
    "and", "or", "comma", "stop", "with", "of", "no", "without", "nobody", "who", "article", "filler",
    "left", "right", "alone", "it", "each other",
]  # fmt: skip

NOUN_PHRASE: tuple[Role, ...] = ("article", "number", "loose", "noun", "nobody")
LINKING: tuple[Role, ...] = ("relation", "left", "right")


@dataclass(frozen=True)
class Phrase:
    """Its role says which of the optional fields it has."""

    role: Role
    start: int
    end: int
    key: str = ""
    term: Term | None = None
    inverse: bool = False
    """Of a relation: it is passive."""
    condition: Condition | None = None
    amount: Amount | None = None
    inner: tuple[Phrase, ...] = ()
    """Of a group: the phrases between its parentheses. Of loose words that were joined: each of them."""
    strictness: Strictness | None = None
    """Of a loose phrase that a prefix makes one look."""
    readings: tuple[tuple[str, str], ...] = ()
    """Its other senses: a label, and the text that forces it."""
    forcing: str = ""
    """Of a filter: the text that forces this sense."""
    forced: bool = False
    """The user chose this sense, by a prefix or by quotes."""
    final: bool = False
    """No later rule gives it another sense, or joins it to its neighbours. A forced phrase is final."""
    as_typed: bool = False
    """The user insists on its spelling."""
    text: str = field(default="", compare=False)
    kinds: tuple[Term, ...] = ()
    """Of a name: what its individual is, such as a person or a dog."""

    @property
    def person(self) -> FieldIn | None:
        """Of a name: whom it means."""
        return self.condition if isinstance(self.condition, FieldIn) and self.condition.field == "person" else None

    @property
    def is_possessive(self) -> bool:
        return self.text.lower().endswith(("'s", "’s"))

    def is_field(self, *fields: str) -> bool:
        """Whether it is a filter on one of these fields."""
        return isinstance(self.condition, FieldIn) and self.condition.field in fields


EDGE = Phrase("stop", 0, 0)
"""Stands for what lies beyond either end of the sentence."""
