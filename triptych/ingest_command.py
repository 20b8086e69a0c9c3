"""`ingest`, which is also `triptych ingest`."""

from __future__ import annotations

import atexit
import gc
import os
import shlex
import subprocess
import threading
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

import click

from ingest.models.versions import CAPTIONERS
from triptych import reports
from triptych.choices import DEVICES, PRECISIONS
from triptych.options import Command, expanded_paths, json_option, library_option, open_library, server_options
from triptych.terminal import say, say_json

if TYPE_CHECKING:
    from kg.storage.progress import Progress
    from triptych.library import Library


_EVERY_STAGE = "all"


class _IngestCommand(Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """The word after --again is its stage only if it names one, so that `--again ./photos` is a path."""
        end = args.index("--") if "--" in args else len(args)
        for index in [index for index in range(end) if args[index] == "--again"]:
            following = args[index + 1] if index + 1 < end else "-"
            if following.startswith("-") or (following not in _stage_names() and _may_be_path(following)):
                args[index] = f"--again={_EVERY_STAGE}"
        return super().parse_args(ctx, args)


def _stage_names() -> list[str]:
    from ingest.stages import all_stages

    return [stage.name for stage in all_stages()]


def _may_be_path(word: str) -> bool:
    """A bare word that is no file is taken for a misspelt stage, which gets the more helpful error."""
    return os.path.lexists(word) or not word.replace("-", "_").isidentifier()


@click.command(cls=_IngestCommand)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@library_option
@click.option("--exclude", metavar="PATTERN", multiple=True, help="Leave out matching files and folders. Repeatable.")
@click.option(
    "--again", metavar="[STAGE]", multiple=True, help="Run this stage, or all, even on photos that are up to date."
)
@click.option(
    "--device", type=click.Choice(DEVICES), default="auto", help="Where the models run. Default: a GPU if any."
)
@click.option("--precision", type=click.Choice(PRECISIONS), default="auto", help="Default: the fastest on the device.")
@click.option("--captioner", type=click.Choice(CAPTIONERS), help=f"The caption decoder. Default: {CAPTIONERS[0]}.")
@click.option("--text/--no-text", default=None, help="Whether to read the words in pictures. Default: by the settings.")
@click.option("--ray", metavar="ADDRESS", help="Analyse on this Ray cluster, whose nodes must see the same paths.")
@click.option("--watch", is_flag=True, help="Keep running, and add photos as they come.")
@click.option(
    "--rescan",
    metavar="SECONDS",
    type=click.IntRange(1),
    help="With --watch: how often to look for changes that the system does not report, as on a network share.",
)
@click.option("--serve", is_flag=True, help="Start the app at once, to search while photos are added, and after.")
@server_options
@json_option
def ingest(
    paths: tuple[str, ...],
    library: str | None,
    again: tuple[str, ...],
    watch: bool,
    rescan: int | None,
    serve: bool,
    port: int | None,
    host: str,
    token: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Add the photos in these folders to the library.

    Photos are only ever read. Run it again at any time: it skips what is done, and follows moves and edits.
    """
    from ingest.decode.formats import has_photo_extension
    from triptych.progress_bar import ProgressBar

    atexit.register(gc.freeze)  # Or Python spends half a second on collecting torch's objects as it exits.
    settings["again"] = _EVERY_STAGE in again or again
    if watch:
        from triptych import watch_command

        def start_app(photos: Library) -> str:
            return _Server(photos, host=host, port=port, token=token).address

        app = start_app if serve else None
        return watch_command.watch(library, expanded_paths(paths), app, as_json, rescan=rescan, **settings)
    if rescan:
        raise click.UsageError("--rescan goes with --watch.")
    server = None
    with ProgressBar() as bar:
        photos = open_library(library, bar.announce)

        def on_progress(progress: Progress) -> None:
            nonlocal server
            if serve and server is None:  # The first report says that the library is ready, and is ours.
                server = _Server(photos, host=host, port=port, token=token)
                bar.announce(f"Search while photos are added, at {server.address}")
            bar.show(progress)

        summary = photos.ingest(*expanded_paths(paths), on_progress=on_progress, **settings)
    (say_json if as_json else reports.ingest_summary)(summary)
    if server:
        server.stay()
    elif summary.added + summary.unchanged + summary.updated + summary.reanalysed:
        quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
        say(f"Next: {quote(['triptych', 'serve', *(['--library', library] if library else [])])}", err=as_json)
    elif summary.missing or any(map(has_photo_extension, summary.skipped)):
        say("None of the photos there could be read.", err=True)
    else:
        say("No photos were found there.", err=True)


class _Server:
    """In a thread, so that Ctrl-C reaches the ingest."""

    def __init__(self, library: Library, **settings: Any) -> None:
        ready: Future[str] = Future()

        def run() -> None:
            try:
                library.serve(on_ready=ready.set_result, **settings)
            except Exception as error:
                if ready.done():
                    raise
                ready.set_exception(error)

        self._thread = threading.Thread(target=run, name="server", daemon=True)
        self._thread.start()
        self.address = ready.result()

    def stay(self) -> None:
        from ingest.models.ocr.networks import loaded_networks
        from ingest.models.options import loaded_analyser

        loaded_analyser.cache_clear()  # Searching needs none of the image networks.
        loaded_networks.cache_clear()
        say(f"Serving at {self.address} until you press Ctrl-C.", err=True)
        try:
            while self._thread.is_alive():
                self._thread.join(1)  # On Windows, Ctrl-C does not end a join without a time limit.
        except KeyboardInterrupt:
            return
