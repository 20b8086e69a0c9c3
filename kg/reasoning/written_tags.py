"""Drops the tags that the tagger got by reading. SigLIP 2 takes a sign that says "dog" for a dog."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

import regex

from kg.model.boxes import area
from kg.model.picture_text import TextLine
from kg.reasoning.corrected_scene import CorrectedScene
from ontology.english import plurals
from ontology.text import fold
from ontology.vocabulary import Term, Vocabulary

_SELF_LABELLING = frozenset(["PrintedMatter", "Screenshot", "Map", "Chart", "Logo", "Sign"])
"""A receipt that says "receipt" is one."""
_SIGNPOSTED = frozenset(["Setting", "Structure", "Surface", "Water", "Event"])
"""A sign mostly names these truly, as "Baker Street" does, unless the photo is of the sign itself."""
_LEGIBLE_SIDE, _PROMINENT_AREA = 0.02, 0.06
"""Shares of the picture. The tagger sees it at 224 pixels, and cannot read a line that is thinner."""
_LONGEST_NAME = 3
_WORD = regex.compile(r"\p{L}+")


def drop_written_tags(scene: CorrectedScene) -> None:
    """Things with boxes stay, since the detector does not read."""
    vocabulary = scene.knowledge.vocabulary
    written = [(kind, line) for line in scene.text_lines for kind in _classes_named(line, vocabulary)]
    for thing in [thing for thing in scene.all_things if written and not thing.box]:
        tag = vocabulary.classes.get(thing.kind)
        if tag and any(_misleads(tag, kind, line) for kind, line in written):
            scene.all_things.remove(thing)
            scene.relations = [r for r in scene.relations if thing not in (r.subject, r.object)]


def _misleads(tag: Term, named: Term, line: TextLine) -> bool:
    if not (tag.name in named.ancestors or named.name in tag.parents) or tag.ancestors & _SELF_LABELLING:
        return False
    return not tag.ancestors & _SIGNPOSTED or area(line.box) >= _PROMINENT_AREA


def _classes_named(line: TextLine, vocabulary: Vocabulary) -> Iterator[Term]:
    if min(line.box[2:]) >= _LEGIBLE_SIDE:
        words, classes = _words(line.text), _classes_by_name(vocabulary)
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
                yield from classes.get(words[start:end], ())


@lru_cache(maxsize=4)
def _classes_by_name(vocabulary: Vocabulary) -> Mapping[tuple[str, ...], list[Term]]:
    found = defaultdict(list)
    for kind in vocabulary.classes.values():
        for name in {_words(form) for word in (*kind.words, *kind.narrower) for form in (word, *plurals(word))}:
            found[name].append(kind)
    return dict(found)


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(fold(text)))
