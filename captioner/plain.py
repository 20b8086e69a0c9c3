"""Decides whether the decoder's sentence can be trusted, and says less where it cannot."""

from __future__ import annotations

from collections.abc import Sequence

from captioner.beam import Sentence
from captioner.grounding import Sighting
from captioner.lexicon import lexicon
from captioner.wording import noun_phrase
from ontology.vocabulary import builtin_vocabulary

_SURE = 0.8
# The least score of a sentence. The decoders learnt from photos of people, animals and objects, hardly any of scenery.
_OF_A_BOX, _OF_A_TAG = -9.0, -3.5


def settle(sentence: Sentence, sightings: Sequence[Sighting]) -> list[str]:
    """The caption's words. `sightings` has the leading thing first."""
    named = {name for word in sentence.words if word in lexicon() for name in lexicon()[word].names}
    for sighting in sightings:
        # "An animal" does not count as naming a ladybug.
        if any(name in sighting.classes and _is_a(name, sighting.kind) for name in named):
            if sighting.area is not None and sentence.score > _OF_A_BOX:
                return [_sharpened(word, sightings) for word in sentence.words]
            if sighting is sightings[0] and sighting.score >= _SURE and sentence.score > _OF_A_TAG:
                return sentence.words
    return _plain(sightings)


def _sharpened(word: str, sightings: Sequence[Sighting]) -> str:
    """The decoders know a few hundred classes well. Where every bird in the graph is a peacock, say so."""
    entry = lexicon().get(word)
    if entry is None or len(entry.names) != 1 or not _is_a(entry.names[0], "Animal"):
        return word
    names = {sighting.name for sighting in sightings if entry.names[0] in sighting.classes}
    if len(names) != 1 or not _is_a(name := names.pop(), entry.names[0]):
        return word
    return noun_phrase(builtin_vocabulary().classes[name], entry.plural)[-1]


def _plain(sightings: Sequence[Sighting]) -> list[str]:
    """The leading sure thing and the next tag, as in "a river and a sunset"; or "possibly a statue"; or "a photo"."""
    if not sightings:
        return ["a", "photo"]
    sure = [sighting for sighting in sightings if sighting.score >= _SURE]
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
