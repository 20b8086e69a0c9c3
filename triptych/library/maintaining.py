"""Looking after a library."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from kg.writer import ReasonReport
from triptych.library.base import BaseLibrary, ignore

if TYPE_CHECKING:
    from ingest.prune import Pruning
    from kg.check import CheckReport
    from kg.model.photo import PhotoRecord
    from kg.storage.progress import Progress
    from kg.views.status import Status


class Maintaining(BaseLibrary):
    """The part of `Library` that counts, reasons, prunes and verifies it."""

    def status(self) -> Status:
        return self._reader.status()

    def reason(self, *, everything: bool = False, on_progress: Callable[[Progress], None] = ignore) -> ReasonReport:
        """Applies changed rules and ontology to every photo, without reading a photo again."""
        with self._existing_writer() as writer:
            return writer.reason(on_progress, everything=everything)

    def prune(self, confirm: Callable[[Pruning], bool], *, include_unplugged: bool = False) -> Pruning:
        """Removes the photos whose files are gone, if `confirm` agrees to the plan that it is shown."""
        from ingest.prune import prune

        return prune(self._existing_writer, confirm, include_unplugged=include_unplugged)

    def check(self, *, on_progress: Callable[[Progress], None] = ignore) -> CheckReport:
        """Verifies the record, the graph, the index and the thumbnails, and makes again what is derived."""
        from kg.check import check_library

        with self._existing_writer() as writer:
            return check_library(writer, _thumbnail_of, on_progress)


def _thumbnail_of(record: PhotoRecord) -> bytes | None:
    from ingest.stages.picture import thumbnail_of

    return thumbnail_of(record)
