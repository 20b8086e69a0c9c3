"""Checks the arguments of the Python API against its annotations, so that a wrong one is a `TriptychError`."""

from __future__ import annotations

import builtins
import functools
import inspect
import os
import reprlib
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, is_typeddict

from kg.errors import InvalidInput
from kg.search import results

Class = TypeVar("Class", bound=type)

_WORDS: dict[Any, str] = {
    str: "text",
    bytes: "bytes",
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    NoneType: "None",
    os.PathLike: "a path",
    Callable: "a function",
    results.Hit: "a search's result",
    **dict.fromkeys((dict, Mapping), "a dictionary"),
    **dict.fromkeys((list, tuple, set, Iterable, Collection, Sequence), "a list"),
}
# NumPy's numbers are numbers, and a set does as well as a list.
_ALSO: dict[Any, Any] = {int: Integral, float: Real, Sequence: Collection}


def checks_arguments(owner: Class) -> Class:
    """Guards the constructor and every public method of a class, inherited ones included."""
    for name, method in inspect.getmembers(owner, inspect.isfunction):
        if name == "__init__" or not name.startswith("_"):
            setattr(owner, name, _checked(method, owner.__name__ if name == "__init__" else name))
    return owner


class CheckedCalls:
    """Stands for an object that the API hands out, and guards its methods likewise."""

    def __init__(self, target: object) -> None:
        self._target = target

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._target, name)
        return _checked(member, name) if inspect.ismethod(member) else member

    def __dir__(self) -> Iterable[str]:
        return dir(self._target)


def _checked(method: Callable[..., Any], name: str) -> Callable[..., Any]:
    signature = inspect.signature(method)

    @functools.wraps(method)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            takes = ", ".join(key for key in signature.parameters if key != "self") or "no arguments"
            raise InvalidInput(f"{name}(): {error}. It takes {takes}.") from None
        for key, value in given.items():
            parameter = signature.parameters[key]
            wanted = _resolved(parameter.annotation, method.__module__)
            many = value.values() if parameter.kind is parameter.VAR_KEYWORD else value
            for one in many if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL) else [value]:
                if not _fits(one, wanted):
                    raise InvalidInput(f"{name}(): {key} must be {_worded(wanted)}, not {reprlib.repr(one)}.")
                if any(get_origin(part) is os.PathLike for part in get_args(wanted)) and _has_null(one):
                    raise InvalidInput(f"{name}(): {key} holds a null character, which no path can.")
        return method(*arguments, **keywords)

    return checked


@functools.cache
def _resolved(annotation: object, module: str) -> Any:
    """A name that its module imports only for the type checker stands for any value, unless it is one of search's."""
    if not isinstance(annotation, str):
        return Any if annotation is inspect.Parameter.empty else annotation
    names = vars(builtins) | vars(results) | vars(sys.modules[module])
    return eval(annotation, {}, defaultdict(lambda: Any, names))


def _fits(value: object, wanted: Any) -> bool:
    kind, parts = get_origin(wanted) or wanted, get_args(wanted)
    if kind in (Union, UnionType):
        return any(_fits(value, part) for part in parts)
    if kind is Literal:
        return isinstance(value, str | int) and value in parts
    if kind is Any or not isinstance(kind, type):
        return True
    if is_typeddict(kind):
        return isinstance(value, dict)
    if not isinstance(value, _ALSO.get(kind, kind)) or (isinstance(value, bool) and kind in (int, float)):
        return False
    if kind is Callable and parts and isinstance(parts[0], list):
        return _takes(value, len(parts[0]))
    # An iterator can be read only once, so its items are left to the method.
    has_items = _WORDS.get(kind) == "a list" and len(parts) == 1 and isinstance(value, Collection)
    return not has_items or all(_fits(item, parts[0]) for item in value)  # type: ignore[attr-defined]


def _takes(function: Any, arguments: int) -> bool:
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except ValueError:  # Some built-in functions do not say.
        return True
    try:
        signature.bind(*[None] * arguments)
    except TypeError:
        return False
    return True


def _worded(wanted: Any) -> str:
    kind, parts = get_origin(wanted) or wanted, get_args(wanted)
    if kind in (Union, UnionType, Literal):
        *others, last = dict.fromkeys(map(repr if kind is Literal else _worded, parts))
        return f"{', '.join(others)} or {last}" if others else last
    if kind is Callable and parts and isinstance(parts[0], list):
        return f"a function of {len(parts[0])} argument{'s' * (len(parts[0]) != 1)}"
    word = _WORDS.get(kind) or f"a {kind.__name__}"
    return f"a list (each {_worded(parts[0])})" if word == "a list" and len(parts) == 1 else word


def _has_null(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and "\0" in os.fsdecode(value)
