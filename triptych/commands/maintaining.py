"""`status`, `reason`, `prune` and `check`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from ontology.errors import TriptychError
from triptych import reports
from triptych.options import Command, json_option, library_option, open_library
from triptych.terminal import count, say, say_json

if TYPE_CHECKING:
    from ingest.prune import Pruning


@click.command(cls=Command)
@library_option
@click.option("--all", "everything", is_flag=True, help="List every skipped and missing file.")
@json_option
def status(library: str | None, everything: bool, as_json: bool) -> None:
    """Count the photos, and what is skipped, missing or rejected."""
    state = open_library(library).status()
    if as_json:
        say_json(state)
    else:
        reports.status(state, everything)


@click.command(cls=Command)
@library_option
@click.option("--all", "everything", is_flag=True, help="Reason every photo again, even if nothing has changed.")
@json_option
def reason(library: str | None, everything: bool, as_json: bool) -> None:
    """Apply changed rules and ontology to every photo."""
    from triptych.progress_bar import ProgressBar

    with ProgressBar() as bar:
        report = open_library(library, bar.announce).reason(everything=everything, on_progress=bar.show)
    if as_json:
        say_json(report)
    elif report.photos:
        say(f"Reasoned {count(report.photos, 'photo')} in {report.seconds:.1f} s: {report.changed:,} changed.")
    else:
        say("Every photo is up to date with the rules and the ontology.")


@click.command(cls=Command)
@library_option
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@click.option("--dry-run", is_flag=True, help="Only say what would be removed.")
@click.option("--unplugged", is_flag=True, help="Also remove photos whose whole folder or drive is absent or empty.")
@json_option
def prune(library: str | None, yes: bool, dry_run: bool, unplugged: bool, as_json: bool) -> None:
    """Remove photos whose files are gone, after saying how many."""

    def confirm(plan: Pruning) -> bool:
        reports.pruning_plan(plan)
        try:
            return not dry_run and (yes or click.confirm("Go ahead?", err=True))
        except click.Abort:
            raise TriptychError("Nothing was removed. To go ahead without being asked, add --yes.") from None

    (say_json if as_json else reports.pruning_result)(open_library(library).prune(confirm, include_unplugged=unplugged))


@click.command(cls=Command)
@library_option
@json_option
def check(library: str | None, as_json: bool) -> None:
    """Verify the library, and rebuild its graph, index and lost thumbnails."""
    from triptych.progress_bar import ProgressBar

    with ProgressBar() as bar:
        report = open_library(library, bar.announce).check(on_progress=bar.show)
    (say_json if as_json else reports.check)(report)
