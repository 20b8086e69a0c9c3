"""A sentence while it is being parsed: its parts, where each stands in the text, and how they join."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from kg.search.english.amounts import Amount
from kg.search.english.phrase import Phrase
from ontology.vocabulary import Term

Span = tuple[int, int]


@dataclass(eq=False)
class Noun:
    """A noun phrase, with the relations that the sentence gives it."""

    kinds: tuple[Term, ...]
    span: Span | None
    """None where the sentence only implies it, as in "riding a horse"."""
    words: list[Phrase] = field(default_factory=list)
    amount: Amount | None = None
    negated: bool = False
    ties: list[RelationPhrase] = field(default_factory=list)
    alone: bool = False
    before: list[Phrase] = field(default_factory=list)
    """The loose words that stand before it, with any "or" between them."""
    after: list[LaterWords] = field(default_factory=list)
    name: Phrase | None = None
    """Where it is a person's or a pet's name."""
    company: int = 0
    """How many other people it is alone with."""
    accompanied: bool = False
    """It is said not to be `alone`."""

    def again(self) -> Noun:
        """The same individual, as a pronoun stands for it."""
        return Noun(self.kinds, None, name=self.name)


@dataclass(frozen=True)
class LaterWords:
    """Loose words that are said of an earlier noun, as in "a dog not sleeping"."""

    words: tuple[Phrase, ...]
    negated: bool = False


@dataclass(eq=False)
class RelationPhrase:
    """A relation or a position, from the nouns that list it to its target."""

    verbs: list[Phrase]
    """Any one will do."""
    target: Noun
    span: Span
    negated: bool = False
    alternative: bool = False
    """It follows the tie before it with "or"."""


@dataclass(eq=False)
class Clause:
    """A noun, a filter, a group in parentheses, or loose words that describe no noun."""

    subject: Noun | Phrase | ParsedSentence
    negated: bool = False
    joint: Literal["and", "or", "else", "comma", "stop"] = "and"
    """To what comes before. "or" offers it in place of one clause, "else" in place of all since the last comma."""


@dataclass
class ParsedSentence:
    """The syntax of a sentence, or of a group in it."""

    clauses: list[Clause] = field(default_factory=list)
    unseen: list[Span] = field(default_factory=list)
    """What the photo's embedding knows nothing of: filters, and what is said to be absent."""
