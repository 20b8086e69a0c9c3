"""A photo's files as they are sent: its originals, or one JPEG of a given size."""

from __future__ import annotations

import io
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from numbers import Integral
from pathlib import Path
from typing import BinaryIO, TypeVar

from PIL import ExifTags, Image

from kg.errors import InvalidInput, NotFound, StorageError
from kg.model.photo import File
from kg.protocols import RenderPhoto
from kg.reader import Reader
from kg.sending.originals import LeftOut, Originals, Purpose
from kg.storage.serialisation import StoredPhoto
from ontology.errors import TriptychError

Made = TypeVar("Made")

SMALLEST_SIZE, LARGEST_SIZE = 16, 16_384
_THREADS = min(4, os.cpu_count() or 1)


@dataclass(frozen=True)
class Copy:
    """One file to be written."""

    original: File
    rendered: bytes | None = None
    """A JPEG that goes in the original's place."""

    @property
    def suffix(self) -> str:
        return Path(self.original.path).suffix if self.rendered is None else ".jpg"

    def open(self) -> BinaryIO:
        try:
            return Path(self.original.path).open("rb") if self.rendered is None else io.BytesIO(self.rendered)
        except OSError as error:
            raise StorageError(f"Could not read {self.original.path}: {error.strerror}.") from error


class Copier:
    """Makes the copies of photos, and lists the files that it had to leave out."""

    def __init__(self, reader: Reader, render: RenderPhoto) -> None:
        self._reader, self._render = reader, render
        self._originals = Originals(reader.layout, render)
        self.left_out: list[LeftOut] = []

    def copies(self, photo_ids: Iterable[str], size: int | None = None) -> Iterator[list[Copy]]:
        """A list for each photo, which is empty if none of its files can be had."""
        check_size(size)
        return self.each(photo_ids, lambda photo: self._sized(photo, size) if size else self._whole(photo))

    def each(self, photo_ids: Iterable[str], make: Callable[[StoredPhoto], list[Made]]) -> Iterator[list[Made]]:
        """What `make` gives for each photo, in order. A few are made ahead, on other cores."""

        def made(photo_id: str) -> list[Made]:
            try:
                photo = self._reader.stored(photo_id)
            except NotFound:
                self.left_out.append(LeftOut(photo_id, "no longer in the library"))
                return []
            return make(photo)

        with ThreadPoolExecutor(_THREADS) as threads:
            ahead: deque[Future[list[Made]]] = deque()
            for photo_id in photo_ids:
                ahead.append(threads.submit(made, photo_id))
                if len(ahead) > _THREADS:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()

    def files(self, photo: StoredPhoto, purpose: Purpose) -> list[File]:
        files, left_out = self._originals.of(photo.record, purpose)
        self.left_out += left_out
        return files

    def foreseen(self, photo_ids: Iterable[str], purpose: Purpose) -> tuple[int, list[LeftOut]]:
        """How many of the photos have a file to send, and what will be left out, as far as is known with none read."""
        photos, losses = 0, []
        with self._reader.view() as view:
            for photo_id in photo_ids:
                files, left_out = self._originals.of(view.stored(photo_id).record, purpose, verify=False)
                photos += bool(files)
                losses += left_out
        return photos, losses

    def rendered(self, photo: StoredPhoto, file: File, size: int) -> list[Copy]:
        """An upright sRGB JPEG with no metadata, or nothing if the file cannot be decoded."""
        try:
            return [Copy(file, self._render(file.path, size, photo.record.metadata.turn, photo.record.time))]
        except TriptychError as error:
            self.left_out.append(LeftOut(file.path, getattr(error, "reason", str(error))))
            return []

    def _whole(self, photo: StoredPhoto) -> list[Copy]:
        return [Copy(file) for file in self.files(photo, "whole")]

    def _sized(self, photo: StoredPhoto, size: int) -> list[Copy]:
        copies = [copy for file in self.files(photo, "sized") for copy in self.rendered(photo, file, size)]
        with self._reader.view() as view:
            taken = self._reader.derive(view, photo).graph.metadata.taken
        return [Copy(copy.original, _dated(copy.rendered or b"", taken)) for copy in copies]


def check_size(size: object) -> None:
    if size is not None and not (isinstance(size, Integral) and SMALLEST_SIZE <= int(size) <= LARGEST_SIZE):
        raise InvalidInput(f"The size is the longer side in pixels: from {SMALLEST_SIZE} to {LARGEST_SIZE:,}.")


def _dated(jpeg: bytes, taken: str | None) -> bytes:
    """With the time as its only tag, by which the receiver's photo app sorts it. EXIF cannot hold a vaguer date."""
    try:
        moment = datetime.strptime(taken or "", "%Y-%m-%dT%H:%M:%S")
    except ValueError:
        return jpeg
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{moment:%Y:%m:%d %H:%M:%S}"
    tags = exif.tobytes()
    after_jfif = 4 + int.from_bytes(jpeg[4:6])
    return jpeg[:after_jfif] + b"\xff\xe1" + (len(tags) + 2).to_bytes(2) + tags + jpeg[after_jfif:]
