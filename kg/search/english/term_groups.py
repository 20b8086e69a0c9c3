"""The ontology's terms that English treats alike, from term_groups.toml."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable
from pathlib import Path

from ontology.vocabulary import Term

_FILE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
GROUPS: dict[str, list[str]] = _FILE["classes"] | _FILE["relations"]
POSTURES: dict[str, str] = _FILE["postures"]


def in_group(terms: Term | Iterable[Term] | None, group: str) -> bool:
    """There is a term, or several, and each is in the group."""
    tops = GROUPS[group]
    each = [terms] if isinstance(terms, Term) else list(terms or ())
    return bool(each) and not any(term.ancestors.isdisjoint(tops) for term in each)


def is_animate(kinds: Term | Iterable[Term] | None) -> bool:
    return in_group(kinds, "animate")


def is_scene(kinds: Term | Iterable[Term] | None) -> bool:
    return in_group(kinds, "scenes")


def says_where(predicate: Term) -> bool:
    """Whether it is a bare "in", "on" or "at"."""
    return predicate.name in GROUPS["whereabouts"]
