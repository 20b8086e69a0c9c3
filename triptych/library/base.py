"""What every part of `Library` shares: the open library, and naming its photos."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from platformdirs import user_data_path

from ingest.files.drives import absolute
from ingest.files.spelling import known_spelling
from ingest.models.pretrained import ModelStore
from ingest.models.text_encoder import SiglipTextEncoder
from ingest.places import OfflineGazetteer
from kg.errors import InvalidInput, NotFound
from kg.reader import Reader
from kg.search.results import Hit
from kg.writer import Writer
from triptych.library.arguments import CheckedCalls
from triptych.repair_announcer import RepairAnnouncer

if TYPE_CHECKING:
    from kg.editor import Editor
    from kg.search.results import Sort, Tree
    from kg.search.searcher import Searcher
    from kg.sparql.console import Console
    from kg.storage.record_store import RecordStore
    from triptych.picture_embedder import PictureEmbedder

Pathlike = str | os.PathLike[str]
Photo = Pathlike | Hit
"""An id, the path of one of its files, or a result of a search."""
Photos = Photo | Iterable[Photo]


def ignore(_: object) -> None:
    pass


class BaseLibrary:
    """A library's folder, and the services that are opened on it when they are first needed."""

    def __init__(
        self, path: Pathlike | None = None, *, models: Pathlike | None = None, announce: Callable[[str], None] = ignore
    ) -> None:
        """`models` is a folder of pretrained models. `announce` is told of downloads, upgrades and the device."""
        if path == "":  # From a shell variable that is not set. The default library is not what was meant.
            raise InvalidInput("The library's path is empty. Name a folder, or leave it out for the default.")
        chosen = path or os.environ.get("TRIPTYCH_LIBRARY") or default_path()
        self.path = Path(chosen).expanduser().absolute()
        self._models = ModelStore(Path(models).expanduser(), announce) if models else ModelStore(announce=announce)
        self._encoder = SiglipTextEncoder(self._models)
        self._on_repair = RepairAnnouncer(announce)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """It opens again if it is used again."""
        for part in ("_searcher", "editor"):
            vars(self).pop(part, None)
        for part in ("_editor", "_reader"):
            if part in vars(self):
                vars(self).pop(part).close()

    def photo_id(self, photo: Photo) -> str:
        """Wherever a method takes a photo, its id, the path of any of its files and a search's result all do."""
        with self._reader.view() as view:
            return _id_of(view.records, photo)

    def photo_ids(
        self, photos: Photos | None = None, *, search: str | Tree | None = None, sort: Sort | None = None
    ) -> list[str]:
        """The ids of a set of photos, each once: `photos` in the order given, or every match of `search` by `sort`.

        With no `sort`, an album keeps its own order and other matches go oldest first.
        Every method that acts on many photos takes these two arguments. A search with a typo is refused, not mended.
        """
        if (photos is None) == (search is None):
            raise InvalidInput("Name some photos, or give a search, but not both.")
        if search is not None:
            if not isinstance(search, str | dict):
                raise InvalidInput(f"A search is a sentence or a query tree, not {type(search).__name__}.")
            return self._searcher.matches(search, sort)
        one = isinstance(photos, str | bytes) or not isinstance(photos, Iterable)
        listed: Iterable[Any] = [photos] if one else photos  # type: ignore[assignment]
        with self._reader.view() as view:
            return list(dict.fromkeys(_id_of(view.records, photo) for photo in listed))

    @cached_property
    def editor(self) -> Editor:
        """Rules, classes, places and settings."""
        return cast("Editor", CheckedCalls(self._editor))

    @cached_property
    def _editor(self) -> Editor:
        from kg.editor import Editor

        return Editor(self._reader)

    @cached_property
    def _console(self) -> Console:
        from kg.sparql.console import Console

        return Console(looks=lambda texts: self._searcher.look_scores(texts))

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self.path, self._encoder, OfflineGazetteer(), on_repair=self._on_repair)

    @cached_property
    def _searcher(self) -> Searcher:
        from kg.search.searcher import Searcher

        return Searcher(self._reader, self._encoder)

    @cached_property
    def _embed_picture(self) -> PictureEmbedder:
        from triptych.picture_embedder import PictureEmbedder

        return PictureEmbedder(self._models)

    def _writer(self) -> Writer:
        return Writer(self.path, self._encoder, on_repair=self._on_repair)

    def _existing_writer(self) -> Writer:
        self._reader.layout.check()
        return self._writer()


def default_path() -> Path:
    return user_data_path("triptych", appauthor=False)


def output_path(given: Pathlike) -> Path:
    if given == "":  # From a shell variable that is not set. The current folder is not what was meant.
        raise InvalidInput("The path to write to is empty.")
    return Path(os.path.expanduser(given))  # noqa: PTH111 - pathlib's fails on a name such as "~draft.csv".


def render_photo(path: str, longest_side: int, turn: int, time: float | None) -> bytes:
    from ingest.decode import render_jpeg

    return render_jpeg(path, longest_side, turn, time)


def _id_of(records: RecordStore, photo: object) -> str:
    if isinstance(photo, Hit):
        photo = photo.id
    if not isinstance(photo, str | bytes | os.PathLike):
        raise InvalidInput(f"A photo is named by its id or path, not by {type(photo).__name__}.")
    given = os.fsdecode(photo)
    if (photo_id := given.removeprefix("urn:triptych:photo:")) in records:
        return photo_id
    if given and "\0" not in given:
        path = absolute(given)
        found = records.photos_at(path) or records.photos_at(os.path.realpath(path))
        if ids := found or records.photos_at(known_spelling(path, records.folders())):
            return ids[0]
    raise NotFound(f"No photo in the library has the id or path {given}.")
