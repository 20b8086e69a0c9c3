"""What loose words ask for: a colour or a doing where the graph can have one, and else a look."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from kg.search.english.names import Names, text_contains
from kg.search.english.phrase import Phrase
from kg.search.english.retagging.neighbours import describes
from kg.search.english.syntax import Noun
from kg.search.english.term_groups import in_group, is_animate
from kg.search.english.word_lists import VAGUE_NOUNS
from kg.search.query import Attribute, Condition, Entity, Looks, Shows, Strictness
from kg.search.text import POSSESSIVE, key_of
from ontology.vocabulary import AttributeTerm, Term

_ADJECTIVE = re.compile(r"(?:[^aeiou]y|ish|ive|less|able)$")


def looks(names: Names, text: str, strictness: Strictness = "usual", kinds: tuple[Term, ...] = ()) -> Looks:
    """Of a thing of `kinds`, a photo's text need hold only the words beside the noun: "Rex" for "dog Rex"."""
    text = " ".join(text.lower().split())
    words, lexicon = text.split(), names.lexicon
    nouns = {key for key in map(key_of, words) if lexicon.nouns.get(key) in kinds and key not in lexicon.narrower}
    telling = " ".join(word for word in words if key_of(word) not in nouns) or text
    # "Happy kids" is measured against "kids". Else the label does as well, and needs no run of the encoder.
    plurals = (word for word in words if word.endswith("s") or word in (kind.plural for kind in kinds))
    typed = (word for word in plurals if key_of(word) in nouns and is_animate(kinds))
    noun = next(typed, kinds[0].label.lower()) if len(kinds) == 1 else ""
    return Looks(text, text_contains(names, POSSESSIVE.sub("", telling)), strictness, noun * (noun != text))


def is_vague(words: Iterable[Phrase]) -> bool:
    return all(word.key in (*VAGUE_NOUNS, "of") and not word.strictness for word in words)


class TraitReader:
    """Reads the loose words of one sentence."""

    def __init__(self, sentence: str, names: Names) -> None:
        self._sentence, self._names = sentence, names

    def alone(self, phrase: Phrase) -> Condition:
        """Words that describe no noun: something is so, or the photo looks so."""
        attributes, rest = self._sorted(phrase.inner, ())
        if not rest:
            return Shows(Entity(traits=tuple(attributes)))
        return self._look(phrase.inner, ())

    def entity(self, noun: Noun) -> tuple[Entity, list[Looks]]:
        """The individual that a noun names, without its links, and the looks that are denied of it."""
        head = self._head(noun)
        lead = max((at + 1 for at, word in enumerate(noun.before) if word.key == "of"), default=0)
        attributes, before = self._sorted(noun.before[lead * is_vague(noun.before[:lead]) :], noun.kinds)
        traits: list[Attribute | Looks] = [*attributes]
        chosen = [word for word in before if word.strictness]
        open_words, denied = [word for word in before if not word.strictness], []
        traits += (self._look([word], noun.kinds) for word in chosen)
        after: list[Phrase] = []
        for later in noun.after:
            attributes, rest = self._sorted(later.words, noun.kinds)
            traits += (Attribute(attribute.terms, later.negated) for attribute in attributes)
            if later.negated and rest:
                denied.append(self._look([*head, *rest], ()))
            elif not is_vague(rest):
                traits += (self._look([word], noun.kinds) for word in rest if word.strictness)
                after += (word for word in rest if not word.strictness)
        if open_words or after or (self._is_narrower(noun) and not chosen):
            traits.append(self._look([*open_words, *head, *after], noun.kinds))
        return Entity(noun.kinds, traits=tuple(dict.fromkeys(traits))), denied

    def name_in(self, noun: Noun, entity: Entity) -> Looks | None:
        """The look of a compound, such as "school bus" or "sea lion", which need not be of its noun's class."""
        if len(entity.traits) != 1 or not isinstance(look := entity.traits[0], Looks) or len(noun.words) != 1:
            return None
        head, later = noun.words[0], [word for one in noun.after for word in one.words]
        words = [word for word in noun.before + later if word.start != head.start]
        if any(word.strictness or word.key == "of" for word in words):
            return None
        if later and self._names.count(look.in_text):  # "Our dog Rex", where a title names him.
            return None
        if in_group(noun.kinds, "people") and self._is_narrower(noun):
            return None
        if in_group(noun.kinds, "sky"):  # The graph seldom has it, as captions take it for granted.
            return looks(self._names, look.text)
        nouns = self._names.lexicon.nouns
        names_a_sort = any(word.key in nouns or not (describes(word) or _ADJECTIVE.search(word.key)) for word in words)
        # A verb beside a thing that does nothing is part of its name: "tow truck", "measuring cup".
        verbs = (word for word in words if word.key in self._names.lexicon.verbs or word.key.endswith("ing"))
        names_a_sort |= not is_animate(noun.kinds) and any(not word.key.endswith("ed") for word in verbs)
        return looks(self._names, look.text) if names_a_sort or self._is_narrower(noun) else None

    def _is_narrower(self, noun: Noun) -> bool:
        lexicon = self._names.lexicon
        return any(lexicon.unspaced.get(word.key.replace(" ", "")) in lexicon.narrower for word in noun.words)

    def _head(self, noun: Noun) -> list[Phrase]:
        """The noun's own word, unless a loose word stands for it, as "grandma" does."""
        return [head for head in noun.words[:1] if not any(word.start == head.start for word in noun.before)]

    def _look(self, words: Sequence[Phrase], kinds: tuple[Term, ...]) -> Looks:
        text = " ".join(word.text or self._sentence[word.start : word.end] for word in words)
        return looks(self._names, text, next(filter(None, (word.strictness for word in words)), "usual"), kinds)

    def _sorted(self, words: Sequence[Phrase], kinds: tuple[Term, ...]) -> tuple[list[Attribute], list[Phrase]]:
        """The attributes that the words name, and the other words."""
        attributes, rest, joint = list[Attribute](), list[Phrase](), None
        for word in words:
            if word.role == "article":
                joint = word
                continue
            if not (terms := self._terms(word, kinds)):
                rest += [joint, word] if joint and joint.key and rest else [word]
            elif joint and joint.key == "or" and attributes:
                attributes[-1] = Attribute(tuple(dict.fromkeys((*attributes[-1].terms, *terms))))
            else:
                attributes += (Attribute((term,)) for term in terms)
            joint = None
        return attributes, rest

    def _terms(self, word: Phrase, kinds: tuple[Term, ...]) -> list[AttributeTerm]:
        """Two for "black and white", and that of its verb for "sitting in"."""
        known, (verb, _, preposition) = self._names.lexicon.traits, word.key.partition(" ")
        if word.forced:
            return []
        keys = [verb] if word.key not in known and preposition in ("in", "on", "at") else word.key.split(" and ")
        terms = [known[key] for key in keys if key in known and self._applies(known[key], kinds)]
        return terms if len(terms) == len(keys) else []

    def _applies(self, term: AttributeTerm, kinds: tuple[Term, ...]) -> bool:
        return all(term.applies_to & kind.ancestors for kind in kinds) and self._names.has_attribute(term)
