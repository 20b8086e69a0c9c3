"""The `triptych` program: the list of its commands."""

import click

from triptych.commands.correcting import correct, corrections, undo
from triptych.commands.exchanging import export, restore
from triptych.commands.maintaining import check, prune, reason, status
from triptych.commands.naming import people
from triptych.commands.organising import album, duplicates, favourite, hide, unhide
from triptych.commands.querying import sparql
from triptych.commands.searching import search, show
from triptych.commands.sending import collect
from triptych.commands.serving import serve
from triptych.commands.similar import similar
from triptych.ingest_command import ingest
from triptych.options import Group, verbose_option

_COMMANDS = [
    album,
    check,
    collect,
    correct,
    corrections,
    duplicates,
    export,
    favourite,
    hide,
    ingest,
    people,
    prune,
    reason,
    restore,
    search,
    serve,
    show,
    similar,
    sparql,
    status,
    unhide,
    undo,
]


@click.group("triptych", cls=Group, commands=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="triptych")
@verbose_option
def main() -> None:
    """Private, local photo search that knows who does what to whom.

    Start with: ingest ~/Pictures --serve
    """
