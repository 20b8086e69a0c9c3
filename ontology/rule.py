"""A rule is a SPARQL CONSTRUCT query with a name. The built-in ones are ordinary rule files."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pyoxigraph import QueryTriples, Store

from ontology.errors import RuleError
from ontology.functions import FUNCTIONS
from ontology.namespaces import PREFIXES

RULES = Path(__file__).parent / "rules"


@dataclass(frozen=True)
class Rule:
    file: str
    """Such as "season.rq"."""
    text: str


@cache
def builtin_rules() -> tuple[Rule, ...]:
    return tuple(Rule(path.name, path.read_text("utf-8")) for path in sorted(RULES.glob("*.rq")))


def construct(rule: Rule, store: Store) -> QueryTriples:
    """Runs in this process with no limits. A user's rule must reach here only inside a sandbox."""
    result = store.query(rule.text, prefixes=PREFIXES, custom_functions=FUNCTIONS, use_default_graph_as_union=True)
    if not isinstance(result, QueryTriples):
        raise RuleError(rule.file, "A rule must be a CONSTRUCT query: CONSTRUCT { new facts } WHERE { pattern }.")
    return result
