"""Finding photos, and reading what is known of one."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from ingest.files.drives import absolute
from kg.errors import NotFound
from kg.search.results import Hit
from triptych.library.base import BaseLibrary, Photo

if TYPE_CHECKING:
    from kg.search.results import Results, Sort, Tree
    from kg.views.photo_details import PhotoDetails
    from kg.views.provenance import Explanation


class Searching(BaseLibrary):
    """The part of `Library` that finds photos and describes them."""

    def search(
        self, text: str | Tree, *, limit: int = 100, offset: int = 0, sort: Sort = "relevance", as_typed: bool = False
    ) -> Results:
        """`text` is a sentence, or a query tree such as the `tree` of an earlier result. `as_typed` mends no typos."""
        return self._searcher.search(text, limit=limit, offset=offset, sort=sort, as_typed=as_typed)

    def similar(self, photo: Photo | bytes, *, limit: int = 24, search: str | Tree = "") -> list[Hit]:
        """The matches of `search` that look most like a photo, or like any picture: its path, or its file's bytes."""
        if isinstance(photo, bytes):
            return self._searcher.similar(self._embed_picture(photo), limit, search)
        try:
            return self._searcher.similar(self.photo_id(photo), limit, search)
        except NotFound:
            if isinstance(photo, Hit) or not os.path.isfile(path := absolute(photo)):  # noqa: PTH113
                raise
            return self._searcher.similar(self._embed_picture(Path(path)), limit, search)

    def photo(self, photo: Photo, *, frame: int | None = None) -> PhotoDetails:
        """Everything that is known of one photo, as /api/photos/ID gives it. `frame` picks one of a video's."""
        return self._reader.photo(self.photo_id(photo), frame)

    def why(self, photo: Photo, fact: str) -> Explanation:
        """Where a fact comes from. `fact` is one of the "fact" values in `photo()`."""
        return self._reader.why(self.photo_id(photo), fact)
