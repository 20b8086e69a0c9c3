"""Decides what each new or changed file is: a move, a copy, half of a pair, an edit or a new photo."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator

from ingest.decode.formats import HEAD_BYTES, UnreadablePhoto, container
from ingest.files.drives import is_gone, on_absent_drive
from ingest.files.photo_files import Photo, PhotoFileMap, same_kind
from ingest.files.same_shot import time_of
from ingest.files.scan import ScannedFile
from kg.model.photo import File


def fingerprint(found: ScannedFile) -> str | UnreadablePhoto:
    """The content's hash. Of a video, or anything else that is no photo, only the first bytes are read."""
    try:
        with open(found.path, "rb") as file:
            container(file.read(HEAD_BYTES), found.size, found.path)
            file.seek(0)
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return UnreadablePhoto.from_system(error)
    except UnreadablePhoto as refusal:
        return refusal.with_traceback(None)


class Identifier:
    def __init__(self, file_map: PhotoFileMap, is_same_shot: Callable[[str, str], bool | None]) -> None:
        """`is_same_shot` compares a photo in the library, by its id, with a file."""
        self._file_map = file_map
        self._is_same_shot = is_same_shot
        self._edited: dict[str, tuple[ScannedFile, str]] = {}
        self.edited_copies: dict[str, str] = {}
        """New photos that began as a copy of another, by id, each with that other's id."""

    def identify(self, hashed: Iterable[tuple[ScannedFile, str]]) -> Iterator[tuple[Photo, bool]]:
        """The photo of each file, and whether its content is new. Give the files at known paths first.

        Those with unknown content wait until the end: only then is it clear whether what was there before
        has been edited, or has moved and left its name to another picture. Their copies and partners wait for them.
        """
        edited_content: set[str] = set()
        after_edits: list[tuple[ScannedFile, str]] = []
        for found, sha256 in hashed:
            if self._file_map.owner(found.path) and not self._file_map.with_content(sha256):
                self._edited[found.path] = (found, sha256)
                edited_content.add(sha256)
            elif sha256 in edited_content or (
                found.partner in self._edited and not self._file_map.with_content(sha256)
            ):
                after_edits.append((found, sha256))
            else:
                yield self._settle(found, sha256)
        for found, sha256 in [*self._edited.values(), *after_edits]:
            self._edited.pop(found.path, None)
            yield self._settle(found, sha256)

    def _settle(self, found: ScannedFile, sha256: str) -> tuple[Photo, bool]:
        before, known = self._file_map.owner(found.path), self._file_map.with_content(sha256)
        photo = known or self._edited_in_place(found, before) or self._other_half(found)
        if photo is None:
            photo = self._file_map.new_photo(sha256)
            if before and self._is_same_shot(before.id, found.path):
                self.edited_copies[photo.id] = before.id
        self._file_map.assign(found, sha256, photo)
        return photo, known is None

    def _edited_in_place(self, found: ScannedFile, photo: Photo | None) -> Photo | None:
        if photo is None:
            return None
        # Another memory card may bring the same name to the same place, and so may a scanner once the name is free.
        same_shot = self._is_same_shot(photo.id, found.path)
        if same_shot is False or (same_shot is None and photo.files[found.path].missing):
            return None
        copies = same_kind(found.path, photo.files.values())
        if any(self._still_holds(file, photo) for file in copies):
            return None
        for file in copies:
            if file.path not in self._edited:
                self._file_map.detach(photo, file.path)
        return photo

    def _still_holds(self, file: File, photo: Photo) -> bool:
        if file.path in self._edited or self._file_map.owner(file.path) is not photo:
            return False
        return not is_gone(file.path) or on_absent_drive(file.path)

    def _other_half(self, found: ScannedFile) -> Photo | None:
        # A partner that is yet to be settled may no longer be the photo that owns its path.
        if not found.partner or found.partner in self._edited:
            return None
        photo = self._file_map.owner(found.partner)
        if photo is None or same_kind(found.path, photo.files.values()):
            return None
        # Two cameras may both have written an IMG_0001.
        return photo if len({time_of(found.partner), time_of(found.path)} - {None}) < 2 else None
