"""Making and changing albums and saved searches, and marking photos."""

from __future__ import annotations

import secrets
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from kg.editing.base import BaseEditor
from kg.errors import Conflict, InvalidInput, NotFound
from kg.model.collections import LONGEST_NAME, Collection, Mark, name_key
from kg.search.collections import AlbumNames
from kg.search.english.collection_words import with_album_renamed
from kg.storage.collection_store import CollectionStore
from kg.user_input import text_from


@dataclass(frozen=True)
class AlbumChange:
    """What an edit of an album or of a mark did."""

    id: str
    name: str
    photos: int
    """How many photos it added, removed, moved or marked."""
    applied: bool = False
    """Whether searches show it yet. It is saved either way."""


class AlbumEditor(BaseEditor):
    """Edits the collections in the record. An album is given by its name, in any case, or by its id."""

    def add_to_album(self, album: str, photo_ids: Sequence[str]) -> AlbumChange:
        """Makes the album if need be. A photo that it has already keeps its place."""

        def edit(store: CollectionStore) -> AlbumChange:
            old = _plain(_found(store, album) or Collection(secrets.token_hex(6), album_name(album)))
            return _put(store, new := old.with_photos(photo_ids), len(new.photos) - len(old.photos))

        return self._edit_collections(edit, photo_ids)

    def remove_from_album(self, album: str, photo_ids: Sequence[str]) -> AlbumChange:
        def edit(store: CollectionStore) -> AlbumChange:
            old = _plain(_existing(store, album))
            return _put(store, new := old.without(set(photo_ids)), len(old.photos) - len(new.photos))

        return self._edit_collections(edit)

    def move_in_album(
        self,
        album: str,
        photo_ids: Sequence[str],
        *,
        before: str | None = None,
        after: str | None = None,
        keep_order: bool = False,
    ) -> AlbumChange:
        """Puts photos in a row: before or after another photo, or else first. They `keep_order`, or take that given."""

        def edit(store: CollectionStore) -> AlbumChange:
            old, moving = _plain(_existing(store, album)), list(dict.fromkeys(photo_ids))
            if outside := next((p for p in (*moving, before, after) if p is not None and p not in old.photos), None):
                raise InvalidInput(f"The photo {outside[:40]} is not in the album “{old.name}”.")
            order, moving = list(old.photos), sorted(moving, key=old.photos.__getitem__) if keep_order else moving
            following = order[order.index(after) + 1 :] if after else order
            return _put(store, old.moved(moving, before or next(iter(following), None)), len(moving))

        if before is not None and after is not None:
            raise InvalidInput("Move photos before one photo or after one, but not both.")
        return self._edit_collections(edit)

    def set_album_cover(self, album: str, photo_id: str | None) -> AlbumChange:
        """With None, the first photo is the cover."""

        def edit(store: CollectionStore) -> AlbumChange:
            old = _existing(store, album)
            if photo_id is not None and old.search is None and photo_id not in old.photos:
                raise InvalidInput(f"The cover must be a photo of the album “{old.name}”. Add it first.")
            return _put(store, replace(old, cover=photo_id), 0)

        return self._edit_collections(edit, [] if photo_id is None else [photo_id])

    def rename_album(self, album: str, name: str) -> AlbumChange:
        """The saved searches that name it follow."""

        def edit(store: CollectionStore) -> AlbumChange:
            old, new_name = _existing(store, album), album_name(name)
            if (other := _found(store, new_name)) and other.id != old.id:
                raise Conflict(f"There is already an album or saved search called “{other.name}”.")
            names = AlbumNames(store.names().values())
            change = _put(store, replace(old, name=new_name), 0)
            for saved in store.all():
                if (
                    saved.search
                    and (text := with_album_renamed(saved.search, names, old.name, new_name)) != saved.search
                ):
                    store.put(replace(saved, search=text))
            return change

        return self._edit_collections(edit)

    def delete_album(self, album: str) -> AlbumChange:
        """Its photos stay in the library."""

        def edit(store: CollectionStore) -> AlbumChange:
            old = _existing(store, album)
            store.delete(old.id)
            return AlbumChange(old.id, old.name, len(old.photos))

        return self._edit_collections(edit)

    def save_search(self, name: str, sentence: str, *, overwrite: bool = False) -> AlbumChange:
        """`Searcher.sentence_to_save` checks the sentence. No album of photos is ever overwritten."""

        def edit(store: CollectionStore) -> AlbumChange:
            old = _found(store, name)
            if old and not (overwrite and old.search is not None):
                what = "an album" if old.search is None else "a saved search"
                raise Conflict(f"There is already {what} called “{old.name}”. Choose another name.")
            return _put(store, replace(old or Collection(secrets.token_hex(6), album_name(name)), search=sentence), 0)

        return self._edit_collections(edit)

    def mark(self, mark: Mark, photo_ids: Sequence[str], on: bool = True) -> AlbumChange:
        """Gives photos a mark, or takes it away."""

        def edit(store: CollectionStore) -> AlbumChange:
            if mark == Mark.FAVOURITE:
                refused = store.marked(Mark.NOT_FAVOURITE).without(set(photo_ids))
                store.put(refused if on else refused.with_photos(in_file))
            others = store.marked(mark).without(set(photo_ids))
            return _put(store, others.with_photos(photo_ids) if on else others, len(set(photo_ids)))

        with self._reader.view() as view:
            # Only these need the user's word against them, which would keep any other from being dropped as unwanted.
            unfavoured = map(view.records.get, photo_ids) if mark == Mark.FAVOURITE and not on else ()
            in_file = [photo.record.id for photo in unfavoured if photo and photo.record.metadata.is_favourite]
        return self._edit_collections(edit, photo_ids)

    def _edit_collections(
        self, edit: Callable[[CollectionStore], AlbumChange], new_photos: Sequence[str] = ()
    ) -> AlbumChange:
        with self._reader.view() as view, view.records.database.writing():
            if unknown := view.records.unknown(new_photos):
                raise NotFound(f"There is no photo with the id {unknown[0][:40]!r}.")
            done, change = edit(view.records.collections), view.records.log.last()
        return replace(done, applied=self._background.publish(change, self._patience))


def album_name(given: object) -> str:
    """As it is stored: one line, with single spaces."""
    name = text_from(given, "a name", LONGEST_NAME)
    if not name_key(name) or any(unicodedata.category(character) == "Cc" for character in name):
        raise InvalidInput("A name needs more than quotation marks, and cannot hold control characters.")
    return name


def _put(store: CollectionStore, collection: Collection, photos: int) -> AlbumChange:
    store.put(collection)
    return AlbumChange(collection.id, collection.name or collection.id, photos)


def _found(store: CollectionStore, album: str) -> Collection | None:
    names, key = store.names(), name_key(album_name(album))
    found = album if album in names else next((its for its, name in names.items() if name_key(name) == key), None)
    return store.get(found) if found else None


def _existing(store: CollectionStore, album: str) -> Collection:
    if found := _found(store, album):
        return found
    raise AlbumNames(store.names().values()).missing(album)


def _plain(album: Collection) -> Collection:
    if album.search is not None:
        raise InvalidInput(f"“{album.name}” is a saved search, so its sentence decides which photos it has.")
    return album
