"""Captions as the decoders' words. Synonyms become the ontology's label, which is all that the graph can vouch for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import torch

from captioner.beam import UNKNOWN
from captioner.grounding import END, Grammar
from captioner.lexicon import lexicon, part_of
from ontology.vocabulary import builtin_vocabulary

MOST_WORDS = 17
_PREAMBLE = re.compile(r"^(?:(?:there|this|here) (?:is|are) )?(?:(?:an? )?(?:image|picture|photo|photograph) of )?")
_RESPELLED = {
    "an": "a",
    "grey": "gray",
    "blonde": "blond",
    "2": "two",
    "3": "three",
    "4": "four",
    "closeup": "close up",
}
_RESPELLED |= {"skate board": "skateboard", "surf board": "surfboard", "snow board": "snowboard", "mid air": "midair"}
_RESPELLED |= {"motor cycle": "motorcycle", "air plane": "airplane", "bath tub": "bathtub", "racquet": "racket"}
_RESPELLED |= {"laptop computer": "laptop", "laptop computers": "laptops", "whilst": "while", "wii": "video game"}
# These synonyms of a class mostly mean something else in a caption.
_AMBIGUOUS = {"can", "surf", "post", "stone", "pitch", "ski", "brush", "sport", "police", "match", "platform"}
# A caption of somebody's family does not guess at these.
_NEVER_GUESSED = {
    "adult",
    "male",
    "female",
    "asian",
    "african",
    "american",
    "indian",
    "chinese",
    "caucasian",
    "homeless",
}
_SKIN, _PEOPLE = (
    {"black", "white", "brown"},
    {"man", "men", "woman", "women", "boy", "girl", "child", "people", "person"},
)


def _split(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+|'s|,", text.lower())


@cache
def _spellings() -> dict[str, str]:
    spellings = {}
    for term in builtin_vocabulary().classes.values():
        for word in {*term.words, *term.narrower} - _AMBIGUOUS - {term.label, term.plural}:
            spellings[f"{word}s"], spellings[word] = (term.plural or term.label).lower(), term.label.lower()
    spellings |= {word: word for word in lexicon()} | _RESPELLED
    return {" ".join(_split(phrase)): word for phrase, word in spellings.items()}


def words_in(caption: str) -> list[str]:
    raw = _split(_PREAMBLE.sub("", caption.strip().lower()))
    spellings, phrases, start = _spellings(), [], 0
    while start < len(raw):
        length = next((n for n in (3, 2) if " ".join(raw[start : start + n]) in spellings), 1)
        phrases.append(" ".join(raw[start : start + length]))
        start += length
    words: list[str] = []
    for phrase, after in pairwise([*phrases, ""]):
        word, following, before = spellings.get(phrase, phrase), spellings.get(after, after), "".join(words[-1:])
        if (phrase in _NEVER_GUESSED and part_of(following) == "noun") or (word in _SKIN and following in _PEOPLE):
            continue
        if word == "," and not (part_of(before) == "noun" and (following == "a" or part_of(following) == "noun")):
            continue
        if word == "orange" and before == "a" and part_of(following) in ("joining", None) and following != "and":
            word = "orange (fruit)"
        words.append(word)
    if len(words) > MOST_WORDS:
        return next((words[:n] for n in range(MOST_WORDS, 4, -1) if words[n] in ("while", "as", "with")), [])
    return words


def build_grammar(sentences: Sequence[list[str]], size: int) -> Grammar:
    """The lexicon's words come first. Others fill what room is left, and only ungrounded decoding says them."""
    counts = Counter(word for sentence in sentences for word in sentence)
    ranked = sorted(counts, key=lambda word: (word not in lexicon() or counts[word] < 8, -counts[word], word))
    words = ["<end>", "<unknown>", *ranked[: size - 2]]
    index = {word: n for n, word in enumerate(words)}
    pairs = Counter(
        pair for words in sentences for pair in pairwise([END, *(index.get(word, UNKNOWN) for word in words), END])
    )
    seen = torch.zeros(len(words), len(words))
    seen[torch.tensor(list(pairs)).unbind(1)] = torch.tensor(list(pairs.values()), dtype=torch.float)
    # Once in 200,000 captions is a typing slip, unless a word of the pair is itself rare.
    follows = (seen >= 3) | (seen > 0.01 * torch.minimum(seen.sum(1, keepdim=True), seen.sum(0)))
    follows[:, END] = seen[:, END] > 0.025 * seen.sum(1)
    return Grammar(words, follows)
