"""Everything that reaches the terminal goes through here, since file names and keywords can hold anything."""

from __future__ import annotations

import dataclasses
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

import click

# Control characters drive a terminal, direction marks reorder a line, and surrogates stand for bytes that are no text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: object) -> str:
    """One line, with whatever is unsafe written as an escape."""
    return _UNSAFE.sub(_escape, str(text))


def say(text: object = "", *, err: bool = False, **style: Any) -> None:
    click.secho(safe(text), err=err, **style)


def safe_lines(text: str) -> str:
    """For text whose line breaks and tabs are its own."""
    lines = text.removesuffix("\n").replace("\r\n", "\n").split("\n")
    return "\n".join("\t".join(map(safe, line.split("\t"))) for line in lines)


def say_lines(text: str, *, err: bool = False) -> None:
    click.echo(safe_lines(text), err=err)


def say_json(value: Any) -> None:
    click.echo(json.dumps(dataclasses.asdict(value) if dataclasses.is_dataclass(value) else value, indent=2))  # type: ignore[arg-type]


def say_table(rows: Iterable[Sequence[object]], indent: str = "") -> None:
    cells = [[safe(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 60) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo((indent + "  ".join(map(str.ljust, row, widths))).rstrip())


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code - 0xDC00:02x}" if 0xDC80 <= code <= 0xDCFF else match[0].encode("unicode_escape").decode()
