"""`sparql`."""

from __future__ import annotations

import sys

import click

from ontology.errors import TriptychError
from triptych import reports
from triptych.choices import RESULT_FORMATS
from triptych.options import Command, json_option, library_option, open_library
from triptych.terminal import say, say_lines


@click.command(cls=Command)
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


def _query_text(query: str) -> str:
    if query != "-" and (not query.lower().endswith((".rq", ".sparql")) or "{" in query):
        return query
    try:
        with click.open_file(query, encoding="utf-8-sig") as file:
            return str(file.read())
    except UnicodeDecodeError:
        raise TriptychError(f"{query} is not UTF-8 text. Save it as UTF-8.") from None
