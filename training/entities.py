"""Flickr30k Entities: captions whose noun phrases are linked to boxes."""

from __future__ import annotations

import re
import tarfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from training.phrases import Mention, class_of, links_in, mentions_in, words_of

Corners = tuple[float, float, float, float]


class PhraseEntity(NamedTuple):
    """What a noun phrase refers to: the data set's id for it, and its class."""

    id: str
    kind: str


class DescribedPhoto(NamedTuple):
    """What a photo's captions mention, where it is, and how it is related."""

    aspect: float
    boxes: dict[str, list[Corners]]
    """By entity id. A plural phrase has several, and a scene has none."""
    mentions: list[set[PhraseEntity]]
    """One set for each caption."""
    links: list[tuple[PhraseEntity, str, PhraseEntity]]
    captions: tuple[str, ...] = ()
    """With their phrases marked as in the data set. Empty where they are not linked to boxes."""


def read_entities(data: Path) -> dict[str, DescribedPhoto]:
    """By Flickr id."""
    with tarfile.open(data / "flickr30k_entities.tar.xz") as archive:
        files = {m.name: file.read().decode() for m in archive if (file := archive.extractfile(m))}
    ids = sorted(Path(name).stem for name in files if name.startswith("Sentences/"))
    return {
        number: _described(files[f"Annotations/{number}.xml"], files[f"Sentences/{number}.txt"])
        for number in ids
        if f"Annotations/{number}.xml" in files
    }


def from_plain_captions(captions: list[str]) -> DescribedPhoto:
    """The same record for a photo whose captions are not linked to boxes."""
    mentions, links = [], []
    for caption in captions:
        words = words_of(caption)
        found = mentions_in(words)
        entities = [PhraseEntity("", str(mention.kind)) for mention in found]
        mentions.append(set(entities))
        links += [(entities[s], predicate, entities[o]) for s, predicate, o in links_in(words, found)]
    return DescribedPhoto(1.0, {}, mentions, links)


def _described(annotation: str, sentences: str) -> DescribedPhoto:
    root = ElementTree.fromstring(annotation)
    width, height = (float(root.findtext(f"size/{side}", "1")) for side in ("width", "height"))
    boxes = defaultdict(list)
    for thing in root.iter("object"):
        if (box := thing.find("bndbox")) is not None:
            left, top, right, bottom = (float(box.findtext(edge, "0")) for edge in ("xmin", "ymin", "xmax", "ymax"))
            for name in thing.findall("name"):
                boxes[str(name.text)].append((left / width, top / height, right / width, bottom / height))
    mentions, links = [], []
    for sentence in sentences.splitlines():
        words: list[str] = []
        found, entities = [], []
        for entity_id, phrase, between in re.findall(r"\[/EN#(\d+)/\S+ ([^\]]*)\]|([^\[]+)", sentence):
            start = len(words)
            words += words_of(phrase or between)
            if phrase:
                found.append(Mention(class_of(phrase), start, len(words)))
                entities.append(PhraseEntity(entity_id, str(found[-1].kind)))
        mentions.append({entity for entity, mention in zip(entities, found, strict=True) if mention.kind})
        links += [(entities[s], predicate, entities[o]) for s, predicate, o in links_in(words, found)]
    return DescribedPhoto(width / height, dict(boxes), mentions, links, tuple(sentences.splitlines()))
