"""`people`: listing, renaming, merging and hiding named people and pets, and answering suggestions."""

from __future__ import annotations

import re
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from triptych.options import Command, Group, json_option, library_option, open_library
from triptych.terminal import count, say, say_json, say_table

if TYPE_CHECKING:
    from kg.editing.people import PersonEditSummary
    from kg.views.corrections import BatchResult

_THING = re.compile(r"(.+):([\w-]+)", re.DOTALL)

_name_argument = click.argument("name")
_things_argument = click.argument("things", metavar="PHOTO:THING...", nargs=-1, required=True)


@click.group(cls=Group, context_settings={"help_option_names": ["-h", "--help"]})
def people() -> None:
    """List and edit named people and pets.

    To name a box: triptych correct set-name thing=t0 name="Marie Curie" PHOTO
    """


@people.command("list", cls=Command)
@click.option("--hidden", is_flag=True, help="List those who are hidden too.")
@library_option
@json_option
def list_people(hidden: bool, library: str | None, as_json: bool) -> None:
    """List everybody, the most photographed first."""
    listed = open_library(library).people(hidden=hidden)
    if as_json:
        return say_json({"people": list(map(asdict, listed))})
    if not listed:
        say("Nobody has a name yet. Give one with: triptych correct set-name thing=ID name=NAME PHOTO")
    say_table(
        (one.name, count(one.count, "photo"), ", ".join(one.other_names), "hidden" * one.hidden) for one in listed
    )


@people.command(cls=Command)
@_name_argument
@click.argument("new")
@library_option
@json_option
def rename(name: str, new: str, library: str | None, as_json: bool) -> None:
    """Give somebody a new name, in every photo."""
    _report(open_library(library).rename_person(name, new), as_json)


@people.command(cls=Command)
@_name_argument
@click.argument("into")
@library_option
@json_option
def merge(name: str, into: str, library: str | None, as_json: bool) -> None:
    """Say that two names are one individual's. The second is kept."""
    _report(open_library(library).merge_people(name, into), as_json)


@people.command("other-names", cls=Command)
@_name_argument
@click.argument("others", metavar="[OTHER]...", nargs=-1)
@click.option("--none", is_flag=True, help="Remove them all.")
@library_option
@json_option
def other_names(name: str, others: tuple[str, ...], none: bool, library: str | None, as_json: bool) -> None:
    """Set the other names by which a search finds somebody."""
    if bool(others) == none:
        raise click.UsageError("Give all their other names, or --none to remove them.")
    _report(open_library(library).set_other_names(name, others), as_json)


@people.command(cls=Command)
@_name_argument
@library_option
@json_option
def hide(name: str, library: str | None, as_json: bool) -> None:
    """Leave somebody out of the lists of people. Their photos stay."""
    _report(open_library(library).hide_person(name), as_json)


@people.command(cls=Command)
@_name_argument
@library_option
@json_option
def unhide(name: str, library: str | None, as_json: bool) -> None:
    """List somebody again."""
    _report(open_library(library).hide_person(name, False), as_json)


@people.command(cls=Command)
@library_option
@json_option
def edits(library: str | None, as_json: bool) -> None:
    """List the renames, merges and other edits, with the ids that undo them."""
    made = open_library(library).person_edits()
    if as_json:
        return say_json({"edits": made})
    say_table([(edit["id"], edit["made"][:10], edit["sentence"]) for edit in made] or [("Nobody has been edited.",)])


@people.command(cls=Command)
@_name_argument
@click.option("--limit", metavar="N", type=click.IntRange(1, 1000), default=20, help="How many. Default: 20.")
@library_option
@json_option
def suggest(name: str, limit: int, library: str | None, as_json: bool) -> None:
    """List unnamed boxes that look like somebody, likeliest first."""
    found = open_library(library).name_suggestions(name, limit=limit)
    if as_json:
        return say_json({"suggestions": list(map(asdict, found))})
    if not found:
        say("No unnamed box looks like them. Name a large, clear box of theirs to get more.")
    say_table((f"{one.photo}:{one.thing}", f"{one.score:.2f}", one.path) for one in found)


@people.command(cls=Command)
@_name_argument
@_things_argument
@library_option
@json_option
def confirm(name: str, things: tuple[str, ...], library: str | None, as_json: bool) -> None:
    """Give these suggested boxes the name, as one batch."""
    _report(open_library(library).confirm_name(name, _pairs(things)), as_json, "Confirmed")


@people.command(cls=Command)
@_name_argument
@_things_argument
@library_option
@json_option
def reject(name: str, things: tuple[str, ...], library: str | None, as_json: bool) -> None:
    """Say that these boxes are somebody else. They are not suggested again."""
    _report(open_library(library).reject_name(name, _pairs(things)), as_json, "Rejected")


def _pairs(things: tuple[str, ...]) -> list[tuple[str, str]]:
    pairs = []
    for thing in things:
        if not (found := _THING.fullmatch(thing)):
            raise click.UsageError(
                f"{thing!r} is not a photo, a colon and a thing's id, as `people suggest` lists them."
            )
        pairs.append((found[1], found[2]))
    return pairs


def _report(edit: PersonEditSummary | BatchResult, as_json: bool, answered: str = "") -> None:
    if as_json:
        return say_json(edit)
    photos = edit.get("photos")
    say(f"{answered} in {count(photos, 'photo')}." if isinstance(photos, int) else edit["sentence"])
    say(f"To take it back: triptych undo {edit['id']}")
