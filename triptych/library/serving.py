"""Running the app."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from kg.layout import Layout
from triptych.library.base import BaseLibrary, ignore, render_photo

if TYPE_CHECKING:
    from webapp.services import Services


class Serving(BaseLibrary):
    """The part of `Library` that runs the app."""

    def serve(
        self,
        *,
        host: str = "127.0.0.1",
        port: int | None = None,
        token: str | None = None,
        on_ready: Callable[[str], None] = ignore,
    ) -> None:
        """Runs the app until interrupted. `on_ready` is given the address to open."""
        from webapp.server import DEFAULT_PORT, serve

        serve(self._services, host=host, port=DEFAULT_PORT if port is None else port, token=token, on_ready=on_ready)

    def _services(self) -> Services:
        """What the app uses. A folder with no library gets an empty one, which fills as an ingest runs."""
        from ingest.decode.video import segment
        from ingest.places.atlas import OfflineAtlas
        from webapp.services import Services

        if not Layout(self.path).exists():
            with self._writer():
                pass
        return Services(
            self._reader,
            self._editor,
            self._searcher,
            self._console,
            render_photo,
            self._embed_picture,
            OfflineAtlas(),
            segment,
        )
