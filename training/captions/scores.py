"""Scores captions as the COCO evaluation does, and counts those that name what is not there."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from ingest.models.scene_graph.label_ids import COCO_LABELS, label_ids
from ontology.vocabulary import builtin_vocabulary
from training.phrases import mentions_in, words_of

# COCO's labellers drew these classes wider than the ontology does.
_COUNTS_AS = {"Table": "DiningTable", "Phone": "CellPhone", "Computer": "Laptop"}


def coco_scores(captions: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, float]:
    """Needs Java, for the Stanford tokenizer."""
    tokenized = PTBTokenizer().tokenize(
        {
            n: [{"caption": " ".join(text.split())} for text in (ours, *theirs)]
            for n, (ours, theirs) in enumerate(zip(captions, references, strict=True))
        }
    )
    ours, theirs = {n: texts[:1] for n, texts in tokenized.items()}, {n: texts[1:] for n, texts in tokenized.items()}
    scores = {f"BLEU-{n}": score for n, score in enumerate(Bleu(4).compute_score(theirs, ours, verbose=0)[0], 1)}
    return scores | {
        "ROUGE-L": Rouge().compute_score(theirs, ours)[0],
        "CIDEr-D": Cider().compute_score(theirs, ours)[0],
    }


def invented_classes(caption: str, labels: Iterable[str], references: Iterable[str]) -> set[str]:
    """The COCO classes that a caption names, and that neither COCO's labels nor people's captions hold."""
    names = [label_ids().classes.names[number] for number in label_ids().detected.tolist()]
    by_label = dict(zip(COCO_LABELS.split(","), names, strict=True))
    there = {by_label[label] for label in labels}.union(*map(_classes_named, references))
    return _classes_named(caption).intersection(names) - there


def colour_scores(captions: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, float]:
    """Colour words a caption, and the share of them that no human caption of the same photo has."""
    pairs = zip(captions, references, strict=True)
    unsaid = [word not in _colour_words(" ".join(theirs)) for ours, theirs in pairs for word in _colour_words(ours)]
    return {"colours": len(unsaid) / len(captions), "unsaid": sum(unsaid) / max(len(unsaid), 1)}


def _colour_words(text: str) -> list[str]:
    known = {word for term in builtin_vocabulary().attributes.values() if term.group == "colour" for word in term.words}
    text = re.sub(r"\bice[ -]cream", "", text.lower().replace("grey", "gray"))
    return [word for word in re.findall("[a-z]+", text) if word in known]


def _classes_named(text: str) -> set[str]:
    classes = builtin_vocabulary().classes
    named = {name for mention in mentions_in(words_of(text)) for name in classes[str(mention.kind)].ancestors}
    return named | {_COUNTS_AS[name] for name in named if name in _COUNTS_AS}
