"""`search` and `show`."""

from __future__ import annotations

from typing import Any

import click

from triptych import reports
from triptych.choices import SORTS
from triptych.options import Command, json_option, library_option, open_library
from triptych.terminal import say_json, say_lines


@click.command(cls=Command)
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


@click.command(cls=Command)
@click.argument("photo")
@library_option
@json_option
def show(photo: str, library: str | None, as_json: bool) -> None:
    """Print all that is known of one photo, given its id or path."""
    opened = open_library(library)
    if as_json:
        return say_json(opened.photo(photo))
    reports.photo(opened.photo(photo), opened.marks(photo))
