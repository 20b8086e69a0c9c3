"""The open library that every request of one app shares."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from flask import current_app

from kg.editor import Editor
from kg.protocols import Atlas, ConvertVideo, Embedding, RenderPhoto
from kg.reader import Reader
from kg.search.searcher import Searcher
from kg.sparql.console import Console


@dataclass(frozen=True)
class Services:
    """The parts of an open library that the app uses. `triptych.Library` makes them, and closes them."""

    reader: Reader
    editor: Editor
    searcher: Searcher
    console: Console
    render_photo: RenderPhoto
    embed_picture: Callable[[bytes], Embedding]
    atlas: Atlas
    convert_video: ConvertVideo


def services() -> Services:
    """Those of the app that is answering the current request."""
    return current_app.extensions["triptych"]
