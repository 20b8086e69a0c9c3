"""Decides what each new or changed file is: a move, a copy, half of a pair, a tagged or edited photo, or a new one."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from ingest.decode import Decoded, decode, thumbnail_webp
from ingest.decode.formats import UnreadablePhoto, is_raw
from ingest.files.drives import is_gone, on_absent_drive
from ingest.files.lost_photos import LostPhotos, stem
from ingest.files.photo_files import Photo, PhotoFileMap, best_first, same_kind
from ingest.files.reading import content_hash, is_unchanged, time_of
from ingest.files.scan import ScannedFile
from ingest.pictures.edits import Likeness, is_same_picture, picture_of, recognise_edit
from ingest.threads import Heartbeat, in_threads
from kg.model.photo import File

_READING_THREADS = 2


class Identified(NamedTuple):
    """What a file turned out to be."""

    found: ScannedFile
    photo: Photo | UnreadablePhoto
    decoded: Decoded | None = None


class _Hashed(NamedTuple):
    found: ScannedFile
    content: str | UnreadablePhoto
    compare: bool = False
    """Whether its picture may be a known one."""
    replaced: Likeness | None = None
    """Of the photo that was at its path."""


class _Look(NamedTuple):
    decoded: Decoded
    likeness: Likeness
    edits_replaced: bool


class _Waiting(NamedTuple):
    found: ScannedFile
    sha256: str
    same_picture: list[Photo]
    edit_of: Photo | None


class Identifier:
    """Gives each file to a photo in the file map. A photo is known by its bytes, or failing that by its picture."""

    def __init__(self, file_map: PhotoFileMap, lost: LostPhotos, heartbeat: Heartbeat) -> None:
        self._file_map, self._lost, self._heartbeat = file_map, lost, heartbeat
        self._waiting: dict[str, _Waiting] = {}
        self.originals: dict[str, Photo] = {}
        """For new photos that are edits, by id: the photo that was edited, which a copy of it keeps."""

    def identify(self, files: Iterable[ScannedFile]) -> Generator[Identified, None, None]:
        """A file that may replace another waits until the end, since that other may yet turn up under a new name."""
        waiting_content: set[str] = set()
        known_paths_first = sorted(files, key=lambda found: self._file_map.owner(found.path) is None)
        with closing(in_threads(_look_at, self._hashed(known_paths_first), _READING_THREADS, self._heartbeat)) as looks:
            for (found, content, _, _), look in looks:
                if isinstance(content, UnreadablePhoto):
                    yield Identified(found, content)
                elif isinstance(look, UnreadablePhoto):
                    yield Identified(found, look)
                elif known := self._file_map.with_content(content):
                    yield self._assign(found, content, known)
                else:
                    same = self._lost.with_picture(look.likeness, found.path) if look else []
                    before = self._file_map.owner(found.path)
                    file = _Waiting(found, content, same, before if look and look.edits_replaced else None)
                    if before or same or content in waiting_content or found.partner in self._waiting:
                        self._waiting[found.path] = file
                        waiting_content.add(content)
                    else:
                        yield self._settle(file)._replace(decoded=look.decoded if look else None)
        for file in sorted(self._waiting.values(), key=_surest_first):
            del self._waiting[file.found.path]
            self._heartbeat()
            yield self._settle(file)

    def original_of(self, photo: Photo, likeness: Likeness, embedding: bytes) -> Photo | None:
        """The photo that a new one was made from, if it was edited and moved. The models have seen it by now."""
        path = best_first(photo.files.values())[0].path
        matches = []
        candidates = [*self._lost.like(likeness, path, embedding), *self._file_map.fetch_shot(likeness.picture)]
        for other in dict.fromkeys(candidates):
            if self._gone(other, path) and not other.new_content and (earlier := self._lost.likeness(other)):
                same_name = any(stem(file.path) == stem(path) for file in other.stored)
                if edit := recognise_edit(earlier, likeness, same_name=same_name):
                    matches.append((edit.difference, other))
        return min(matches, key=lambda match: match[0])[1] if matches else None

    def adopt(self, photo: Photo, original: Photo) -> Photo:
        """Makes a new photo the edit of its original. Returns the photo that has its files now."""
        content, paths = photo.content, [file.path for file in best_first(photo.files.values())]
        if not self._take_over(original, paths[0], content):
            self.originals[photo.id] = original
            return photo
        for path in paths[1:]:
            self._drop(original, self._gone(original, path))
        self._file_map.merge(photo, original)
        return original

    def _hashed(self, files: list[ScannedFile]) -> Iterator[_Hashed]:
        for found, content in in_threads(content_hash, files, _READING_THREADS, self._heartbeat, ahead=4):
            if isinstance(content, str) and not self._file_map.with_content(content) and self._lost:
                before = self._file_map.owner(found.path)
                yield _Hashed(found, content, True, self._lost.likeness(before) if before else None)
            else:
                yield _Hashed(found, content)

    def _settle(self, file: _Waiting) -> Identified:
        found, sha256 = file.found, file.sha256
        photo = self._file_map.with_content(sha256) or self._tagged(file)
        if not photo and file.edit_of and self._take_over(file.edit_of, found.path, sha256):
            photo = file.edit_of
        photo = photo or self._other_half(found, sha256)
        if not photo:
            photo = self._file_map.new_photo(sha256)
            if file.edit_of:
                self.originals[photo.id] = file.edit_of
        return self._assign(found, sha256, photo)

    def _assign(self, found: ScannedFile, sha256: str, photo: Photo) -> Identified:
        self._file_map.assign(found, sha256, photo)
        return Identified(found, photo)

    def _tagged(self, file: _Waiting) -> Photo | None:
        """The photo whose picture this is, if the file takes the place of one of its own."""
        path = file.found.path
        for photo in file.same_picture:
            if not photo.edited and not all(self._is_in_place(photo, own) for own in photo.files.values()):
                if path not in photo.files:  # One for one, since each of its copies may have been tagged.
                    self._drop(photo, self._gone(photo, path)[:1])
                if not is_raw(path) or all(map(is_raw, photo.files)):
                    photo.new_content = file.sha256
                return photo
        return None

    def _take_over(self, photo: Photo, path: str, sha256: str) -> bool:
        """Makes an edit the photo's picture, unless a copy still has the old one."""
        copies = same_kind(path, photo.files.values())
        if any(self._holds(photo, file) for file in copies):
            return False
        self._drop(photo, copies)
        if not is_raw(path) or all(map(is_raw, photo.files)):
            photo.new_content, photo.edited = sha256, True
        return True

    def _other_half(self, found: ScannedFile, sha256: str) -> Photo | None:
        # A partner that is yet to be settled may no longer be the photo that owns its path.
        if not found.partner or found.partner in self._waiting:
            return None
        photo = self._file_map.owner(found.partner)
        # Two cameras may both have written an IMG_0001.
        if photo is None or len({time_of(found.partner), time_of(found.path)} - {None}) == 2:
            return None
        return photo if self._take_over(photo, found.path, sha256) else None

    def _gone(self, photo: Photo, path: str) -> list[File]:
        """The photo's files, of the same kind as `path`, that no longer hold it."""
        files = (file for file in photo.files.values() if is_raw(file.path) == is_raw(path))
        return [file for file in files if not self._holds(photo, file)]

    def _holds(self, photo: Photo, file: File) -> bool:
        return self._is_in_place(photo, file) or (is_gone(file.path) and on_absent_drive(file.path))

    def _is_in_place(self, photo: Photo, file: File) -> bool:
        return self._file_map.owner(file.path) is photo and is_unchanged(file)

    def _drop(self, photo: Photo, files: Iterable[File]) -> None:
        for file in files:
            self._file_map.detach(photo, file.path)


def _look_at(file: _Hashed) -> _Look | UnreadablePhoto | None:
    if not file.compare:
        return None
    try:
        decoded = decode(file.found.path)
    except UnreadablePhoto as refusal:
        return refusal.with_traceback(None)
    likeness, replaced = Likeness(picture_of(decoded), thumbnail_webp(decoded.image, as_format_1=True)), file.replaced
    edited = replaced and not is_same_picture(replaced, likeness) and recognise_edit(replaced, likeness, same_name=True)
    return _Look(decoded, likeness, bool(edited))


def _surest_first(file: _Waiting) -> tuple[bool, ...]:
    in_place = any(file.found.path in photo.files for photo in file.same_picture)
    return not in_place, not file.same_picture, not file.edit_of, is_raw(file.found.path)
