"""The open library that every request of one app shares."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from flask import current_app

from kg.editor import Editor
from kg.reader import Reader
from kg.search.searcher import Searcher
from kg.sparql.console import Console

RenderPhoto = Callable[[str, int, int], bytes]
"""Gives the photo at a path as an upright sRGB JPEG, no longer than so many pixels, after its `Metadata.turn`."""


@dataclass(frozen=True)
class Services:
    """The parts of an open library that the app uses. `triptych.Library` makes them, and closes them."""

    reader: Reader
    editor: Editor
    searcher: Searcher
    console: Console
    render_photo: RenderPhoto


def services() -> Services:
    """Those of the app that is answering the current request."""
    return current_app.extensions["triptych"]
