"""Rebuilds search's table of verbs that mean one of the ontology's relations, such as "clutching" for "holds".

python -m training.paraphrases DATA --cache DIR

The verbs are those of the training captions. MiniLM proposes for each the relation whose words are nearest.
Most proposals are only related, as "licking" is to "kissing", so the table takes only those in `CONFIRMED`.
"""

from __future__ import annotations

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import torch

from kg.search.english.dictionary import frequency, is_english
from kg.search.english.inflection import verb_forms
from kg.search.english.lexicon import PARAPHRASES_FILE, Lexicon, is_preposition
from ontology.vocabulary import builtin_vocabulary
from training.look_references import all_training_captions
from training.word_vectors import WordVectors

LEAST_USES = 2
LEAST_COSINE = 0.6
CONFIRMED = {
    "ascending", "backpacking through", "bringing", "carving", "clutching", "gliding through", "inspecting",
    "lounging on", "looking into", "nibbling on", "observing", "resting in", "retrieving", "rollerskating on",
    "rubbing", "speeding along", "wiping",
}  # fmt: skip
"""Model-labelled: the proposed relation is true whenever the verb is."""
_PREPOSITIONS = "on|in|at|into|over|through|across|along|with|to|from|off|against"
_VERB = re.compile(rf"\b([a-z]{{2,}}ing)( (?:{_PREPOSITIONS}))? (?:an?|the|his|her)\b")
_HEADER = "# More verbs for each relation. Written by `python -m training.paraphrases`.\n"
_FRAMES = ("{} it", "a man {} something")


def verbs_in(captions: list[str], lexicon: Lexicon) -> dict[str, str]:
    """The plain form of each "-ing" phrase that has an object and that the ontology lacks."""
    uses = Counter(match.groups("") for caption in captions for match in _VERB.finditer(caption))
    found = {}
    for (verb, preposition), count in sorted(uses.items()):
        stems = [
            stem for stem in (verb[:-3], f"{verb[:-3]}e", verb[:-4]) if is_english(stem) and verb in verb_forms(stem)
        ]
        if stems and count >= LEAST_USES and {verb, verb + preposition}.isdisjoint(lexicon.phrases):
            found[verb + preposition] = max(stems, key=frequency) + preposition
    return found


def proposals(verbs: list[str], known: list[str], vectors: WordVectors) -> Iterator[tuple[str, str]]:
    """Each verb with the nearest known one that, like it, has a preposition or has none."""
    cosines = torch.zeros(len(verbs), len(known))
    for frame in _FRAMES:
        new, old = (vectors.minilm([frame.format(phrase) for phrase in phrases]) for phrases in (verbs, known))
        cosines += new @ old.T / len(_FRAMES)
    cosines *= torch.tensor([[(" " in verb) == (" " in other) for other in known] for verb in verbs])
    for verb, row in zip(verbs, cosines, strict=True):
        if row.max() > LEAST_COSINE:
            yield verb, known[int(row.argmax())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/")
    parser.add_argument("--cache", type=Path, required=True)
    options = parser.parse_args()
    lexicon, vectors = Lexicon(builtin_vocabulary(), paraphrases={}), WordVectors(options.cache)
    verbs = verbs_in([text for texts in all_training_captions(options.data / "train") for text in texts], lexicon)
    known = {
        key: term for key, term in lexicon.verbs.items() if key.split()[0].endswith("ing") and not is_preposition(term)
    }

    table = defaultdict(list)
    for verb, nearest in proposals(list(verbs), list(known), vectors):
        if verb in CONFIRMED:
            table[known[nearest].name].append(verbs[verb])
        else:
            print(f"Not confirmed: {verb}, as {nearest}")
    lines = [f"{name} = {json.dumps(table[name])}\n" for name in sorted(table)]
    PARAPHRASES_FILE.write_text("".join([_HEADER, *lines]), encoding="utf-8")


if __name__ == "__main__":
    main()
