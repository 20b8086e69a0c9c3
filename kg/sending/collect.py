"""Collecting photos' files into a folder or a zip."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kg.atomic_files import creating
from kg.errors import InvalidInput
from kg.layout import Layout
from kg.sending.archive import Member, member_of, note_of, zipped
from kg.sending.copies import Copier, Copy
from kg.sending.file_names import FileNames
from kg.sending.folder import FolderWriter, prepare_folder
from kg.sending.originals import LeftOut, nothing_to_send
from kg.storage.progress import Progress


@dataclass
class CollectReport:
    """What `collect` did."""

    photos: int = 0
    """Those that have a file there now."""
    written: list[str] = field(default_factory=list)
    """The names of the new files."""
    already_there: int = 0
    """Files that the folder held with the same content, as after an interrupted run."""
    left_out: list[LeftOut] = field(default_factory=list)


class Collector:
    """Collects one set of photos. With a `size`, each becomes a JPEG whose longer side is at most that."""

    def __init__(
        self,
        copier: Copier,
        photo_ids: Sequence[str],
        size: int | None = None,
        on_progress: Callable[[Progress], None] = lambda _: None,
    ) -> None:
        self._copies = copier.copies(photo_ids, size)
        self._total, self._on_progress = len(photo_ids), on_progress
        self.report = CollectReport(left_out=copier.left_out)

    def into(self, target: Path, library: Layout) -> CollectReport:
        """A name that ends in .zip is a new zip file, and any other a folder."""
        if target.resolve().is_relative_to(library.root.resolve()):
            raise InvalidInput(f"{target} is inside the library's own folder. Choose another place.")
        as_zip = target.suffix.lower() == ".zip" and not target.is_dir()
        if os.path.lexists(target) and not target.is_dir():
            raise InvalidInput(f"{target} exists already, and nothing is overwritten. Choose another name.")
        if as_zip:
            prepare_folder(target.parent)
            with creating(target) as file:
                file.writelines(self.zipped())
                self._refuse_nothing()
        else:
            folder = FolderWriter(target)
            for copies in self._each_photo():
                folder.put(copies)
            self.report.written, self.report.already_there = folder.written, folder.already_there
            self._refuse_nothing()
        return self.report

    def zipped(self, with_note: bool = False) -> Iterator[bytes]:
        """`with_note` lists what was left out inside the zip, for a download, which has no other way to tell."""

        def members() -> Iterator[Member]:
            names = FileNames()
            for copies in self._each_photo():
                for name, copy in zip(names.name(copies), copies, strict=True):
                    yield member_of(name, copy)
                    self.report.written.append(name)
            if with_note:
                yield from note_of(self.report.left_out)

        return zipped(members())

    def _each_photo(self) -> Iterator[list[Copy]]:
        self._on_progress(Progress("collect", 0, self._total))
        for done, copies in enumerate(self._copies, 1):
            if copies:
                yield copies
                self.report.photos += 1
            self._on_progress(Progress("collect", done, self._total))

    def _refuse_nothing(self) -> None:
        if not self.report.photos and self.report.left_out:
            raise nothing_to_send(self.report.left_out)
