"""Searches worth trying, drawn from what this library holds."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import zip_longest

import numpy as np

from kg.search.assist.facets import common_values
from kg.search.context import SearchContext
from kg.search.english.lexicon import is_a
from kg.search.evaluate.probabilities import Likelihood
from kg.search.results import Option
from kg.search.text import key_of

_WANTED = {"thing": 30, "relation": 30, "place": 3, "season": 2}


def suggest(context: SearchContext, limit: int) -> list[Option]:
    corpus, options = context.corpus, list[Option]()
    covers = np.zeros(corpus.size, bool)
    for kind, sentence in _sentences(context):
        matches = context.photos(sentence)
        if not matches.any() or any(option.query == sentence for option in options):
            continue
        leaves = Likelihood(context.matcher, context.lexicon).leaves(context.understand(sentence).condition)
        surest = math.prod((leaf.probability for leaf in leaves), start=np.ones(corpus.size, np.float32))
        cover = np.argmax(2 * matches + surest - covers, keepdims=True)
        covers[cover] = True
        photo = corpus.hits(cover, matches, surest)[0].id
        options.append(Option(sentence, kind, sentence, int(np.count_nonzero(matches)), photo))
        if len(options) == limit:
            break
    return options


def _sentences(context: SearchContext) -> Iterator[tuple[str, str]]:
    """A mix that shows what the language can do."""
    common = common_values(context, np.ones(context.corpus.size, bool), _WANTED)
    dull = ("Person", "Wearable", "BodyPart", "Surface", "Structure")
    things = [(context.lexicon.nouns[key_of(label)], phrase) for label, phrase, _ in common["thing"]]
    things = [(kind, phrase) for kind, phrase in things if not is_a([kind], *dull)]
    boxed = [(kind, phrase) for kind, phrase in things if kind.boxed]

    by_verb: dict[str, str] = {}
    for _, phrase, _ in common["relation"]:
        by_verb.setdefault(phrase.split()[2], phrase)
    with_filters: list[tuple[str, str]] = []
    for kind, (_, where, _) in [(name, value) for name in ("place", "season") for value in common[name]]:
        there = context.photos(where)
        unused = [phrase for _, phrase in things[:8] if not any(phrase in used for _, used in with_filters)]
        best = max(unused, key=lambda phrase: np.count_nonzero(context.photos(phrase) & there), default="")
        with_filters.append((kind, f"{best} {where}".strip() if (context.photos(best) & there).any() else where))
    logic = [
        *(("count", f"exactly two {kind.plural}") for kind, _ in boxed[:1] if kind.plural),
        *(("absence", f"{phrase} without people") for _, phrase in things[1:2]),
        *(("position", f"a person to the left of {phrase}") for _, phrase in boxed[1:2]),
        ("count", "at least three people"),
    ]
    relations = [("relation", phrase) for phrase in by_verb.values()]
    for row in zip_longest(relations, with_filters, logic, [("thing", phrase) for _, phrase in things[2:]]):
        yield from filter(None, row)
