"""`collect`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from triptych.options import Command, json_option, library_option, open_library, photos_argument
from triptych.terminal import count, say, say_json

if TYPE_CHECKING:
    from kg.sending.originals import LeftOut


@click.command(cls=Command)
@click.argument("target", metavar="FOLDER_OR_ZIP")
@photos_argument
@library_option
@click.option("--size", metavar="PIXELS", type=int, help="Write JPEGs with this longer side at most, and no position.")
@json_option
def collect(target: str, library: str | None, as_json: bool, **chosen: Any) -> None:
    """Copy photos into a folder, or into a new zip file.

    Nothing is overwritten. Without --size the files are the originals, with any position that they hold.
    """
    from triptych.progress_bar import ProgressBar

    with ProgressBar() as bar:
        report = open_library(library, bar.announce).collect(target, on_progress=bar.show, **chosen)
    if as_json:
        return say_json(report)
    there = f", and {report.already_there:,} already there" if report.already_there else ""
    say(f"Collected {count(report.photos, 'photo')} in {target}: {count(len(report.written), 'new file')}{there}.")
    say_left_out(report.left_out)


def say_left_out(files: list[LeftOut]) -> None:
    if files:
        say(f"Left out {count(len(files), 'file')}:", err=True, fg="yellow")
    for file in files:
        say(f"  {file.path}: {file.reason}", err=True)
