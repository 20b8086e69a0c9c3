"""Makes a user's SPARQL unable to call another server, and refuses what is too large to parse safely.

Oxigraph has no switch for SERVICE, and takes the keyword with no space around it. So safety does not rest on
reading the query as Oxigraph does: the text that it is given never holds those seven letters at all.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from pyoxigraph import QueryBoolean, QuerySolutions, QueryTriples, Store

from kg.sparql.errors import QueryError, QueryForbidden, QuerySyntaxError, QueryTooLarge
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
_FORMS = {"SELECT", "ASK", "CONSTRUCT", "DESCRIBE"}
_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"}
_HINTS = {
    "Prefix not found": "This prefix is not declared.",
    "variable that is unbound": "With GROUP BY or an aggregate, SELECT may only name grouped variables and aggregates.",
    "IRI parsing failed": "This IRI is not valid. It must be absolute, such as <urn:triptych:Dog>.",
}


@dataclass(frozen=True)
class GuardedQuery:
    """Made by `guard`. It can be pickled, and should be run only inside a `Sandbox`."""

    source: str
    text: str
    form: str | None
    """"SELECT", "ASK", "CONSTRUCT" or "DESCRIBE"."""
    names_dataset: bool
    """It has a FROM clause."""
    growth: tuple[tuple[int, int], ...]
    """Where `text` is longer than `source`: the offset in `text` at which each such token ends, and by how much."""

    def run(self, store: Store, **options: Any) -> QuerySolutions | QueryBoolean | QueryTriples:
        """`Store.query` with the usual prefixes declared."""
        try:
            return store.query(self.text, prefixes=PREFIXES, **options)
        except SyntaxError as error:
            raise self._located(str(error)) from None
        except RuntimeError as error:
            raise QueryError(f"{error}.") from None

    def _located(self, message: str) -> QuerySyntaxError:
        found = re.match(r"error at (\d+):(\d+)", message)
        if not found:
            return QuerySyntaxError(message, 1, 1)
        earlier_lines = self.text.split("\n")[: int(found[1]) - 1]
        offset = sum(len(line) + 1 for line in earlier_lines) + int(found[2]) - 1
        offset -= sum(extra for end, extra in self.growth if end <= offset)
        # The parser reports the furthest that it looked, which is one character past the fault.
        tokens = [t for t in _TOKEN.finditer(self.source) if t.start() < offset and t[0].strip()]
        culprit = tokens[-1] if tokens else None
        problem = next((hint for sign, hint in _HINTS.items() if sign in message), None)
        if problem is None and culprit:
            at_end = offset >= len(self.source.rstrip())
            problem = f"The query {'is unfinished or wrong' if at_end else 'is not valid'} near “{culprit[0][:40]}”."
        return QuerySyntaxError(
            problem or "The query is empty.", *_place(self.source, culprit.start() if culprit else 0)
        )


def guard(source: str) -> GuardedQuery:
    source = source.removeprefix("\ufeff")
    if len(source) > MAX_CHARACTERS:
        raise QueryTooLarge(f"The query has {len(source):,} characters. The limit is {MAX_CHARACTERS:,}.")
    if broken := re.search("[\ud800-\udfff]", source):
        raise QuerySyntaxError("This is not valid Unicode.", *_place(source, broken.start()))
    pieces: list[str] = []
    growth = []
    namespaces = dict(PREFIXES)
    words: set[str] = set()
    form, depth, length = None, 0, 0
    before = ("", "")
    for token in _TOKEN.finditer(source):
        kind, piece = token.lastgroup, token[0]
        depth = max(0, depth + (kind == "open") - (kind == "close"))
        if depth > MAX_NESTING:
            raise QueryTooLarge(f"The query nests brackets more than {MAX_NESTING} deep.")
        if kind == "word":
            word = piece.upper()
            if "SERVICE" in word:
                problem = "SERVICE is not allowed: a query never contacts another server."
                raise QueryForbidden(problem, *_place(source, token.start()))
            if form is None and word in _UPDATES:
                problem = f"Only queries are allowed, and {word} starts an update."
                raise QueryForbidden(problem, *_place(source, token.start()))
            form = form or (word if word in _FORMS else None)
            words.add(word)
        elif kind == "iri" and before[0].upper() == "PREFIX":
            namespaces[before[1].removesuffix(":")] = piece[1:-1]
        if piece.strip() and kind != "comment":
            before = (before[1], piece)
        pieces.append(_disarmed(kind, piece, namespaces))
        length += len(pieces[-1])
        if extra := len(pieces[-1]) - len(piece):
            growth.append((length, extra))
    return GuardedQuery(source, _escaped("".join(pieces)), form, "FROM" in words, tuple(growth))


def restore_variables(text: str) -> str:
    """Gives back their spelling to the variable names in a result's header."""
    for letter, stand_in in _STAND_INS.items():
        text = text.replace(stand_in, letter)
    return text


def _disarmed(kind: str | None, piece: str, namespaces: dict[str, str]) -> str:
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
