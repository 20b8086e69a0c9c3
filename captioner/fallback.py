"""Keeps the decoder's sentence where it can be trusted, and otherwise fills in a short template."""

from __future__ import annotations

from collections.abc import Sequence

from captioner.beam import Hypothesis
from captioner.grounding import Referent
from captioner.lexicon import lexicon, part_of
from captioner.thresholds import LEAST_SENTENCE_SCORE, LIKELY, SMALLEST_BOX, SURE
from captioner.wording import noun_phrase
from ontology.vocabulary import builtin_vocabulary


def final_words(sentence: Hypothesis, referents: Sequence[Referent]) -> list[str]:
    """The caption's words. `referents` has the leading thing first.

    The decoders learnt from photos of people, animals and objects. Of scenery they make up the details.
    """
    named = {name for word in sentence.words for name in lexicon()[word].names}
    boxed = [referent for referent in referents if (referent.area or 0) >= SMALLEST_BOX and referent.score >= LIKELY]
    # "An animal" does not count as naming a ladybug.
    anchored = any(name in referent.classes and _is_a(name, referent.kind) for referent in boxed for name in named)
    if not anchored or sentence.score < LEAST_SENTENCE_SCORE:
        return _plain(referents)
    words: list[str] = []
    for word in sentence.words:
        finer = _finer_animal(word, referents)
        # The decoder chose its colours for some other bird.
        while finer and words and (part_of(words[-1]) == "describing" or words[-1] == "very"):
            words.pop()
            if words[-1:] == ["and"] and part_of(words[-2]) == "describing":
                words.pop()
        words.append(finer or word)
    return words


def _finer_animal(word: str, referents: Sequence[Referent]) -> str | None:
    """Where every bird in the graph is surely a peacock, the word for that."""
    entry = lexicon()[word]
    if len(entry.names) != 1 or not _is_a(entry.names[0], "Animal"):
        return None
    names = {referent.name for referent in referents if entry.names[0] in referent.classes}
    if len(names) != 1 or (name := names.pop()) == entry.names[0] or not _is_a(name, entry.names[0]):
        return None
    return noun_phrase(builtin_vocabulary().classes[name], entry.plural)[-1]


def _plain(referents: Sequence[Referent]) -> list[str]:
    """The leading sure thing and the next tag, as in "a river and a sunset"; or "possibly a statue"; or "a photo"."""
    if not referents:
        return ["a", "photo"]
    sure = [referent for referent in referents if referent.score >= SURE]
    if not sure:
        return ["possibly", *_phrase(max(referents, key=lambda referent: referent.score), referents)]
    # Half of all photos have sky in them.
    first, *others = [referent for referent in sure if referent.name != "Sky"] or sure
    for other in others:
        if other.area is None and other.name not in first.classes and first.name not in other.classes:
            return [*_phrase(first, referents), "and", *_phrase(other, referents)]
    return _phrase(first, referents)


def _phrase(referent: Referent, referents: Sequence[Referent]) -> list[str]:
    several = sum(other.area is not None and referent.name in other.classes for other in referents) > 1
    return noun_phrase(builtin_vocabulary().classes[referent.name], several)


def _is_a(name: str, ancestor: str) -> bool:
    return builtin_vocabulary().is_a(name, ancestor)
