"""Export and import."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from triptych.library.base import BaseLibrary, Pathlike

if TYPE_CHECKING:
    from kg.exchange.xmp_export import SidecarReport


class Exchanging(BaseLibrary):
    """The part of `Library` that writes it out and reads it back."""

    def export(self, file: Pathlike, *, overwrite: bool = False) -> int:
        """Writes the whole graph, in the format that the extension names. Returns the number of photos."""
        from kg.exchange.rdf_export import export_library

        return export_library(self._reader, file, overwrite=overwrite)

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
