"""Albums, saved searches, favourites, hidden photos and stacks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kg.model.collections import Mark
from triptych.library.base import BaseLibrary, Photo, Photos

if TYPE_CHECKING:
    from kg.editing.albums import AlbumChange
    from kg.search.results import Album, Hit, Marks, Tree


class Organising(BaseLibrary):
    """The part of `Library` that groups photos. An album goes by its name, in any case."""

    def albums(self) -> list[Album]:
        """With the saved searches, in order of name."""
        return self._searcher.albums()

    def album(self, name: str) -> Album:
        return self._searcher.album(name)

    def album_photos(self, name: str) -> list[Hit]:
        """All but the hidden ones, in the album's order."""
        return self._searcher.album_photos(name)

    def add_to_album(self, name: str, photos: Photos | None = None, *, search: str | Tree | None = None) -> AlbumChange:
        """Makes the album if need be. The photos go at its end: in the order given, or a search's oldest first."""
        return self.editor.add_to_album(name, self.photo_ids(photos, search=search))

    def remove_from_album(
        self, name: str, photos: Photos | None = None, *, search: str | Tree | None = None
    ) -> AlbumChange:
        return self.editor.remove_from_album(name, self.photo_ids(photos, search=search))

    def move_in_album(
        self,
        name: str,
        photos: Photos | None = None,
        *,
        search: str | Tree | None = None,
        before: Photo | None = None,
        after: Photo | None = None,
    ) -> AlbumChange:
        """Puts photos of the album in a row: before or after another, or else first."""
        first, last = (None if photo is None else self.photo_id(photo) for photo in (before, after))
        photo_ids = self.photo_ids(photos, search=search)
        if search is not None:
            members = {hit.id for hit in self.album_photos(name)}
            photo_ids = [photo_id for photo_id in photo_ids if photo_id in members]
        return self.editor.move_in_album(name, photo_ids, before=first, after=last)

    def set_album_cover(self, name: str, photo: Photo | None) -> AlbumChange:
        """With None, the first photo is the cover."""
        return self.editor.set_album_cover(name, None if photo is None else self.photo_id(photo))

    def rename_album(self, old: str, new: str) -> AlbumChange:
        return self.editor.rename_album(old, new)

    def delete_album(self, name: str) -> AlbumChange:
        """Or a saved search. Its photos stay in the library."""
        return self.editor.delete_album(name)

    def save_search(self, name: str, text: str, *, overwrite: bool = False) -> AlbumChange:
        """The sentence is searched anew each time, so "last month" moves on and new photos join."""
        return self.editor.save_search(name, self._searcher.sentence_to_save(name, text), overwrite=overwrite)

    def favourite(self, photos: Photos | None = None, *, search: str | Tree | None = None) -> AlbumChange:
        return self.editor.mark(Mark.FAVOURITE, self.photo_ids(photos, search=search))

    def unfavourite(self, photos: Photos | None = None, *, search: str | Tree | None = None) -> AlbumChange:
        return self.editor.mark(Mark.FAVOURITE, self.photo_ids(photos, search=search), on=False)

    def hide(self, photos: Photos | None = None, *, search: str | Tree | None = None) -> AlbumChange:
        """Takes photos out of every search but one for "hidden photos". Their files stay as they are."""
        return self.editor.mark(Mark.HIDDEN, self.photo_ids(photos, search=search))

    def unhide(self, photos: Photos | None = None, *, search: str | Tree | None = None) -> AlbumChange:
        """`search` looks among the hidden photos."""
        among_hidden = None if search is None else self._searcher.among_hidden(search)
        return self.editor.mark(Mark.HIDDEN, self.photo_ids(photos, search=among_hidden), on=False)

    def marks(self, photo: Photo) -> Marks:
        """Whether a photo is a favourite or hidden, and its albums and its stack."""
        return self._searcher.marks(self.photo_id(photo))

    def stacks(self, *, again: bool = False) -> list[list[Hit]]:
        """The photos in each stack of near-duplicates, best first.

        Photos that no ingest has compared yet are compared now, or `again` all of them. No model runs.
        """
        from ingest.duplicates import find_duplicates, uncompared

        with self._reader.view() as view:
            due = again or uncompared(view.records)
        if due:
            with self._existing_writer() as writer:
                find_duplicates(writer, lambda done, total: writer.tick(), again=again)
        return self._searcher.stacks()

    def put_on_top(self, photo: Photo) -> AlbumChange:
        """Makes it the one that its stack shows."""
        return self.editor.mark(Mark.TOP, [self.photo_id(photo)])

    def unstack(self, photos: Photos | None = None, *, search: str | Tree | None = None) -> AlbumChange:
        """Says that these photos are no duplicates."""
        return self.editor.mark(Mark.UNSTACKED, self.photo_ids(photos, search=search))

    def restack(self, photos: Photos | None = None, *, search: str | Tree | None = None) -> AlbumChange:
        """Undoes `unstack`."""
        return self.editor.mark(Mark.UNSTACKED, self.photo_ids(photos, search=search), on=False)
