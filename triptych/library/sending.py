"""Copying photos' files out of the library."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from kg.errors import NotFound
from triptych.library.base import BaseLibrary, Pathlike, Photos, ignore, output_path, render_photo

if TYPE_CHECKING:
    from kg.search.results import Tree
    from kg.sending.collect import CollectReport
    from kg.storage.progress import Progress


class Sending(BaseLibrary):
    """The part of `Library` that copies photos into a folder or a zip."""

    def collect(
        self,
        target: Pathlike,
        photos: Photos | None = None,
        *,
        search: str | Tree | None = None,
        size: int | None = None,
        on_progress: Callable[[Progress], None] = ignore,
    ) -> CollectReport:
        """Copies the originals into a folder, or into a new file whose name ends in .zip. Nothing is overwritten.

        With `size`, each photo becomes an upright sRGB JPEG whose longer side is at most that, with no position in it.
        """
        from kg.sending.collect import Collector
        from kg.sending.copies import Copier

        path = output_path(target)
        if not (photo_ids := self.photo_ids(photos, search=search)):
            raise NotFound("There is no photo to collect." if search is None else "No photo matches the search.")
        collector = Collector(Copier(self._reader, render_photo), photo_ids, size, on_progress)
        return collector.into(path, self._reader.layout)
