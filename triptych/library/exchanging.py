"""Export and import."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from kg.errors import InvalidInput
from kg.user_input import number_from
from triptych.library.base import BaseLibrary, Pathlike, Photos, ignore, output_path, render_photo

if TYPE_CHECKING:
    from kg.exchange.xmp_export import SidecarReport
    from kg.search.results import Tree
    from kg.sending.originals import LeftOut
    from kg.storage.progress import Progress


def _warn(file: LeftOut) -> None:
    warnings.warn(f"Left out {file.path}: {file.reason}.", stacklevel=5)


class Exchanging(BaseLibrary):
    """The part of `Library` that writes it out and reads it back."""

    def export(
        self,
        file: Pathlike,
        photos: Photos | None = None,
        *,
        search: str | Tree | None = None,
        format: Literal["csv", "coco"] | None = None,
        min_score: float = 0,
        overwrite: bool = False,
        on_progress: Callable[[Progress], None] = ignore,
        on_left_out: Callable[[LeftOut], None] = _warn,
    ) -> int:
        """Writes a table, a COCO data set or the graph, of some photos or of all. Returns the number of photos.

        Without a `format`, the extension names one. `min_score` and `on_left_out` are for COCO, which leaves out
        the labels that score less, and the photos whose files cannot be read.
        """
        from kg.exchange.rdf_export import export_library
        from kg.sending.export import PhotoExport

        path, whole = output_path(file), photos is None and search is None
        format = format or ("csv" if path.suffix.lower() == ".csv" else None)
        if number_from(min_score, "least score", 0, 1) and format != "coco":
            raise InvalidInput("A least score goes only with the format coco.")
        if whole and not format:
            return export_library(self._reader, path, overwrite=overwrite)
        if whole and format == "csv":
            photo_ids = self._every_photo()
        else:  # A training set hands on the pictures themselves, so it takes no hidden one unasked.
            photo_ids = self.photo_ids(photos, search="" if whole else search)
        export = PhotoExport(self._reader, photo_ids, path, overwrite, on_progress)
        if format == "coco":
            return export.coco(render_photo, min_score, on_left_out)
        return export.csv() if format else export.graph()

    def export_sidecars(self, folder: Pathlike) -> SidecarReport:
        """An XMP file of keywords and caption for each photo. None is written over an existing file."""
        from kg.exchange.xmp_export import export_sidecars

        return export_sidecars(self._reader, folder)

    def restore(self, file: Pathlike) -> int:
        """Fills an empty library from an N-Quads export, or brings back a dated copy. Returns the number of photos."""
        from kg.exchange.copy_import import import_copy
        from kg.exchange.rdf_import import import_library

        if (path := Path(file).expanduser()).suffix.lower() != ".json":
            return import_library(self.path, path, self._encoder, self._on_repair)
        with self._existing_writer() as writer:
            return import_copy(writer, path)

    def _every_photo(self) -> list[str]:
        """Oldest first, and then those that no search lists."""
        listed = self._searcher.matches("")
        with self._reader.view() as view:
            return list(dict.fromkeys([*listed, *view.records.ids()]))
