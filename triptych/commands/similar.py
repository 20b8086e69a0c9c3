"""`similar`."""

from __future__ import annotations

from dataclasses import asdict

import click

from triptych.options import Command, json_option, library_option, open_library
from triptych.terminal import say, say_json, say_table


@click.command(cls=Command)
@click.argument("picture")
@library_option
@click.option("--search", metavar="TEXT", default="", help="Look only among the matches of this search.")
@click.option("--limit", metavar="N", type=click.IntRange(1, 1000), default=20, help="How many to list. Default: 20.")
@json_option
def similar(picture: str, library: str | None, search: str, limit: int, as_json: bool) -> None:
    """List the photos that look most like a picture.

    PICTURE is a photo's id, or any picture's file. One that is not in the library is not added to it.
    """
    hits = open_library(library).similar(picture, limit=limit, search=search)
    if as_json:
        say_json({"results": list(map(asdict, hits))})
    elif hits:
        say_table((f"{hit.score:.2f}", hit.path, hit.caption) for hit in hits)
    else:
        say("There is no photo to compare it with.")
