"""Regular English verb forms, for relations whose ontology gives none."""

from __future__ import annotations

import re

from ontology.english import singulars, with_s


def verb_forms(phrase: str) -> set[str]:
    """From "tows" or "tow", all of "tow", "tows", "towing" and "towed". Only the first word is inflected."""
    verb, space, rest = phrase.partition(" ")
    forms = set()
    for base in singulars(verb) or {verb}:
        forms |= {base, with_s(base)} | {stem + ending for stem in _stems(base) for ending in ("ing", "ed")}
    return {form + space + rest for form in forms}


def passive_forms(phrase: str) -> set[str]:
    return {f"{form} by" for form in verb_forms(phrase) if form.partition(" ")[0].endswith("ed")}


def _stems(base: str) -> set[str]:
    if re.search("[^aeiou]y$", base):
        return {base, base[:-1] + "i"}
    doubled = {base + base[-1]} if re.search("[^aeiou][aeiou][^aeiouwxy]$", base) else set()
    return {base.removesuffix("e")} | doubled
