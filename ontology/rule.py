"""A rule is a SPARQL CONSTRUCT query with a name. The built-in ones are ordinary rule files."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path

RULES = Path(__file__).parent / "rules"


@dataclass(frozen=True)
class Rule:
    file: str
    """Such as "season.rq"."""
    text: str


@cache
def builtin_rules() -> tuple[Rule, ...]:
    return tuple(Rule(path.name, path.read_text("utf-8")) for path in sorted(RULES.glob("*.rq")))
