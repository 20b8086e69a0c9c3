"""Exporting some photos to a file: as a table, a training set or their graph."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pyoxigraph import RdfFormat, serialize

from kg.atomic_files import replacing
from kg.errors import InvalidInput
from kg.exchange.export_target import check_target
from kg.exchange.rdf_export import rdf_format_of
from kg.protocols import RenderPhoto
from kg.reader import Reader
from kg.sending.coco import CocoWriter
from kg.sending.copies import Copier
from kg.sending.originals import LeftOut, nothing_to_send
from kg.sending.subgraph import triples_of
from kg.sending.table import table_of
from kg.storage.progress import Progress
from ontology.namespaces import PREFIXES


@dataclass
class PhotoExport:
    """One export of a set of photos. Each method gives the number of photos that it wrote."""

    reader: Reader
    photo_ids: Sequence[str]
    path: Path
    overwrite: bool = False
    on_progress: Callable[[Progress], None] = lambda _: None

    def csv(self) -> int:
        self._check(".csv", ".txt")
        with replacing(self.path) as file:
            file.writelines(table_of(self.reader, self._counted()))
        return len(self.photo_ids)

    def coco(self, render: RenderPhoto, min_score: float, on_left_out: Callable[[LeftOut], None]) -> int:
        self._check(".json", ".zip")
        copier = Copier(self.reader, render)
        writer = CocoWriter(self.reader, copier, self._counted(), min_score)
        with replacing(self.path) as file:
            if self.path.suffix.lower() == ".zip":
                file.writelines(writer.zipped())
            else:
                writer.write(file, self.path.absolute().with_name(f"{self.path.stem}-images"))
            if copier.left_out and not writer.photos:
                raise nothing_to_send(copier.left_out)
        for lost in copier.left_out:
            on_left_out(lost)
        return writer.photos

    def graph(self) -> int:
        if (rdf_format := rdf_format_of(self.path)) == RdfFormat.N_QUADS:
            raise InvalidInput("N-Quads is a backup of the whole library. Write some photos' graph as .ttl or .jsonld.")
        self._check(self.path.suffix.lower())
        with self.reader.view() as view, replacing(self.path) as file:
            serialize(triples_of(view.store, self._counted()), file, rdf_format, prefixes=PREFIXES)
        return len(self.photo_ids)

    def _check(self, *suffixes: str) -> None:
        """A file of another kind may be a photo that the library does not know."""
        if os.path.isfile(self.path) and self.path.suffix.lower() not in ("", *suffixes):  # noqa: PTH113 - never raises.
            raise InvalidInput(f"{self.path} exists, and is no {' or '.join(suffixes)} file. Choose another name.")
        check_target(self.reader, self.path, self.overwrite)

    def _counted(self) -> Iterator[str]:
        for done, photo_id in enumerate(self.photo_ids):
            self.on_progress(Progress("export", done, len(self.photo_ids)))
            yield photo_id
        self.on_progress(Progress("export", len(self.photo_ids), len(self.photo_ids)))
