"""`correct`, `undo` and `corrections`."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence

import click

from kg.garbage_collection import collecting_seldom
from triptych.options import (
    INTERRUPTED,
    Command,
    json_option,
    library_option,
    named_photos,
    open_library,
    search_option,
)
from triptych.terminal import count, say, say_json, say_table

_FIELD = re.compile(r"([a-z_]+)=(.*)", re.DOTALL)
_MOST_LINES = 5
_MANY = 2000


class _CorrectCommand(Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from kg.corrections.actions import ACTIONS

        with formatter.section("Actions and their fields"):
            formatter.write_dl([(name, " ".join(f"{key}=" for key in kind.FIELDS)) for name, kind in ACTIONS.items()])


@click.command(cls=_CorrectCommand, short_help="Correct photos as one batch, which one undo takes back.")
@click.argument("action")
@click.argument("words", metavar="[FIELD=VALUE]... PHOTO...", nargs=-1)
@search_option
@library_option
@json_option
@collecting_seldom()
def correct(action: str, words: tuple[str, ...], search: str | None, library: str | None, as_json: bool) -> None:
    """Correct photos as one batch, which one undo takes back.

    \b
    triptych correct add-keyword keyword="Box 12" --search "folder:scans"
    triptych correct set-date taken="c. 1925" a.jpg b.jpg
    triptych correct reject-thing thing=dog --search "dog in Lisbon"

    A field with nothing after its = is cleared.
    """
    from kg.corrections.actions import action_of
    from kg.corrections.frames import FRAME

    fields, photos = _fields_and_photos(words, action, (*action_of({"action": action}).FIELDS, FRAME))
    named, opened = named_photos(photos, search), open_library(library)
    photo_ids = opened.photo_ids(named, search=search)
    if len(photo_ids) > _MANY:
        say(f"Correcting {count(len(photo_ids), 'photo')}, which takes a while.", err=True)
    try:
        batch = opened.correct_all(action, photo_ids, **fields)
    except KeyboardInterrupt:  # The usual advice, to run the command again, would shift times twice.
        say("Stopped. The batch is saved whole or not at all: `triptych corrections` shows which.", err=True)
        raise click.exceptions.Exit(INTERRUPTED) from None
    if as_json:
        return say_json(batch)
    say(f"Corrected {count(batch['photos'], 'photo')}.", bold=True)
    _tally(batch["sentences"])
    if batch["unchanged"]:
        say(f"Left {count(len(batch['unchanged']), 'photo')} unchanged.", bold=True)
        _tally(Counter(batch["unchanged"].values()))
    say(f"To take it back: triptych undo {batch['id']}")


@click.command(cls=Command)
@click.argument("correction_id", metavar="ID")
@library_option
@json_option
@collecting_seldom()
def undo(correction_id: str, library: str | None, as_json: bool) -> None:
    """Take back a batch of corrections, one of them, or an edit to a person."""
    undone = open_library(library).undo(correction_id)
    if as_json:
        say_json(undone)
    else:
        where = f" on {count(undone['photos'], 'photo')}" if undone["photos"] else ""
        say(f"Undone{where}: {undone['sentence']}")


@click.command(cls=Command)
@library_option
@click.option("--limit", metavar="N", type=click.IntRange(1), default=20, help="How many to list. Default: 20.")
@json_option
def corrections(library: str | None, limit: int, as_json: bool) -> None:
    """List the latest batches of corrections, with their ids."""
    from datetime import datetime

    batches = open_library(library).batches(limit=limit)
    if as_json:
        return say_json({"batches": batches})
    if not batches:
        say("Nothing has been corrected.")
    times = [f"{datetime.fromisoformat(batch['made']).astimezone():%Y-%m-%d %H:%M}" for batch in batches]
    say_table(
        (b["id"], time, count(b["photos"], "photo"), b["sentence"]) for b, time in zip(batches, times, strict=True)
    )


def _fields_and_photos(
    words: Sequence[str], action: str, known: Sequence[str]
) -> tuple[dict[str, str | None], list[str]]:
    """A file may have = in its name."""
    fields: dict[str, str | None] = {}
    photos = []
    for word in words:
        found = _FIELD.fullmatch(word)
        if not found or (found[1] not in known and os.path.lexists(word)):
            photos.append(word)
        elif found[1] not in known:
            raise click.UsageError(f"{action} has no field {found[1]!r}. Its fields are: {', '.join(known)}.")
        elif found[1] in fields:
            raise click.UsageError(f"{found[1]}= is given twice. Make a batch for each value.")
        else:
            fields[found[1]] = found[2] or None
    return fields, photos


def _tally(counts: Mapping[str, int]) -> None:
    commonest = Counter(counts).most_common(_MOST_LINES)
    say_table([(f"{number:,}", text) for text, number in commonest], "  ")
    if len(counts) > _MOST_LINES:
        say(f"  ... and {len(counts) - _MOST_LINES:,} more, which --json lists")
