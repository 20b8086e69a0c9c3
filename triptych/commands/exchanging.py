"""`export` and `import`."""

from __future__ import annotations

from dataclasses import asdict

import click

from triptych import reports
from triptych.options import Command, json_option, library_option, open_library
from triptych.terminal import count, say, say_json


@click.command(cls=Command)
@click.argument("file", required=False)
@library_option
@click.option("--xmp", metavar="FOLDER", help="Write XMP sidecars into this folder, never over an existing file.")
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
@json_option
def export(file: str | None, library: str | None, xmp: str | None, overwrite: bool, as_json: bool) -> None:
    """Write the graph to a file, or XMP sidecars to a folder.

    FILE ends in .ttl, .jsonld, or .nq for a backup that `import` restores.
    """
    if not (file or xmp):
        raise click.UsageError("Give a FILE, or --xmp FOLDER.")
    photos = open_library(library)
    exported = photos.export(file, overwrite=overwrite) if file else None
    sidecars = photos.export_sidecars(xmp) if xmp else None
    if as_json:
        return say_json({"photos": exported, "sidecars": asdict(sidecars) if sidecars else None})
    if exported is not None:
        say(f"Exported {count(exported, 'photo')} to {file}.")
    if sidecars:
        reports.sidecars(sidecars)


@click.command("import", cls=Command)
@click.argument("file")
@library_option
@json_option
def restore(file: str, library: str | None, as_json: bool) -> None:
    """Restore an N-Quads export into an empty library.

    Or bring back the corrections and rules in a dated copy, from a library's copies folder.
    """
    photos = open_library(library).restore(file)
    if as_json:
        say_json({"photos": photos})
    else:
        say(f"Imported {count(photos, 'photo')}.")
