"""Settles the phrases whose part in the sentence shows only from their neighbours, in two passes.

First `expansions` adds what the sentence leaves unsaid. Then, from right to left, the list of rules for a phrase's
role may give it another. So a rule of the second pass sees what follows as settled, and what precedes as not yet.
"""

from __future__ import annotations

from kg.search.english.lexicon import Lexicon
from kg.search.english.phrase import Phrase
from kg.search.english.retagging.expansions import EXPANSIONS
from kg.search.english.retagging.neighbours import Neighbours
from kg.search.english.retagging.nouns import NOUN_RULES
from kg.search.english.retagging.small_words import SMALL_WORD_RULES
from kg.search.english.retagging.verbs import VERB_RULES

_RULES_BY_ROLE = {"noun": NOUN_RULES, "relation": VERB_RULES}


def retagged(phrases: list[Phrase], lexicon: Lexicon, trace: list[str]) -> list[Phrase]:
    each = (EXPANSIONS.decide(Neighbours(phrases, at, lexicon), trace) or [one] for at, one in enumerate(phrases))
    expanded = [part for parts in each for part in parts]
    for at in reversed(range(len(expanded))):
        rules = _RULES_BY_ROLE.get(expanded[at].role, SMALL_WORD_RULES)
        expanded[at] = rules.decide(Neighbours(expanded, at, lexicon), trace) or expanded[at]
    return expanded
