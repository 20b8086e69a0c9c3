"""Which file is which photo. A photo is known by its content, and its paths may come and go."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ingest.decode.formats import is_raw
from ingest.files.drives import is_gone, on_absent_drive
from ingest.files.scan import ScannedFile
from kg.model.photo import File
from kg.model.picture import Picture
from kg.storage.record_store import FileEntry

_ID_DIGITS = 16


def best_first(files: Iterable[File]) -> list[File]:
    """A pair is shown and analysed by its JPEG."""
    return sorted(files, key=lambda file: (is_raw(file.path), file.missing, file.path))


@dataclass(slots=True, eq=False)
class Photo:
    """A photo's files during one run."""

    id: str
    files: dict[str, File]
    """By path, as this run has found them."""
    stored: tuple[File, ...] = ()
    """As the library has them."""
    versions: Mapping[str, str] = field(default_factory=dict)
    """Of its stored results, by stage."""
    pictured_content: str | None = None
    """The hash of the file that the picture stage read, if it has run."""
    new_content: str | None = None
    """The hash of a file that this run has found tagged or edited."""
    edited: bool = False
    """Whether that file's picture is known to have changed."""

    @property
    def content(self) -> str:
        """The hash of the file to read. Of copies that differ in their tags, the last one changed counts."""
        files = best_first(self.files.values())
        hashes = {file.sha256 for file in files if is_raw(file.path) == is_raw(files[0].path)}
        return next((sha256 for sha256 in (self.new_content, self.read_content) if sha256 in hashes), files[0].sha256)

    @property
    def read_content(self) -> str | None:
        """The hash of the file that its stored results are of."""
        return self.pictured_content or (best_first(self.stored)[0].sha256 if self.stored else None)

    @property
    def changed(self) -> bool:
        # The first test settles nearly every photo of a rescan, and by identity.
        return tuple(self.files.values()) != self.stored and set(self.files.values()) != set(self.stored)


class PhotoFileMap:
    """Photos by path and by content. It lives in memory for one run, and never touches the library."""

    def __init__(self, entries: Iterable[FileEntry]) -> None:
        self.photos: dict[str, Photo] = {}
        # A path has several owners where a file was overwritten by another photo.
        self._owners: dict[str, tuple[Photo, ...]] = {}
        self._by_content: dict[str, Photo] = {}
        self._checked_for_moves: set[str] = set()
        self.add(entries)

    def add(self, entries: Iterable[FileEntry]) -> None:
        """Every file of some photos that it does not have yet."""
        added: dict[str, Photo] = {}
        for photo_id, file, versions, read in entries:
            photo = added.get(photo_id) or added.setdefault(photo_id, Photo(photo_id, {}, (), versions, read))
            self._attach(photo, file)
        for photo in added.values():
            photo.stored = tuple(photo.files.values())
        self.photos.update(added)

    def expect(self, paths: Collection[str]) -> None:
        """Is told of the new and changed files before they are identified. A map of every photo has no need to be."""

    def fetch_shot(self, picture: Picture) -> list[Photo]:
        """Photos that a picture may have been made from, and whose files a run over a few paths has not looked for."""
        return []

    def has_photo(self, photo_id: str) -> bool:
        return photo_id in self.photos

    def owner(self, path: str) -> Photo | None:
        owners = self._owners.get(path, ())
        return max(owners, key=lambda photo: (not photo.files[path].missing, photo.files[path].seen_ns), default=None)

    def with_content(self, sha256: str) -> Photo | None:
        photo = self._by_content.get(sha256)
        return photo if photo and any(file.sha256 == sha256 for file in photo.files.values()) else None

    def recognise(self, found: ScannedFile) -> Photo | None:
        """The photo, if path, size and time say that this is a file seen before."""
        owners = self._owners.get(found.path, ())
        for photo in owners:
            file = photo.files[found.path]
            if file.size == found.size and file.modified_ns == found.modified_ns:
                if len(owners) > 1 and file.missing:
                    return None  # Overwritten, so only the content can tell.
                if len(owners) > 1 or file.missing or file.sidecars != found.stamp:
                    self.assign(found, file.sha256, photo)
                return photo
        return None

    def new_photo(self, sha256: str) -> Photo:
        # The id is taken where a photo was edited, and its first version turns up again.
        minted = sha256
        while self.has_photo(minted[:_ID_DIGITS]):
            minted = hashlib.sha256(minted.encode()).hexdigest()
        return self.photos.setdefault(minted[:_ID_DIGITS], Photo(minted[:_ID_DIGITS], {}))

    def assign(self, found: ScannedFile, sha256: str, photo: Photo) -> None:
        for other in self._owners.get(found.path, ()):
            if other is not photo:
                self._displace(other, found.path)
        before = photo.files.get(found.path)
        # The most recently seen path is the one shown, and that should not be a RAW file.
        now = 1 if is_raw(found.path) else time.time_ns()
        seen_ns = before.seen_ns if before and not before.missing else now
        self._attach(photo, File(found.path, found.size, found.modified_ns, sha256, found.stamp, seen_ns))
        if before is None and photo.stored and sha256 not in self._checked_for_moves:
            self._checked_for_moves.add(sha256)
            for file in list(photo.files.values()):
                if file.sha256 == sha256 and self._moved_away(photo, file):
                    self.detach(photo, file.path)

    def merge(self, photo: Photo, into: Photo) -> None:
        """For a new photo that proves to be an edit of a known one."""
        for file in list(photo.files.values()):
            self.detach(photo, file.path)
            self._attach(into, file)
        del self.photos[photo.id]

    def detach(self, photo: Photo, path: str) -> None:
        del photo.files[path]
        self._owners[path] = tuple(owner for owner in self._owners[path] if owner is not photo)

    def refuse(self, photo: Photo, sha256: str) -> list[File]:
        """Take back the files with this content, which proved unreadable, and return them."""
        refused = [file for file in photo.files.values() if file.sha256 == sha256 and not file.missing]
        stored = {file.path: file for file in photo.stored}
        for file in refused:
            self.detach(photo, file.path)
            if file.path in stored:
                self._attach(photo, stored[file.path])
        photo.new_content, photo.edited = None, False
        if not photo.files:
            for file in photo.stored:
                self._attach(photo, file)
        return refused

    def mark_missing(self, paths: Iterable[str]) -> list[str]:
        """Of paths that a scan did not find, those that are gone. One that is only excluded or unreadable is not."""
        gone = [path for path in paths if is_gone(path)]
        for path in gone:
            for photo in self._owners[path]:
                photo.files[path] = replace(photo.files[path], missing=True)
        return gone

    def paths(self) -> Iterator[str]:
        return (path for path, owners in self._owners.items() if owners)

    def _attach(self, photo: Photo, file: File) -> None:
        if file.path not in photo.files:
            self._owners[file.path] = (*self._owners.get(file.path, ()), photo)
        photo.files[file.path] = file
        self._by_content[file.sha256] = photo

    def _displace(self, photo: Photo, path: str) -> None:
        """A photo whose last copy was overwritten stays, as missing."""
        if same_kind(path, photo.files.values()):
            self.detach(photo, path)
        else:
            photo.files[path] = replace(photo.files[path], missing=True)

    def _moved_away(self, photo: Photo, file: File) -> bool:
        overwritten = file.missing and self.owner(file.path) is not photo
        return overwritten or (is_gone(file.path) and not on_absent_drive(file.path))


def same_kind(path: str, files: Iterable[File]) -> Sequence[File]:
    """The other files that are on the same side of a RAW and JPEG pair as `path`."""
    return [file for file in files if file.path != path and is_raw(file.path) == is_raw(path)]
