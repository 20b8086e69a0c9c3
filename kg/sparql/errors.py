"""The ways in which a user's query or rule can be refused or stopped."""

from __future__ import annotations

from ontology.errors import TriptychError


class QueryError(TriptychError):
    """The query could not be answered."""


class QuerySyntaxError(QueryError):
    """A fault in a query's text. `line` and `column` count from 1, in the text as the user wrote it."""

    def __init__(self, problem: str, line: int, column: int) -> None:
        super().__init__(problem, line, column)
        self.problem, self.line, self.column = problem, line, column

    def __str__(self) -> str:
        return f"Line {self.line}, column {self.column}: {self.problem}"


class QueryForbidden(QuerySyntaxError):
    """An update, or a call to another server."""


class QueryTooLarge(QueryError):
    """Too long, or nested too deeply."""


class LimitExceeded(QueryError):
    """Stopped for taking too much time or memory."""


class QueryCancelled(QueryError):
    """Stopped at the user's wish."""


class TooManyQueries(QueryError):
    """Refused because as many queries as are allowed are running."""
