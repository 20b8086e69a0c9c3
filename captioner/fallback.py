"""Decides whether the decoder's sentence can be trusted, and says less where it cannot."""

from __future__ import annotations

from collections.abc import Sequence

from captioner.beam import Sentence
from captioner.grounding import Sighting
from captioner.lexicon import lexicon, part_of
from captioner.thresholds import LEAST_SENTENCE_SCORE, LIKELY, SMALLEST_BOX, SURE
from captioner.wording import noun_phrase
from ontology.vocabulary import builtin_vocabulary


def settle(sentence: Sentence, sightings: Sequence[Sighting]) -> list[str]:
    """The caption's words. `sightings` has the leading thing first.

    The decoders learnt from photos of people, animals and objects. Of scenery they make up the details.
    """
    named = {name for word in sentence.words for name in lexicon()[word].names}
    boxed = [sighting for sighting in sightings if (sighting.area or 0) >= SMALLEST_BOX and sighting.score >= LIKELY]
    # "An animal" does not count as naming a ladybug.
    anchored = any(name in sighting.classes and _is_a(name, sighting.kind) for sighting in boxed for name in named)
    if not anchored or sentence.score < LEAST_SENTENCE_SCORE:
        return _plain(sightings)
    words: list[str] = []
    for word in sentence.words:
        finer = _finer_animal(word, sightings)
        # The decoder chose its colours for some other bird.
        while finer and words and (part_of(words[-1]) == "describing" or words[-1] == "very"):
            words.pop()
            if words[-1:] == ["and"] and part_of(words[-2]) == "describing":
                words.pop()
        words.append(finer or word)
    return words


def _finer_animal(word: str, sightings: Sequence[Sighting]) -> str | None:
    """Where every bird in the graph is surely a peacock, the word for that."""
    entry = lexicon()[word]
    if len(entry.names) != 1 or not _is_a(entry.names[0], "Animal"):
        return None
    names = {sighting.name for sighting in sightings if entry.names[0] in sighting.classes}
    if len(names) != 1 or (name := names.pop()) == entry.names[0] or not _is_a(name, entry.names[0]):
        return None
    return noun_phrase(builtin_vocabulary().classes[name], entry.plural)[-1]


def _plain(sightings: Sequence[Sighting]) -> list[str]:
    """The leading sure thing and the next tag, as in "a river and a sunset"; or "possibly a statue"; or "a photo"."""
    if not sightings:
        return ["a", "photo"]
    sure = [sighting for sighting in sightings if sighting.score >= SURE]
    if not sure:
        return ["possibly", *_phrase(max(sightings, key=lambda sighting: sighting.score), sightings)]
    # Half of all photos have sky in them.
    first, *others = [sighting for sighting in sure if sighting.name != "Sky"] or sure
    for other in others:
        if other.area is None and other.name not in first.classes and first.name not in other.classes:
            return [*_phrase(first, sightings), "and", *_phrase(other, sightings)]
    return _phrase(first, sightings)


def _phrase(sighting: Sighting, sightings: Sequence[Sighting]) -> list[str]:
    several = sum(other.area is not None and sighting.name in other.classes for other in sightings) > 1
    return noun_phrase(builtin_vocabulary().classes[sighting.name], several)


def _is_a(name: str, ancestor: str) -> bool:
    return builtin_vocabulary().is_a(name, ancestor)
