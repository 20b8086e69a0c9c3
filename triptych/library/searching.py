"""Finding photos, and reading what is known of one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from triptych.library.base import BaseLibrary, Photo

if TYPE_CHECKING:
    from kg.search.results import Hit, Results, Sort, Tree
    from kg.views.photo_details import PhotoDetails
    from kg.views.provenance import Explanation


class Searching(BaseLibrary):
    """The part of `Library` that finds photos and describes them."""

    def search(
        self, text: str | Tree, *, limit: int = 100, offset: int = 0, sort: Sort = "relevance", as_typed: bool = False
    ) -> Results:
        """`text` is a sentence, or a query tree such as the `tree` of an earlier result. `as_typed` mends no typos."""
        return self._searcher.search(text, limit=limit, offset=offset, sort=sort, as_typed=as_typed)

    def similar(self, photo: Photo, *, limit: int = 24) -> list[Hit]:
        return self._searcher.similar(self.photo_id(photo), limit=limit)

    def photo(self, photo: Photo) -> PhotoDetails:
        """Everything that is known of one photo, as /api/photos/ID gives it."""
        return self._reader.photo(self.photo_id(photo))

    def why(self, photo: Photo, fact: str) -> Explanation:
        """Where a fact comes from. `fact` is one of the "fact" values in `photo()`."""
        return self._reader.why(self.photo_id(photo), fact)
