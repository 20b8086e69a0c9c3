"""`ingest`, which is also `triptych ingest`."""

from __future__ import annotations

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
from triptych.options import Command, json_option, library_option, open_library, server_options
from triptych.terminal import say, say_json

if TYPE_CHECKING:
    from kg.storage.progress import Progress
    from triptych.library import Library


@click.command(cls=Command)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@library_option
@click.option("--exclude", metavar="PATTERN", multiple=True, help="Leave out matching files and folders. Repeatable.")
@click.option(
    "--device", type=click.Choice(DEVICES), default="auto", help="Where the models run. Default: a GPU if any."
)
@click.option("--precision", type=click.Choice(PRECISIONS), default="auto", help="Default: the fastest on the device.")
@click.option("--captioner", type=click.Choice(CAPTIONERS), help=f"The caption decoder. Default: {CAPTIONERS[0]}.")
@click.option("--ray", metavar="ADDRESS", help="Analyse on this Ray cluster, whose nodes must see the same paths.")
@click.option("--serve", is_flag=True, help="Start the app at once, to search while photos are added, and after.")
@server_options
@json_option
def ingest(
    paths: tuple[str, ...],
    library: str | None,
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
    from triptych.progress_bar import ProgressBar

    server = None
    with ProgressBar() as bar:
        photos = open_library(library, bar.announce)

        def on_progress(progress: Progress) -> None:
            nonlocal server
            if serve and server is None:  # The first report says that the library is ready, and is ours.
                server = _Server(photos, host=host, port=port, token=token)
                bar.announce(f"Search while photos are added, at {server.address}")
            bar.show(progress)

        summary = photos.ingest(*paths, on_progress=on_progress, **settings)
    (say_json if as_json else reports.ingest_summary)(summary)
    if server:
        server.stay()
    elif summary.added + summary.unchanged + summary.updated + summary.reanalysed:
        quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
        say(f"Next: {quote(['triptych', 'serve', *(['--library', library] if library else [])])}", err=as_json)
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
        from ingest.workers.local import loaded_analyser

        loaded_analyser.cache_clear()  # Searching needs none of the image networks.
        say(f"Serving at {self.address} until you press Ctrl-C.", err=True)
        try:
            while self._thread.is_alive():
                self._thread.join(1)  # On Windows, Ctrl-C does not end a join without a time limit.
        except KeyboardInterrupt:
            return
