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

from kg.errors import InvalidInput, NotFound
from kg.model.photo import File
from kg.protocols import RenderPhoto
from kg.reader import Reader
from kg.sending.originals import LeftOut, Originals, one_of_each_kind, unreadable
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
        return Path(self.original.path).open("rb") if self.rendered is None else io.BytesIO(self.rendered)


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

    def picture_file(self, photo: StoredPhoto) -> File | None:
        """The one file to take a photo's pixels from."""
        files, left_out = self._originals.of(photo.record)
        self.left_out += [] if files else left_out[:1]
        return next(iter(files), None)

    def rendered(self, photo: StoredPhoto, file: File, size: int) -> list[Copy]:
        """An upright sRGB JPEG with no metadata, or nothing if the file cannot be decoded."""
        try:
            return [Copy(file, self._render(file.path, size, photo.record.metadata.turn, photo.record.time))]
        except TriptychError as error:
            self.left_out.append(LeftOut(file.path, getattr(error, "reason", str(error))))
            return []

    def _whole(self, photo: StoredPhoto) -> list[Copy]:
        files, left_out = self._originals.of(photo.record)
        clips, lost_clips = self._originals.clip_of(photo.record) if files else ([], [])
        self.left_out += left_out + lost_clips
        return [Copy(file) for file in (*files, *clips)]

    def _sized(self, photo: StoredPhoto, size: int) -> list[Copy]:
        if photo.record.video:  # A still of it would be no copy.
            return self._whole(photo)
        if not (file := self.picture_file(photo)):
            return []
        with self._reader.view() as view:
            taken = self._reader.derive(view, photo).graph.metadata.taken
        return [Copy(file, _dated(copy.rendered or b"", taken)) for copy in self.rendered(photo, file, size)]


def foreseen_losses(reader: Reader, photo_ids: Iterable[str], pixels_only: bool) -> tuple[int, list[LeftOut]]:
    """How many of the photos have a file to send, and the files that are gone. It reads none of them."""
    photos, losses = 0, []
    with reader.view() as view:
        for photo_id in photo_ids:
            files, left_out = one_of_each_kind(view.records.files(photo_id), unreadable)
            photos += bool(files)
            losses += left_out if not pixels_only else [] if files else left_out[:1]
    return photos, losses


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
