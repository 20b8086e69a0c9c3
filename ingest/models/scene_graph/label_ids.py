"""The built-in classes and predicates, numbered for the models."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache

import torch
from torch import Tensor

from ontology.namespaces import TR
from ontology.vocabulary import Term, builtin_vocabulary

# In the order of the detector's outputs.
COCO_LABELS = (
    "person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,stop sign,"
    "parking meter,bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,backpack,umbrella,handbag,tie,"
    "suitcase,frisbee,skis,snowboard,sports ball,kite,baseball bat,baseball glove,skateboard,surfboard,"
    "tennis racket,bottle,wine glass,cup,fork,knife,spoon,bowl,banana,apple,sandwich,orange,broccoli,carrot,"
    "hot dog,pizza,donut,cake,chair,couch,potted plant,bed,dining table,toilet,tv,laptop,mouse,remote,keyboard,"
    "cell phone,microwave,oven,toaster,sink,refrigerator,book,clock,vase,scissors,teddy bear,hair drier,toothbrush"
)


class LabelIndex:
    """Classes or predicates, numbered in the order of their names, with their hierarchy as a matrix."""

    def __init__(self, terms: Mapping[str, Term], names: Sequence[str]) -> None:
        self.names = tuple(sorted(names))
        self.terms = tuple(terms[name] for name in self.names)
        self.number = {name: number for number, name in enumerate(self.names)}
        self.ancestors = tuple(
            frozenset(self.number[name] for name in term.ancestors if name in self.number) for term in self.terms
        )
        self.is_a: Tensor = torch.zeros(len(names), len(names), dtype=torch.bool)
        """`is_a[i, j]`: i is j, or a kind of j."""
        pairs = [(i, j) for i, above in enumerate(self.ancestors) for j in above]
        self.is_a[tuple(torch.tensor(pairs).T)] = True

    def __len__(self) -> int:
        return len(self.names)


class LabelIds:
    """The rows of the models' weights: every built-in class and predicate that can be seen."""

    def __init__(self) -> None:
        vocabulary = builtin_vocabulary()
        abstract = {"Thing", *vocabulary.annotations(TR.abstract)}
        self.classes = LabelIndex(vocabulary.classes, [name for name in vocabulary.classes if name not in abstract])
        self.predicates = LabelIndex(vocabulary.relations, [n for n in vocabulary.relations if n != "relatedTo"])
        by_label = {labels[0]: name for name, labels in vocabulary.annotations(TR.detectorLabel).items()}
        self.detected = torch.tensor([self.classes.number[by_label[label]] for label in COCO_LABELS.split(",")])
        """The class of each of the detector's outputs."""


@cache
def label_ids() -> LabelIds:
    return LabelIds()
