"""Names of people and pets in a sentence: when a word is one, and how one is written so that it reads back."""

from __future__ import annotations

from dataclasses import replace

from kg.search.english.lexicon import is_preposition
from kg.search.english.names import Names, named_values
from kg.search.english.periods import MONTHS
from kg.search.english.phrase import EDGE, LINKING, Phrase
from kg.search.english.readings import prefixed
from kg.search.english.term_groups import is_animate
from kg.search.english.word_lists import ADJECTIVES, GRAMMAR, PEOPLE, PLACE_PREPOSITIONS, TIMES
from kg.search.query import FieldIn
from kg.search.text import key_of, split

_OTHER_SENSES = {*GRAMMAR, *TIMES, *ADJECTIVES, *map(key_of, MONTHS)}
_ONLY = ("just", "only", "nothing but")


class WordOrName:
    """A phrase that has a usual sense and is also what somebody is called, as Rose, May and Will are."""

    def __init__(self, phrase: Phrase, text: str, before: list[Phrase], after: list[Phrase], names: Names) -> None:
        self._phrase, self._text, self._names = phrase, text, names
        self._before, self._after = [EDGE, EDGE, *before], [*after, EDGE, EDGE]

    @property
    def person(self) -> FieldIn | None:
        """Whom it may mean where it stands. "A rose" and "in May" mean nobody."""
        phrase, previous, names = self._phrase, self._before[-1], self._names
        if phrase.role not in ("noun", "loose", "filter", "relation", "filler") or previous.key in ADJECTIVES:
            return None
        if previous.role in ("article", "number") or (phrase.role == "loose" and self._after[0].role == "noun"):
            return None
        if phrase.role == "filter" and previous.key in PLACE_PREPOSITIONS:
            return None
        # Programs call the faces that nobody has named "Person 1", and a "Baby Tom" is not every baby.
        if whole := named_values(names, "person", phrase.key, whole=True):
            return named_values(names, "person", phrase.key) or whole
        if phrase.term and "Person" in phrase.term.ancestors:
            return None
        return named_values(names, "person", phrase.key, wanted=lambda name: key_of(name).startswith(phrase.key))

    @property
    def is_surely_name(self) -> bool:
        """Else both senses count."""
        phrase, previous, following = self._phrase, self._before[-1], self._after[0]
        if self._text.istitle() and phrase.role != "filter" and (phrase.role != "filler" or previous is not EDGE):
            return True
        if is_animate(phrase.term):  # A bear can do all that Bear can.
            return False
        verb = next(later for later in self._after if later.role not in ("filler", "no", "who"))
        if phrase.role == "filler":  # "Will", or "me" as somebody's other name.
            return (verb is following and _acts(verb)) or previous.role in (*LINKING, "of", "with", "without")
        company = previous.role in ("with", "without") and phrase.role == "filter"
        return company or _acts(verb) or self._is_beside_name or (self._text.istitle() and previous.role in LINKING)

    @property
    def _is_beside_name(self) -> bool:
        """As in "rose and Ann" or "Ann next to rose"."""
        sides = (self._before[-1], self._before[-2]), (self._after[0], self._after[1])
        return any(
            joint.role in ("and", "or", "with", "without", "left", "right") or _is_nearness(joint)
            for joint, other in sides
            if other.key and self._names.values("person", other.key)
        )


def _acts(phrase: Phrase) -> bool:
    """Whether it says what somebody does, or that they are alone."""
    if phrase.role == "relation":
        return phrase.term is not None and not is_preposition(phrase.term) and not phrase.inverse
    return phrase.role == "alone" or (phrase.role == "loose" and phrase.key.endswith("ing"))


def _is_nearness(phrase: Phrase) -> bool:
    return phrase.role == "relation" and phrase.key not in ("in", "on", "at")


def with_kinds(phrases: list[Phrase], names: Names) -> list[Phrase]:
    """Each name learns whether it is a person's or an animal's, and loses a title: "aunt Ann" is Ann."""
    kept: list[Phrase] = []
    for phrase in phrases:
        if not (named := phrase.person):
            is_people = phrase.role == "loose" and phrase.key == "others" and any(one.person for one in kept)
            kept.append(replace(phrase, role="noun", term=names.lexicon.person) if is_people else phrase)
            continue
        if kept and kept[-1].role == "loose" and kept[-1].key in PEOPLE and not kept[-1].forced:
            kept.pop()
        kept.append(replace(phrase, kinds=names.kinds_named(named)))
    return _only_as_alone(kept)


def _only_as_alone(phrases: list[Phrase]) -> list[Phrase]:
    """Reads "just Ann and Bob" and "Ann only" as if "alone" followed the names."""
    first = next((at for at, phrase in enumerate(phrases) if phrase.person), None)
    if first is None:
        return phrases
    padded, last = [*phrases, EDGE, EDGE], first
    while padded[last + 1].role == "and" and padded[last + 2].person:
        last += 2
    following = padded[last + 1]
    before = padded[first - 1].key in _ONLY and padded[first - 2].role not in LINKING
    after = following.key == "only" and padded[last + 2].role in ("stop", "comma")
    if not (before or after) or following.role in ("and", "or", "with", "comma") or phrases[last].is_possessive:
        return phrases
    end = phrases[last].end
    head, alone = phrases[: last + 1], [Phrase("alone", end, end)]
    if before and padded[first - 2].role == "no":  # "Not just Ann" still has Ann.
        alone.insert(0, replace(head.pop(first - 2), start=end, end=end))
    return [*head, *alone, *phrases[last + 1 :]]


def name_wording(named: FieldIn, names: Names) -> str:
    """The name as it is, if it has no other sense, and else with a prefix."""
    key, lexicon = key_of(named.name), names.lexicon
    has_sense = any(
        word in _OTHER_SENSES or word in lexicon.nouns or word in lexicon.verbs or word.isdigit() or names.places(word)
        for word in key.split()
    )
    if named_values(names, "person", key) == named:
        if not has_sense and " ".join(split(named.name)) == named.name:
            return named.name
        if named_values(names, "person", key, whole=True) in (None, named):
            return prefixed("person", named.name)
    return " or ".join(prefixed("person", value) for value in named.values or (named.name,))
