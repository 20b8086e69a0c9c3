"""`serve`."""

from __future__ import annotations

from typing import Any

import click

from triptych.options import Command, library_option, open_library, server_options
from triptych.terminal import say


@click.command(cls=Command)
@library_option
@server_options
def serve(library: str | None, **settings: Any) -> None:
    """Search, browse and correct the library in a browser."""
    open_library(library).serve(
        on_ready=lambda address: say(f"Serving at {address} until you press Ctrl-C."), **settings
    )
