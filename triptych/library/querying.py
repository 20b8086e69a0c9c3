"""SPARQL."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from triptych.library.base import BaseLibrary

if TYPE_CHECKING:
    from kg.sparql.answers import Answer

_XSD = "http://www.w3.org/2001/XMLSchema#"
_PYTHON_TYPES: dict[str, Callable[[str], Any]] = {
    f"{_XSD}integer": int,
    f"{_XSD}decimal": float,
    f"{_XSD}double": float,
    f"{_XSD}float": float,
    f"{_XSD}boolean": lambda text: text in ("true", "1"),
}


class Querying(BaseLibrary):
    """The part of `Library` that runs SPARQL."""

    def sparql(self, query: str) -> list[dict[str, Any]] | bool | str:
        """Rows for SELECT, true or false for ASK, and Turtle for CONSTRUCT and DESCRIBE."""
        answer = self.sparql_answer(query)
        if answer.cut:
            warnings.warn(f"The result was cut after {answer.rows:,} rows.", stacklevel=3)
        for hint in answer.hints:
            warnings.warn(hint, stacklevel=3)
        if answer.format == "turtle":
            return answer.body.decode()
        result = json.loads(answer.body)
        if "boolean" in result:
            return bool(result["boolean"])
        names = result["head"]["vars"]
        return [{name: _python_value(row.get(name)) for name in names} for row in result["results"]["bindings"]]

    def sparql_answer(self, query: str, *formats: str) -> Answer:
        """The result as bytes, in the first of `formats` that suits the query: by default JSON, or Turtle."""
        with self._reader.view() as view:
            return self._console.run(view.snapshot, query, formats or ("json", "turtle"))


def _python_value(term: dict[str, str] | None) -> Any:
    if term is None:
        return None
    try:
        return _PYTHON_TYPES.get(term.get("datatype", ""), str)(term["value"])
    except ValueError:  # RDF allows a literal that does not fit its datatype.
        return term["value"]
