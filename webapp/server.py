"""Serves the app under waitress."""

from __future__ import annotations

import errno
import logging
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from flask import Flask
from waitress import create_server

from kg.protocols import Gazetteer, TextEncoder
from ontology.errors import TriptychError
from webapp.access import is_loopback
from webapp.app import MAX_REQUEST_BYTES, create_app
from webapp.services import RenderPhoto, services

DEFAULT_PORT = 8747
SHORTEST_TOKEN = 12
_THREADS = 16
_log = logging.getLogger(__name__)


def serve(
    root: Path | str,
    *,
    encoder: TextEncoder | None,
    gazetteer: Gazetteer | None,
    render_photo: RenderPhoto,
    host: str = "127.0.0.1",
    port: int = DEFAULT_PORT,
    token: str | None = None,
    on_ready: Callable[[str], None] | None = None,
) -> None:
    """Serves until interrupted. `on_ready` is given the address to open, token included. Port 0 takes any free one."""
    _check_token(host, token)
    with _listen(host, port) as listener:
        app = create_app(root, encoder=encoder, gazetteer=gazetteer, render_photo=render_photo, token=token)
        with closing(services(app)), _waitress(app, listener) as server:
            threading.Thread(target=_warm_up, args=(app,), name="warm-up", daemon=True).start()
            if on_ready:
                on_ready(_address(host, listener.getsockname()[1], token))
            server.run()


def _check_token(host: str, token: str | None) -> None:
    if not token and not is_loopback(host):
        raise TriptychError(
            f"Serving on {host or 'every address'} lets other computers reach your photos, so it needs a token. "
            "Give one with --token."
        )
    if token and (len(token) < SHORTEST_TOKEN or not all("!" <= character <= "~" for character in token)):
        raise TriptychError(f"A token needs at least {SHORTEST_TOKEN} ASCII characters, and no spaces.")


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OverflowError:
        raise TriptychError(f"There is no port {port}. Choose one from 1024 to 65535.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise TriptychError(
                f"Port {port} is in use, perhaps by another Triptych. Stop that program, or choose another with --port."
            ) from None
        raise TriptychError(f"Cannot serve on {host}, port {port}: {error.strerror}.") from None


@contextmanager
def _waitress(app: Flask, listener: socket.socket) -> Iterator[Any]:
    # A grid of thumbnails always queues for a moment, which is not worth a warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        app,
        sockets=[listener],
        threads=_THREADS,
        ident="Triptych",
        # Waitress spools a body before the app sees it. Up to this size the app refuses it, with a better message.
        max_request_body_size=8 * MAX_REQUEST_BYTES,
        # Reading ahead is how waitress notices that a client has gone, which cancels that client's query.
        channel_request_lookahead=1,
        asyncore_use_poll=True,
    )
    with closing(server):
        yield server


def _warm_up(app: Flask) -> None:
    try:
        if services(app).editor.state()["needs_reason"]:
            services(app).editor.apply(patience=0)
        services(app).searcher.warm_up()
    except TriptychError as error:
        _log.warning("%s", error)


def _address(host: str, port: int, token: str | None) -> str:
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/" + (f"?{urlencode({'token': token})}" if token else "")
