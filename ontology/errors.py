"""The root of every expected error. It lives here because every package may import this one."""


class TriptychError(Exception):
    """A problem that the user can act on. Its message is whole sentences, shown as they are."""


class SourceError(TriptychError):
    """A fault in one of the user's rule, ontology or settings files."""

    def __init__(self, file: str, problem: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(f"{file}, line {line}: {problem}" if line else f"{file}: {problem}")
        self.file, self.problem, self.line, self.column = file, problem, line, column


class RuleError(SourceError):
    """A rule that does not parse, is not allowed, or does not end."""
