"""What the commands share: options, and the one handler that turns an expected error into a sentence."""

from __future__ import annotations

import errno
import functools
import glob
import io
import logging
import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from ontology.errors import TriptychError
from triptych.logs import logging_to_terminal
from triptych.terminal import say, say_lines

if TYPE_CHECKING:
    from triptych.library import Library

INTERRUPTED = 130
WINDOWS = os.name == "nt"
_log = logging.getLogger(__name__)

library_option = click.option(
    "--library",
    metavar="DIR",
    type=click.Path(file_okay=False),
    help="The library's folder. Default: TRIPTYCH_LIBRARY, or else your user data folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
# Kept in `meta`, which a group shares with its commands, so that it may stand before or after the command's name.
verbose_option = click.option(
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, given: given and context.meta.update(verbose=True),
    help="Log what is done, and an error's traceback, to standard error.",
)

search_option = click.option("--search", metavar="TEXT", help="Take every photo that matches this search.")


def photos_argument(command: Callable[..., None]) -> Callable[..., None]:
    """`PHOTO...` or `--search TEXT`. The command gets `photos` and `search` as `Library.photo_ids` takes them."""

    @functools.wraps(command)
    def with_photos(photos: tuple[str, ...], search: str | None, **others: Any) -> None:
        command(photos=named_photos(photos, search), search=search, **others)

    return click.argument("photos", metavar="PHOTO...", nargs=-1)(search_option(with_photos))


def named_photos(photos: Sequence[str], search: str | None) -> list[str] | None:
    """The photos on a command line, or None where a search stands in their place."""
    if photos and search is not None:
        raise click.UsageError("Give photos or --search, not both. Put a search of several words in quotes.")
    if not photos and search is None:
        raise click.UsageError("Name photos by id or path, or give --search TEXT.")
    return expanded_paths(photos) or None


def server_options(command: Callable[..., None]) -> Callable[..., None]:
    port = click.option("--port", metavar="N", type=click.IntRange(0, 65535), help="Default: 8747. 0 takes a free one.")
    host = click.option("--host", default="127.0.0.1", help="The address to serve on. Any but loopback needs --token.")
    token = click.option(
        "--token", envvar="TRIPTYCH_TOKEN", help="A secret that browsers must give. Or TRIPTYCH_TOKEN."
    )
    return port(host(token(command)))


def open_library(path: str | None, announce: Callable[[str], None] = lambda line: say(line, err=True)) -> Library:
    """It is closed when the command ends."""
    from triptych.library import Library

    library = Library(path, announce=announce)
    _log.debug("The library is %s", library.path)
    return click.get_current_context().with_resource(library)


class _Program(click.Command):
    def main(self, args: Sequence[str] | None = None, *arguments: Any, **settings: Any) -> Any:
        """Windows' shells expand nothing. Click would expand every wildcard, that of `--exclude "*.jpg"` too."""
        if args is None and WINDOWS:
            args = [os.path.expandvars(os.path.expanduser(word)) for word in sys.argv[1:]]  # noqa: PTH111
        return super().main(args, *arguments, **settings)


class Group(_Program, click.Group):
    """A group of commands that leaves wildcards to the commands."""


def expanded_paths(paths: Sequence[str]) -> list[str]:
    """With their wildcards expanded, where no shell has done that."""
    expanded = []
    for path in paths:
        is_pattern = WINDOWS and not os.path.lexists(path)
        expanded += (sorted(glob.glob(path, recursive=True)) if is_pattern else []) or [path]  # noqa: PTH207
    return expanded


class Command(_Program):
    """A command that takes `--verbose`, and ends with a sentence on an expected error."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.context_settings["help_option_names"] = ["-h", "--help"]
        verbose_option(self)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # A narrow encoding must not stop a command.
        ctx.with_resource(logging_to_terminal(verbose="verbose" in ctx.meta))
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            _log.debug("%s was interrupted", ctx.command_path, exc_info=True)
            say("Stopped. What was finished is saved: run the same command to go on.", err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            raise  # Click ends quietly on this, as `| head` expects.
        except (TriptychError, OSError) as error:
            _log.debug("%s failed", ctx.command_path, exc_info=True)
            say_lines(f"Error: {_sentence(error)}", err=True)
            ctx.exit(1)


def _sentence(error: Exception) -> str:
    if not isinstance(error, OSError):
        return str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space and run this again. Nothing that was saved is lost."
    return f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}."
