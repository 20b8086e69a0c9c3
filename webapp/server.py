"""Serves the app under waitress."""

from __future__ import annotations

import errno
import logging
import secrets
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from typing import Any
from urllib.parse import urlencode

from flask import Flask
from waitress import create_server

from ontology.errors import TriptychError
from webapp.access.guard import is_loopback
from webapp.access.peers import is_own_connection
from webapp.access.sign_in import AccessPolicy
from webapp.api.pictures import MAX_PICTURE_BYTES
from webapp.app import MAX_REQUEST_BYTES, create_app
from webapp.services import Services

DEFAULT_PORT = 8747
SHORTEST_TOKEN = 12
_THREADS = 16
_log = logging.getLogger(__name__)


def serve(
    open_library: Callable[[], Services],
    *,
    host: str = "127.0.0.1",
    port: int = DEFAULT_PORT,
    token: str | None = None,
    on_ready: Callable[[str], None] | None = None,
) -> None:
    """Serves until interrupted. The library is opened only once the address is had. Port 0 takes any free one.

    `on_ready` is given the address to open, with the token where the owner needs it.
    """
    _check_token(host, token)
    with _listen(host, port) as listener:
        address = _address(host, listener.getsockname()[1])
        policy = AccessPolicy(token) if token else _owner_only(listener, address)
        if token or not _recognises_itself(listener):
            address = _with_token(address, policy.token)
        services = open_library()
        with _waitress(create_app(services, policy), listener) as server, _warming_up(services):
            if on_ready:
                on_ready(address)
            server.run()


def _owner_only(listener: socket.socket, address: str) -> AccessPolicy:
    """Lets in this account's connections. A random token is the owner's way in through a relay, such as WSL's."""
    token = secrets.token_urlsafe()

    @cache
    def offer_token() -> None:
        # Other accounts may be able to read a log, so the token is shown only on a terminal.
        on_terminal = sys.__stderr__ and sys.__stderr__.isatty()
        way_in = f"open {_with_token(address, token)}" if on_terminal else "start again with TRIPTYCH_TOKEN set"
        print(f"A browser was refused, as it is not known to be this account's. If it is, {way_in}", file=sys.stderr)

    return AccessPolicy(token, partial(is_own_connection, server=listener.getsockname()[:2]), offer_token)


def _recognises_itself(listener: socket.socket) -> bool:
    """False on a system that does not tell whose a connection is."""
    server = listener.getsockname()[:2]
    with socket.create_connection(server) as probe:
        return is_own_connection(probe.getsockname()[:2], server)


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
        max_request_body_size=MAX_PICTURE_BYTES + 8 * MAX_REQUEST_BYTES,
        # Reading ahead is how waitress notices that a client has gone, which cancels that client's query.
        channel_request_lookahead=1,
        asyncore_use_poll=True,
        # The app reads a proxy's headers only to trust a request less.
        clear_untrusted_proxy_headers=False,
    )
    with closing(server):
        yield server


@contextmanager
def _warming_up(services: Services) -> Iterator[None]:
    """Readies the first search in a thread. Leaving does not wait for it, as it may be downloading a model."""
    stopped = threading.Event()

    def warm_up() -> None:
        try:
            if services.editor.state()["needs_reason"]:
                services.editor.apply(patience=0)
            services.searcher.warm_up()
        except Exception as error:
            if not stopped.is_set():  # Else the library was closed under it.
                _log.warning("%s", error, exc_info=not isinstance(error, TriptychError))

    threading.Thread(target=warm_up, name="warm-up", daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def _address(host: str, port: int) -> str:
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/"


def _with_token(address: str, token: str) -> str:
    return f"{address}?{urlencode({'token': token})}"
