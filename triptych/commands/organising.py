"""`album`, `favourite`, `hide`, `unhide` and `duplicates`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from triptych.options import Command, Group, json_option, library_option, open_library, photos_argument
from triptych.terminal import count, say, say_json, say_table

if TYPE_CHECKING:
    from kg.editing.albums import AlbumChange

Named = list[str] | None


def _usual_options(command: Callable[..., None]) -> Callable[..., None]:
    return library_option(json_option(command))


def _report(change: AlbumChange, as_json: bool, sentence: str) -> None:
    """`sentence` has {photos} and {name}."""
    if as_json:
        say_json(change)
    else:
        say(sentence.format(photos=count(change.photos, "photo"), name=f"“{change.name}”"))


@click.group(cls=Group, context_settings={"help_option_names": ["-h", "--help"]})
def album() -> None:
    """Make and change albums and saved searches."""


@album.command("list", cls=Command)
@_usual_options
def list_albums(library: str | None, as_json: bool) -> None:
    """List the albums and the saved searches."""
    albums = open_library(library).albums()
    if as_json:
        say_json({"albums": list(map(asdict, albums))})
    elif albums:
        say_table(
            (one.name, count(one.count, "photo"), one.problem or (f"search: {one.search}" if one.search else ""))
            for one in albums
        )
    else:
        say("There are no albums yet. Make one with: triptych album add NAME PHOTO...")


@album.command(cls=Command)
@click.argument("name")
@_usual_options
def show(name: str, library: str | None, as_json: bool) -> None:
    """List an album's photos, in its order."""
    opened = open_library(library)
    found, photos = opened.album(name), opened.album_photos(name)
    if as_json:
        return say_json(asdict(found) | {"photos": [vars(photo) for photo in photos]})
    say(
        f"{found.name}: {count(found.count, 'photo')}{f', and {found.hidden:,} hidden' * bool(found.hidden)}", bold=True
    )
    say_table((photo.id, photo.path, "(cover)" * (photo.id == found.cover)) for photo in photos)


@album.command(cls=Command)
@click.argument("name")
@photos_argument
@_usual_options
def add(name: str, photos: Named, search: str | None, library: str | None, as_json: bool) -> None:
    """Add photos at the end of an album, which is made if need be."""
    _report(open_library(library).add_to_album(name, photos, search=search), as_json, "Added {photos} to {name}.")


@album.command(cls=Command)
@click.argument("name")
@photos_argument
@_usual_options
def remove(name: str, photos: Named, search: str | None, library: str | None, as_json: bool) -> None:
    """Take photos out of an album. They stay in the library."""
    _report(
        open_library(library).remove_from_album(name, photos, search=search), as_json, "Took {photos} out of {name}."
    )


@album.command(cls=Command)
@click.argument("name")
@photos_argument
@click.option("--before", metavar="PHOTO", help="Put them before this photo.")
@click.option("--after", metavar="PHOTO", help="Put them after this photo.")
@_usual_options
def move(
    name: str,
    photos: Named,
    search: str | None,
    before: str | None,
    after: str | None,
    library: str | None,
    as_json: bool,
) -> None:
    """Put photos of an album first, or beside another. A search's go oldest first."""
    change = open_library(library).move_in_album(name, photos, search=search, before=before, after=after)
    _report(change, as_json, "Moved {photos} in {name}.")


@album.command(cls=Command)
@click.argument("name")
@click.argument("photo", required=False)
@_usual_options
def cover(name: str, photo: str | None, library: str | None, as_json: bool) -> None:
    """Choose an album's cover. With no PHOTO, it is the first."""
    _report(open_library(library).set_album_cover(name, photo), as_json, "Set the cover of {name}.")


@album.command(cls=Command)
@click.argument("old")
@click.argument("new")
@_usual_options
def rename(old: str, new: str, library: str | None, as_json: bool) -> None:
    """Rename an album or a saved search."""
    _report(open_library(library).rename_album(old, new), as_json, "Renamed it {name}.")


@album.command(cls=Command)
@click.argument("name")
@_usual_options
def delete(name: str, library: str | None, as_json: bool) -> None:
    """Delete an album or a saved search, but no photo."""
    _report(open_library(library).delete_album(name), as_json, "Deleted {name}. Its photos are still in the library.")


@album.command(cls=Command)
@click.argument("name")
@click.argument("words", metavar="TEXT...", nargs=-1, required=True)
@click.option("--overwrite", is_flag=True, help="Replace a saved search of that name.")
@_usual_options
def save(name: str, words: tuple[str, ...], overwrite: bool, library: str | None, as_json: bool) -> None:
    """Save a search, as an album that keeps itself up to date."""
    change = open_library(library).save_search(name, " ".join(words), overwrite=overwrite)
    _report(change, as_json, "Saved the search as {name}.")


@click.command(cls=Command)
@photos_argument
@click.option("--remove", "undo", is_flag=True, help="Take them out of the favourites instead.")
@_usual_options
def favourite(photos: Named, search: str | None, undo: bool, library: str | None, as_json: bool) -> None:
    """Add photos to the favourites."""
    opened = open_library(library)
    change = (opened.unfavourite if undo else opened.favourite)(photos, search=search)
    _report(change, as_json, "Took {photos} out of the favourites." if undo else "Added {photos} to the favourites.")


@click.command(cls=Command)
@photos_argument
@_usual_options
def hide(photos: Named, search: str | None, library: str | None, as_json: bool) -> None:
    """Take photos out of searches. No file is touched."""
    change = open_library(library).hide(photos, search=search)
    _report(change, as_json, "Hid {photos}. A search for “hidden photos” finds them.")


@click.command(cls=Command)
@photos_argument
@_usual_options
def unhide(photos: Named, search: str | None, library: str | None, as_json: bool) -> None:
    """Bring hidden photos back. --search looks among them."""
    _report(open_library(library).unhide(photos, search=search), as_json, "Brought back {photos}.")


@click.command(cls=Command)
@click.option("--again", is_flag=True, help="Compare every photo anew.")
@_usual_options
def duplicates(again: bool, library: str | None, as_json: bool) -> None:
    """List the stacks of near-duplicates, each with its best photo first."""
    stacks = open_library(library).stacks(again=again)
    if as_json:
        return say_json({"stacks": [[vars(photo) for photo in stack] for stack in stacks]})
    say(f"{count(len(stacks), 'stack')} of {count(sum(map(len, stacks)), 'photo')}", bold=True)
    for stack in stacks:
        say()
        say_table((photo.id, f"{photo.width} x {photo.height}", photo.path) for photo in stack)
