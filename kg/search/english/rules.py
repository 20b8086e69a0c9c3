"""Ordered lists of named rules, in which the parser's decisions are written."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

Case = TypeVar("Case")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class GrammarRule(Generic[Case, Outcome]):
    """A function that decides a case or returns None, with a sentence that needs it. A test parses the sentence."""

    apply: Callable[[Case], Outcome | None]
    example: str
    understood: str
    """What the example means, as `labels.label` words it."""

    @property
    def name(self) -> str:
        return self.apply.__name__


class RuleList(Generic[Case, Outcome]):
    """Rules in the order in which they are written. The first that decides a case wins."""

    def __init__(self) -> None:
        self.rules: list[GrammarRule[Case, Outcome]] = []

    def rule(self, example: str, understood: str) -> Callable[[Callable[[Case], Outcome | None]], None]:
        """A decorator that adds a function to the end of the list."""
        return lambda apply: self.rules.append(GrammarRule(apply, example, understood))

    def decide(self, case: Case, trace: list[str] | None = None) -> Outcome | None:
        """Adds the deciding rule's name to `trace`."""
        for rule in self.rules:
            if (outcome := rule.apply(case)) is not None:
                if trace is not None:
                    trace.append(rule.name)
                return outcome
        return None
