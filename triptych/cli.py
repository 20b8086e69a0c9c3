"""The command line. It parses, calls `Library`, and prints."""

from __future__ import annotations

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from ontology.errors import TriptychError
from triptych import reports
from triptych.choices import RESULT_FORMATS, SORTS
from triptych.ingest_command import ingest
from triptych.options import Command, Group, json_option, library_option, open_library, server_options, verbose_option
from triptych.terminal import count, say, say_json, say_lines

if TYPE_CHECKING:
    from ingest.prune import Pruning


@click.group("triptych", cls=Group, commands=[ingest], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="triptych")
@verbose_option
def main() -> None:
    """Private, local photo search that knows who does what to whom.

    Start with: ingest ~/Pictures --serve
    """


@main.command(cls=Command)
@library_option
@server_options
def serve(library: str | None, **settings: Any) -> None:
    """Search, browse and correct the library in a browser."""
    open_library(library).serve(
        on_ready=lambda address: say(f"Serving at {address} until you press Ctrl-C."), **settings
    )


@main.command(cls=Command)
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@library_option
@click.option("--limit", metavar="N", type=click.IntRange(1, 1000), default=20, help="How many to list. Default: 20.")
@click.option("--offset", metavar="N", type=click.IntRange(0), default=0, help="How many to pass over first.")
@click.option("--sort", type=click.Choice(SORTS), default="relevance", help="Default: relevance.")
@click.option("--as-typed", is_flag=True, help="Mend no typos.")
@click.option("--sparql", "as_sparql", is_flag=True, help="Print the SPARQL query that the text stands for.")
@json_option
def search(words: tuple[str, ...], library: str | None, as_sparql: bool, as_json: bool, **page: Any) -> None:
    """Find photos by a sentence. Try "child riding a bicycle in Spain"."""
    results = open_library(library).search(" ".join(words), **page)
    if as_json:
        say_json(results)
    elif as_sparql:
        say_lines(results.sparql)
    else:
        reports.search_results(results, page["offset"])


@main.command(cls=Command)
@click.argument("query")
@library_option
@click.option("--format", "chosen", type=click.Choice(RESULT_FORMATS), help="Default: a table, or Turtle for a graph.")
@json_option
def sparql(query: str, library: str | None, chosen: str | None, as_json: bool) -> None:
    """Run a SPARQL query. QUERY is its text, a file that ends in .rq, or - for standard input."""
    formats = [chosen] if chosen else ["json", "jsonld" if as_json else "turtle"]
    answer = open_library(library).sparql_answer(_query_text(query), *formats)
    if not (chosen or as_json):
        reports.sparql_answer(answer)
    elif sys.stdout.isatty():
        say_lines(answer.body.decode())
    else:
        click.echo(answer.body, nl=not answer.body.endswith(b"\n"))
    if answer.cut:
        say(f"The result was cut after {answer.rows:,} rows. Page through it with LIMIT and OFFSET.", err=True)
    for hint in answer.hints:
        say(hint, err=True)


@main.command(cls=Command)
@click.argument("photo")
@library_option
@json_option
def show(photo: str, library: str | None, as_json: bool) -> None:
    """Print all that is known of one photo, given its id or path."""
    (say_json if as_json else reports.photo)(open_library(library).photo(photo))


@main.command(cls=Command)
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


@main.command(cls=Command)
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


@main.command(cls=Command)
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


@main.command("import", cls=Command)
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


@main.command(cls=Command)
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


@main.command(cls=Command)
@library_option
@json_option
def check(library: str | None, as_json: bool) -> None:
    """Verify the library, and rebuild its graph, index and lost thumbnails."""
    from triptych.progress_bar import ProgressBar

    with ProgressBar() as bar:
        report = open_library(library, bar.announce).check(on_progress=bar.show)
    (say_json if as_json else reports.check)(report)


def _query_text(query: str) -> str:
    if query != "-" and (not query.lower().endswith((".rq", ".sparql")) or "{" in query):
        return query
    try:
        with click.open_file(query, encoding="utf-8-sig") as file:
            return str(file.read())
    except UnicodeDecodeError:
        raise TriptychError(f"{query} is not UTF-8 text. Save it as UTF-8.") from None
