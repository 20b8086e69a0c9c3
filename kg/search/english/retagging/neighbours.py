"""What a retagging rule sees: one phrase, and those around it."""

from __future__ import annotations

from dataclasses import replace

from kg.search.english.lexicon import Lexicon
from kg.search.english.phrase import EDGE, Phrase, Role
from kg.search.english.word_lists import PASSIVE_AUXILIARIES, is_describing


class Neighbours:
    """A phrase in its sentence. `before` has at least one phrase and `after` two, as `EDGE` fills the ends."""

    def __init__(self, phrases: list[Phrase], at: int, lexicon: Lexicon) -> None:
        self.phrase, self.lexicon = phrases[at], lexicon
        self.role, self.key, self.term = self.phrase.role, self.phrase.key, self.phrase.term
        self.before, self.after = phrases[:at] or [EDGE], [*phrases[at + 1 :], EDGE, EDGE]
        self.previous, self.following = self.before[-1], self.after[0]

    def next_but(self, *skipped: Role) -> Phrase:
        """The first later phrase that has none of these roles."""
        return next(later for later in self.after if later.role not in skipped)

    def as_role(self, role: Role) -> Phrase:
        return replace(self.phrase, role=role)

    def as_description(self, *readings: tuple[str, str]) -> Phrase:
        """The phrase as a word that describes."""
        readings = readings or self.phrase.readings
        return replace(self.phrase, role="loose", term=None, condition=None, final=True, readings=readings)

    def as_passive(self) -> Phrase | None:
        """The phrase as the verb of "being ridden", if it is that."""
        if self.previous.key in PASSIVE_AUXILIARIES and (term := self.lexicon.passives.get(f"{self.key} by")):
            return replace(self.phrase, role="relation", term=term, inverse=True)
        return None


def describes(phrase: Phrase) -> bool:
    """Whether a loose word is no name of a thing."""
    return phrase.final or is_describing(phrase.key)
