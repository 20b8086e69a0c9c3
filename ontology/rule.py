"""A rule is a SPARQL CONSTRUCT query with a name. The built-in ones are ordinary rule files."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

RULES = Path(__file__).parent / "rules"


@dataclass(frozen=True)
class Rule:
    """A rule's file and its SPARQL."""

    file: str
    """Such as "season.rq"."""
    text: str

    @property
    def is_empty(self) -> bool:
        """It holds only comments, which is how a built-in rule is switched off."""
        return not re.sub("#.*", "", self.text).strip()

    def mentions(self, iri: str) -> bool:
        return _has_name(self.text, iri)

    def concludes(self, iri: str) -> bool:
        """Whether its template names a term."""
        template = re.search(r"\bCONSTRUCT\s*\{([^}]*)", self.text, re.IGNORECASE)
        return bool(template and _has_name(template[1], iri))


def _has_name(text: str, iri: str) -> bool:
    """It goes by the local name, since a rule may declare any prefix."""
    return bool(re.search(rf"[:/#]{re.escape(re.split('[:/#]', iri)[-1])}(?![\w-])", text))


@cache
def builtin_rules() -> tuple[Rule, ...]:
    return tuple(Rule(path.name, path.read_text("utf-8")) for path in sorted(RULES.glob("*.rq")))
