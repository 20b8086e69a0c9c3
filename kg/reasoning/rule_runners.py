"""Running rules over one photo: the built-in ones in this process, a user's in a child with limits."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache

from pyoxigraph import QueryTriples, RdfFormat, Store

from kg.reasoning import rule_process
from kg.sparql.errors import LimitExceeded, QueryError, QuerySyntaxError
from kg.sparql.guard import GuardedQuery, guard
from kg.sparql.sandbox import Limits, Sandbox
from ontology.errors import RuleError
from ontology.functions import FUNCTIONS
from ontology.namespaces import PREFIXES, TR
from ontology.ntriples import TYPE, Triple, as_lines, is_blank
from ontology.rule import Rule

LIMITS = Limits(seconds=10, megabytes=512)
MAX_TRIPLES = 10_000
MAX_TERM_CHARACTERS = 10_000

_ANY_PHOTO = "<urn:probe:photo>"


class BuiltinRule:
    """A built-in rule, run in this process.

    It is given only the triples whose property or class it names, so that photos alike in those share one answer.
    """

    def __init__(self, rule: Rule, ontology: Iterable[Triple]) -> None:
        self.rule = rule
        names = re.findall(r"(\w+):(\w+)", rule.text.partition("WHERE")[2])
        self.named = {f"<{PREFIXES[prefix]}{local}>" for prefix, local in names if prefix in PREFIXES}
        self._ontology = as_lines(read_by(self.named, ontology))
        self._answer = lru_cache(maxsize=4096)(self._query)

    def run(self, photo: str, triples: Iterable[Triple]) -> list[Triple]:
        given = tuple((_ANY_PHOTO if s == photo else s, p, o) for s, p, o in read_by(self.named, triples))
        return [(photo if s == _ANY_PHOTO else s, p, o) for s, p, o in self._answer(given)]

    def _query(self, triples: tuple[Triple, ...]) -> list[Triple]:
        store = Store()
        store.load(self._ontology + as_lines(triples), RdfFormat.N_TRIPLES, lenient=True)
        result = store.query(self.rule.text, prefixes=PREFIXES, custom_functions=FUNCTIONS)
        assert isinstance(result, QueryTriples)
        return [(str(triple.subject), str(triple.predicate), str(triple.object)) for triple in result]


def read_by(named: set[str], triples: Iterable[Triple]) -> list[Triple]:
    return [triple for triple in triples if triple[2 if triple[1] == TYPE else 1] in named]


class OwnRules:
    """The child process that runs the user's rules. It starts with the first rule, and serves any number of photos."""

    def __init__(self, ontology: Iterable[Triple]) -> None:
        self._ontology = ontology
        self._sandbox: Sandbox | None = None
        self._photo = self._unsent = ""
        self._new_photo = True

    def begin(self, photo: str, places: Iterable[Triple]) -> None:
        self._photo, self._unsent, self._new_photo = photo, as_lines(places, str(TR.places)), True

    def add(self, triples: Iterable[Triple]) -> None:
        self._unsent += as_lines(triples, self._photo)

    def run(self, rule: Rule) -> list[Triple]:
        try:
            query = _guarded(rule)
            if self._sandbox is None:
                self._sandbox = Sandbox(LIMITS)
                self._sandbox.call(rule_process.load_ontology, as_lines(self._ontology, str(TR.ontology)))
            triples = self._sandbox.call(rule_process.run, query, self._new_photo, self._unsent, MAX_TRIPLES + 1)
        except BaseException as error:
            self.close()
            if isinstance(error, QuerySyntaxError):
                raise RuleError(rule.file, error.problem, error.line, error.column) from error
            if isinstance(error, LimitExceeded):
                raise RuleError(rule.file, f"This rule does not end on a single photo. {error}") from error
            if isinstance(error, QueryError):
                raise RuleError(rule.file, str(error)) from error
            raise
        self._new_photo, self._unsent = False, ""
        if len(triples) > MAX_TRIPLES:
            raise RuleError(rule.file, f"This rule was stopped: it makes over {MAX_TRIPLES:,} facts for one photo.")
        if any(len(term) > MAX_TERM_CHARACTERS for triple in triples for term in triple):
            raise RuleError(rule.file, f"This rule was stopped: it makes a value over {MAX_TERM_CHARACTERS:,} long.")
        if any(o[0] != '"' and " " in o for _, _, o in triples):
            raise RuleError(rule.file, "A rule cannot make RDF 1.2 triple terms (<< ... >>). Use plain triples.")
        return _without_blanks(triples, self._photo)

    def close(self) -> None:
        sandbox, self._sandbox = self._sandbox, None
        if sandbox:
            sandbox.close()


@lru_cache(maxsize=256)
def _guarded(rule: Rule) -> GuardedQuery:
    query = guard(rule.text)
    if query.form not in ("CONSTRUCT", None):
        raise RuleError(rule.file, "A rule must be a CONSTRUCT query: CONSTRUCT { new facts } WHERE { pattern }.")
    return query


def _without_blanks(triples: list[Triple], photo: str) -> list[Triple]:
    """Names each blank node for what is said of it. A fresh one in each round would keep the rule from ending."""
    names = {term: "" for triple in triples for term in triple if is_blank(term)}
    for _ in range(2 if names else 0):  # The second pass tells apart nodes whose blank neighbours differ.
        said: dict[str, set[str]] = {blank: set() for blank in names}
        for triple in triples:
            for blank in filter(is_blank, triple):
                said[blank].add(" ".join("*" if term == blank else names.get(term, term) for term in triple))
        names = {b: f"{photo[:-1]}:n{hashlib.sha256(str(sorted(said[b])).encode()).hexdigest()[:8]}>" for b in names}
    return sorted({(names.get(s, s), p, names.get(o, o)) for s, p, o in triples})
