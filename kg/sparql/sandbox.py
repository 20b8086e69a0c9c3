"""A child process for users' queries and rules. Oxigraph cannot be interrupted, and a bad query can crash it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from kg.child_process import ChildProcess, ChildStopped
from kg.sparql.errors import LimitExceeded, QueryCancelled, QueryTooLarge

Result = TypeVar("Result")


@dataclass(frozen=True)
class Limits:
    """How much time and memory a query may take, and how large its result may be."""

    seconds: float = 20
    """For each call."""
    megabytes: int = 1024
    """Resident memory of the child."""
    rows: int = 100_000
    result_megabytes: int = 64


class Sandbox:
    """A `ChildProcess` whose every call is held to a query's limits, and fails with a query's errors."""

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self._process = ChildProcess()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(
        self, function: Callable[..., Result], *arguments: Any, cancel: Callable[[], bool] | None = None
    ) -> Result:
        seconds, megabytes = self.limits.seconds, self.limits.megabytes
        try:
            return self._process.call(function, *arguments, seconds=seconds, megabytes=megabytes, cancel=cancel)
        except ChildStopped as stopped:
            raise {
                "cancelled": QueryCancelled("The query was cancelled."),
                "time": LimitExceeded(f"The query was stopped at the limit of {seconds:g} seconds."),
                "memory": LimitExceeded(f"The query was stopped at the limit of {megabytes:,} MB of memory."),
                "crash": QueryTooLarge("The query is too complex: it crashed the process that ran it."),
            }[stopped.reason] from None

    def close(self) -> None:
        self._process.close()
