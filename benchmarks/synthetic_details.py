"""Made-up attributes, names and words for synthetic photos.

The rates of attributes are those of the *everyday* search set: a person has 1.5 garments, of which two in three are
facts, and a thing has four or five scored colours or doings, of which about one is a fact.
"""

from __future__ import annotations

import random
from collections.abc import Sequence

from kg.model.analysis import EMBEDDING_SIZE, Thing
from kg.model.attributes import Attributes, Garment, Scores, ThingAttributes
from kg.model.metadata import FaceRegion
from kg.model.picture_text import PictureText, TextLine
from ontology.vocabulary import Vocabulary

MODEL = "synthetic"

_MOST_REGIONS = 4
_GARMENTS = (
    ("Clothing", "Shirt", "Shirt", "Shirt", "Jacket", "TShirt", "Coat", "Dress", "Uniform"),
    ("Clothing", "Shorts", "Shorts", "Pants", "Pants", "Jeans", "Skirt"),
    ("Headwear", "Hat", "Helmet", "Cap"),
    ("Footwear", "Shoe", "Boot"),
)
_WORN = (0.7, 0.45, 0.3, 0.08)
_PHOTO_KINDS = {"blackAndWhite": 0.02, "blurry": 0.03, "dark": 0.04}
_FAMILY = """Anna Ben Clara David Elena Felix Grace Hugo Ines Jonas Kira Leo Maya Noah Olga Pablo Rosa Samuel Tara
    Victor Wanda Xavier Yara Zeno"""
_SIGN_WORDS = """open exit stop street cafe sale welcome parking hotel station museum market total tax pizza coffee
    entrance school police menu beach road bar shop tickets danger private north city park thank you receipt cash"""


class SyntheticDetails:
    """What the attributes and text stages, and a family that tags faces, would add to a made-up scene."""

    def __init__(self, vocabulary: Vocabulary, rare_words: Sequence[str]) -> None:
        self._rare_words = rare_words
        self._colours = [name for name, term in vocabulary.attributes.items() if term.group == "colour"]
        self._looked_for = {
            kind: [name for name in vocabulary.attributes if vocabulary.applies(name, kind)]
            for kind in vocabulary.classes
        }
        self._names = [
            *_FAMILY.split(),
            *(f"{a} {b}".title() for a, b in zip(rare_words[:300], rare_words[300:], strict=False)),
        ]

    def attributes(self, rng: random.Random, things: Sequence[Thing]) -> Attributes:
        described, regions = [], 0
        for thing in things:
            if names := self._looked_for[thing.kind]:
                scores = _scores(rng, names, 5 if thing.box else 2, 0.85 if thing.box else 0.45)
                regions += bool(thing.box)
                region = rng.randbytes(EMBEDDING_SIZE) if thing.box and regions <= _MOST_REGIONS else b""
                described.append(ThingAttributes(thing.kind, thing.box, scores, self._garments(rng, thing), region))
        kinds = {name: round(rng.uniform(0.5, 1), 3) for name, rate in _PHOTO_KINDS.items() if rng.random() < rate}
        return Attributes(MODEL, tuple(described), kinds)

    def faces(self, rng: random.Random, outing: random.Random, things: Sequence[Thing]) -> tuple[FaceRegion, ...]:
        """On two outings in five, up to three people in each photo are named."""
        if outing.random() > 0.4:
            return ()
        party = list(dict.fromkeys(self._names[int(len(self._names) * outing.random() ** 4)] for _ in range(4)))
        bodies = [thing.box for thing in things if thing.kind == "Person" and thing.box]
        return tuple(
            FaceRegion(name, (x + 0.3 * width, y + 0.02 * height, 0.4 * width, 0.2 * height))
            for name, (x, y, width, height) in zip(rng.sample(party, min(3, len(party))), bodies, strict=False)
        )

    def text(self, rng: random.Random) -> PictureText:
        """One photo in seven has a sign or two, and one in fifty is a page."""
        chance, lines = rng.random(), []
        is_page = chance < 0.02
        for row in range(30 if is_page else rng.randint(1, 4) if chance < 0.15 else 0):
            words = rng.choices(_SIGN_WORDS.split(), k=4 if is_page else 1) + rng.choices(
                self._rare_words, k=rng.randint(0, 2)
            )
            left, top = round(rng.uniform(0.05, 0.3), 4), round(0.05 + 0.03 * row, 4)
            right, bottom = round(left + 0.08 * len(words), 4), round(top + 0.02, 4)
            corners = (left, top), (right, top), (right, bottom), (left, bottom)
            lines.append(
                TextLine(" ".join(words), round(rng.uniform(0.8, 1), 3), corners, row // (6 if is_page else 2))
            )
        return PictureText(MODEL, tuple(lines))

    def _garments(self, rng: random.Random, thing: Thing) -> tuple[Garment, ...]:
        if thing.kind != "Person" or not thing.box:
            return ()
        x, y, width, height = thing.box
        garments = []
        for part, (kinds, rate) in enumerate(zip(_GARMENTS, _WORN, strict=True)):
            if rng.random() < rate:
                classes = _scores(rng, list(dict.fromkeys(rng.sample(kinds, 3))), 3, 0.64)
                box = x, round(y + part * height / 4, 3), width, round(height / 4, 3)
                garments.append(Garment(next(iter(classes)), box, classes, _scores(rng, self._colours, 3, 0.7)))
        return tuple(garments)


def _scores(rng: random.Random, names: Sequence[str], count: int, sure: float) -> Scores:
    """Likeliest first. The first is a fact with the chance `sure`, and the others are hints."""
    first = rng.uniform(0.5, 1) if rng.random() < sure else rng.uniform(0.3, 0.49)
    scores = [first, *sorted((rng.uniform(0.05, 0.3) for _ in range(count - 1)), reverse=True)]
    chosen = dict.fromkeys(names[int(len(names) * rng.random() ** 2)] for _ in range(count))
    return {name: round(score, 3) for name, score in zip(chosen, scores, strict=False)}
