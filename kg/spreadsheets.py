"""CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")


def spreadsheet_csv(rows: Iterable[Iterable[str]]) -> Iterator[bytes]:
    """Line by line, after the mark by which Excel knows UTF-8. A cell that could be a formula gets an apostrophe."""
    yield codecs.BOM_UTF8
    for row in rows:
        line = io.StringIO()
        cells = (f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell for cell in row)
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
        yield line.getvalue().encode()
