"""`export` and `import`."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from triptych import reports
from triptych.commands.sending import say_left_out
from triptych.options import Command, json_option, library_option, open_library, search_option
from triptych.terminal import count, say, say_json

if TYPE_CHECKING:
    from kg.sending.originals import LeftOut


@click.command(cls=Command)
@click.argument("file", required=False)
@library_option
@click.option("--format", type=click.Choice(["coco", "csv"]), help="Default: by FILE's extension.")
@search_option
@click.option("--min-score", metavar="N", type=float, default=0, help="For COCO: leave out labels that score less.")
@click.option("--xmp", metavar="FOLDER", help="Write XMP sidecars into this folder, never over an existing file.")
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
@json_option
def export(file: str | None, library: str | None, xmp: str | None, as_json: bool, **choices: Any) -> None:
    """Write the graph, a table or a training set to a file, or XMP sidecars to a folder.

    FILE ends in .ttl, .jsonld, .csv, or .nq for a backup that `import` restores. With --format coco it ends in .json,
    or in .zip to hold the pictures too.
    """
    from triptych.progress_bar import ProgressBar

    if not (file or xmp):
        raise click.UsageError("Give a FILE, or --xmp FOLDER.")
    if xmp and choices["search"] is not None:
        raise click.UsageError("--xmp writes a sidecar for every photo, so it does not go with --search.")
    left_out: list[LeftOut] = []
    with ProgressBar() as bar:
        photos = open_library(library, bar.announce)
        exported = photos.export(file, on_progress=bar.show, on_left_out=left_out.append, **choices) if file else None
    sidecars = photos.export_sidecars(xmp) if xmp else None
    if as_json:
        report = {"photos": exported, "sidecars": asdict(sidecars) if sidecars else None}
        return say_json(report | ({"left_out": list(map(asdict, left_out))} if choices["format"] == "coco" else {}))
    if exported is not None:
        say(f"Exported {count(exported, 'photo')} to {file}.")
    say_left_out(left_out)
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
