"""Makes a user's SPARQL unable to call another server, and refuses what is too large to parse safely.

Oxigraph has no switch for SERVICE, and takes the keyword with no space around it. So safety does not rest on
reading the query as Oxigraph does: the text that it is given never holds those seven letters at all.
"""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pyoxigraph import NamedNode, QueryBoolean, QuerySolutions, QueryTriples, Store

from kg.sparql.errors import QueryError, QueryForbidden, QuerySyntaxError, QueryTooLarge
from ontology.functions import FUNCTIONS
from ontology.namespaces import PREFIXES

MAX_CHARACTERS = 100_000
MAX_NESTING = 64

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\r\n]*)
    |(?P<string>"{3}(?:[^"\\]|\\.|"(?!""))*+(?:"{3})? | '{3}(?:[^'\\]|\\.|'(?!''))*+(?:'{3})?
        | "(?:[^"\\\r\n]|\\.)*+"? | '(?:[^'\\\r\n]|\\.)*+'?)
    |(?P<iri><[^<>"{}|^`\x00-\x20]*+>)
    |(?P<variable>[?$]\w+)
    |(?P<name>(?:[^\W\d_][\w-]*+)?:(?:[\w:%-]|\\.|\.(?=[\w:%-]))*+)
    |(?P<word>\w[\w-]*+)
    |(?P<open><<|[{(\[])
    |(?P<close>>>|[})\]])
    |(?P<other>\s+|.)""",
    re.VERBOSE | re.DOTALL,
)
_SERVICE_INITIAL = re.compile("s(?=ervice)", re.IGNORECASE | re.ASCII)
# Names cannot hold escapes, so there the letter gives way to a look-alike that names may hold.
_STAND_INS = {"s": "\ua731", "S": "\ua7a8"}
_GAP = " " * 16 + "\n"
_FORMS = {"SELECT", "ASK", "CONSTRUCT", "DESCRIBE"}
_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"}
_HINTS = {
    "Prefix not found": "This prefix is not declared.",
    "variable that is unbound": "With GROUP BY or an aggregate, SELECT may only name grouped variables and aggregates.",
    "IRI parsing failed": "This IRI is not valid. It must be absolute, such as <urn:triptych:Dog>.",
}


@dataclass(frozen=True)
class GuardedQuery:
    """A query that `guard` has made safe. It can be pickled, and should be run only inside a `Sandbox`."""

    source: str
    text: str
    form: str | None
    """"SELECT", "ASK", "CONSTRUCT" or "DESCRIBE"."""
    names_dataset: bool
    """It has a FROM clause."""

    def run(
        self,
        store: Store,
        base_iri: str | None = None,
        functions: Mapping[NamedNode, Callable[..., Any]] = FUNCTIONS,
        **options: Any,
    ) -> QuerySolutions | QueryBoolean | QueryTriples:
        """`Store.query` with our prefixes and functions declared. With no base, a relative IRI is a syntax error."""
        try:
            return store.query(
                self.text, base_iri=base_iri, prefixes=PREFIXES, custom_functions=dict(functions), **options
            )
        except SyntaxError:
            raise self._syntax_error(base_iri) from None
        except RuntimeError as error:
            raise QueryError(f"{error}.") from None

    def _syntax_error(self, base_iri: str | None) -> QuerySyntaxError:
        """The syntax error, placed at the token that is at fault.

        Oxigraph reports the furthest that it looked, which is up to a keyword's length past the fault. So the query
        is parsed again with wider gaps than that between its tokens.
        """
        spaced, starts, tokens, message = "", [], [], ""
        for token, piece in _disarmed_tokens(self.source):
            if token.lastgroup == "comment" or piece.isspace():
                spaced += _GAP
                continue
            gap = _GAP * (piece in "{}()[],;")
            starts.append(len(spaced) + len(gap))
            tokens.append(token)
            spaced += gap + piece + gap
        if not tokens:
            return QuerySyntaxError("The query is empty.", 1, 1)
        try:
            Store().query(_escaped(spaced + _GAP * 2), base_iri=base_iri, prefixes=PREFIXES)
        except SyntaxError as error:
            message = str(error)
        reported = re.match(r"error at (\d+):(\d+)", message)
        line, column = map(int, reported.groups()) if reported else (1, 1)
        offset = sum(len(earlier) + 1 for earlier in spaced.split("\n")[: line - 1]) + column - 1
        culprit = tokens[max(bisect(starts, offset) - 1, 0)]
        problem = next((hint for sign, hint in _HINTS.items() if sign in message), None)
        if problem is None and offset >= len(spaced) and "[_]" in message:
            problem = f"The query is unfinished after “{culprit[0][:40]}”."
        problem = problem or f"The query is not valid at “{culprit[0][:40]}”."
        return QuerySyntaxError(problem, *_place(self.source, culprit.start()))


class SparqlToken(NamedTuple):
    """A word, name, IRI, string, variable or sign of a query."""

    kind: str
    text: str
    iri: str
    """What a name or an IRI stands for. Empty for other kinds."""
    start: int


def guard(source: str) -> GuardedQuery:
    """Refuses updates, SERVICE and oversized queries, and rewrites the rest so that it cannot hold that keyword."""
    source = source.removeprefix("\ufeff")
    if len(source) > MAX_CHARACTERS:
        raise QueryTooLarge(f"The query has {len(source):,} characters. The limit is {MAX_CHARACTERS:,}.")
    if broken := re.search("[\ud800-\udfff]", source):
        raise QuerySyntaxError("This is not valid Unicode.", *_place(source, broken.start()))
    pieces, words = [], set()
    form, depth = None, 0
    for token, piece in _disarmed_tokens(source):
        pieces.append(piece)
        depth = max(0, depth + (token.lastgroup == "open") - (token.lastgroup == "close"))
        if depth > MAX_NESTING:
            raise QueryTooLarge(f"The query nests brackets more than {MAX_NESTING} deep.")
        if token.lastgroup == "word":
            word = token[0].upper()
            if "SERVICE" in word:
                problem = "SERVICE is not allowed: a query never contacts another server."
                raise QueryForbidden(problem, *_place(source, token.start()))
            if form is None and word in _UPDATES:
                problem = f"Only queries are allowed, and {word} starts an update."
                raise QueryForbidden(problem, *_place(source, token.start()))
            form = form or (word if word in _FORMS else None)
            words.add(word)
    return GuardedQuery(source, _escaped("".join(pieces)), form, "FROM" in words)


def restore_variables(text: str) -> str:
    """Gives back their spelling to the variable names in a result's header."""
    for letter, stand_in in _STAND_INS.items():
        text = text.replace(stand_in, letter)
    return text


def prefixed_names(source: str) -> list[str]:
    """Such as tr:Dog, in order. Those in comments and strings are not names."""
    return [token[0] for token in _TOKEN.finditer(source) if token.lastgroup == "name"]


def significant_tokens(source: str) -> list[SparqlToken]:
    """The query's tokens, without its spaces and comments."""
    found = []
    for token, namespaces in _tokens_with_prefixes(source):
        kind, text = token.lastgroup or "", token[0]
        prefix, _, local = text.partition(":")
        iri = namespaces[prefix] + local.replace("\\", "") if kind == "name" and prefix in namespaces else ""
        if kind != "comment" and not text.isspace():
            found.append(SparqlToken(kind, text, text[1:-1] if kind == "iri" else iri, token.start()))
    return found


def _disarmed_tokens(source: str) -> Iterator[tuple[re.Match[str], str]]:
    for token, namespaces in _tokens_with_prefixes(source):
        yield token, _disarmed(token.lastgroup, token[0], namespaces)


def _tokens_with_prefixes(source: str) -> Iterator[tuple[re.Match[str], dict[str, str]]]:
    namespaces, before = dict(PREFIXES), ("", "")
    for token in _TOKEN.finditer(source):
        if token.lastgroup == "iri" and before[0].upper() == "PREFIX":
            namespaces[before[1].removesuffix(":")] = token[0][1:-1]
        if token[0].strip() and token.lastgroup != "comment":
            before = (before[1], token[0])
        yield token, namespaces


def _disarmed(kind: str | None, piece: str, namespaces: dict[str, str]) -> str:
    if piece.isspace():
        return re.sub(r"[^\t\r\n]", " ", piece)  # A query copied from a web page has no-break spaces.
    if kind == "name":
        prefix, local = piece.split(":", 1)
        if _SERVICE_INITIAL.search(local) and prefix in namespaces:
            return _escaped("<" + namespaces[prefix] + local.replace("\\", "") + ">")
    if kind in ("name", "variable"):
        return _SERVICE_INITIAL.sub(lambda initial: _STAND_INS[initial[0]], piece)
    return _escaped(piece)


def _escaped(text: str) -> str:
    return _SERVICE_INITIAL.sub(lambda initial: f"\\u{ord(initial[0]):04X}", text)


def _place(text: str, offset: int) -> tuple[int, int]:
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
