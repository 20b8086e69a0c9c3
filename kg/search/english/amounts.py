"""Reads how many: "two", "at least 3", "two or three", "a group of". Also ratings, as in "4 stars"."""

from __future__ import annotations

import re

from kg.search.query import FieldIn

Amount = tuple[int, int | None]
"""The least and the most."""

_NAMES = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen"""
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}
NUMBERS = {name: number for number, name in enumerate(_NAMES.split(), 1)} | _TENS | {"dozen": 12}
_COMPOUND = rf"(?:{'|'.join(_TENS)})[\s-](?:{'|'.join(_NAMES.split()[:9])})"
NUMBER = rf"(?>(?:\d{{1,3}}|{_COMPOUND}|{'|'.join(NUMBERS)})(?!\w))"

_N, _M = rf"(?P<n>{NUMBER})", rf"(?P<m>{NUMBER})"
_GROUPS = "group|herd|flock|pack|bunch|lot|lots|loads|plenty|row|line|team|number|dozen|hundred|thousand"
_FORMS = {
    "between": rf"between {_N} and {_M}",
    "range": rf"{_N}(?: (?:to|or) |\s*[-–]\s*){_M}",
    "most": rf"(?:at most |up to |not? more than |(?:a )?maximum (?:of )?|<=\s*){_N}",
    "least": rf"(?:at least |not? (?:fewer|less) than |(?:a )?minimum (?:of )?|>=\s*){_N}",
    "more": rf"(?:more than |over |>\s*){_N}",
    "fewer": rf"(?:(?:fewer|less) than |under |<\s*){_N}",
    "or more": rf"{_N}(?:\+| or more\b| and up\b)",
    "or fewer": rf"{_N} or (?:fewer|less)\b",
    "exactly": rf"(?:(?:exactly|precisely|only|just) )?{_N}(?!-(?!star)[a-z])",  # Not "a four-legged animal".
    "six": r"half a dozen\b",
    "single": r"(?:single|lone|solitary)\b",
    "pair": r"(?:pair|couple) of\b",
    "multiple": r"multiple\b",
    "group": rf"(?:(?:{_GROUPS})s? of(?! {NUMBER})|several|many|few)\b",
}
_PATTERNS = {name: re.compile(form.replace(" ", r"\s+"), re.IGNORECASE | re.ASCII) for name, form in _FORMS.items()}
AGE = re.compile(rf"{NUMBER}[\s-]+(?:year|month|week|day)s?[\s-]+old\b", re.IGNORECASE | re.ASCII)
_STARS = re.compile(r"[\s-]*stars?\b(?P<up>\s+(?:or more|and up|or better)\b)?", re.IGNORECASE | re.ASCII)
_RATED = re.compile(r"rat(?:ed|ing)\s+", re.IGNORECASE | re.ASCII)


def number_of(text: str) -> int:
    return int(text) if text.isdigit() else sum(NUMBERS[word] for word in re.split(r"[\s-]+", text.lower()))


def read_amount(text: str, at: int) -> tuple[int, Amount] | None:
    """Where the amount that starts at `at` ends, and what it is."""
    for form, pattern in _PATTERNS.items():
        if found := pattern.match(text, at):
            n, m = (number_of(found.groupdict().get(name) or "0") for name in "nm")
            amounts: dict[str, Amount] = {
                **dict.fromkeys(["between", "range"], (min(n, m), max(n, m))),
                **dict.fromkeys(["most", "or fewer"], (0, n)),
                **dict.fromkeys(["least", "or more"], (n, None)),
                "more": (n + 1, None),
                "fewer": (0, max(n - 1, 0)),
                "exactly": (n, n),
                "single": (1, 1),
                "pair": (2, 2),
                "six": (6, 6),
                "multiple": (2, None),
                "group": (3, None),
            }
            return found.end(), amounts[form]
    return None


def read_rating(text: str, at: int) -> tuple[int, FieldIn] | None:
    rated = _RATED.match(text, at)
    found = read_amount(text, rated.end() if rated else at)
    if not found or not re.search(NUMBER, text[at : found[0]], re.IGNORECASE):
        return None
    end, (least, most) = found
    stars = _STARS.match(text, end)
    if least > 5 or not (rated or stars):
        return None
    return stars.end() if stars else end, rating(least, None if stars and stars["up"] else most)


def rating(least: int, most: int | None) -> FieldIn:
    most = 5 if most is None else min(most, 5)
    label = f"rated {least}" if least == most else f"rated {least} to {most}"
    return FieldIn(label, "rating", tuple(map(str, range(least, most + 1))))
