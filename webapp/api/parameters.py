"""Reads a request's parameters, and says which one is wrong."""

from __future__ import annotations

import json
import re
from typing import Any

from flask import request
from werkzeug.exceptions import BadRequest, UnsupportedMediaType


def whole_number(name: str, default: int, most: int = 10**9) -> int:
    given = request.args.get(name) or str(default)
    if not re.fullmatch("[0-9]{1,10}", given) or int(given) > most:
        raise BadRequest(f"“{name}” must be a whole number from 0 to {most:,}.")
    return int(given)


def frame_number() -> int | None:
    """The frame of a video that the request names, if it names one."""
    return whole_number("frame", 0) if request.args.get("frame") else None


def one_of(name: str, choices: tuple[str, ...]) -> Any:
    """The first choice is the default."""
    given = request.args.get(name) or choices[0]
    if given not in choices:
        raise BadRequest(f"“{name}” must be one of: {', '.join(choices)}.")
    return given


def flag(name: str) -> bool:
    return one_of(name, ("false", "true", "0", "1")) in ("true", "1")


def body() -> dict[str, Any]:
    # A page on another site cannot send this type unless the server agrees first, and it never does.
    if not request.is_json:
        raise UnsupportedMediaType("Send the body as application/json.")
    try:
        fields = json.loads(request.get_data())
        json.dumps(fields, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        raise BadRequest("The body is not valid JSON, or holds a number or character that cannot be stored.") from None
    if not isinstance(fields, dict):
        raise BadRequest("The body must be a JSON object.")
    return fields


def text_field(fields: dict[str, Any], name: str, default: str | None = None) -> str:
    value = fields.get(name, default)
    if not isinstance(value, str):
        raise BadRequest(f"The body needs “{name}”, as text.")
    return value
