"""The Python API. Each method imports what it needs, so that a search never waits for ingest's libraries."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from platformdirs import user_data_path

from ingest.files.drives import absolute, check_roots
from ingest.files.spelling import known_spelling
from ingest.models.pretrained import ModelStore
from ingest.models.text_encoder import SiglipTextEncoder
from ingest.models.versions import CAPTIONERS
from ingest.places import OfflineGazetteer
from kg.errors import InvalidInput, NotFound
from kg.layout import Layout
from kg.reader import Reader
from kg.writer import ReasonReport, Writer
from triptych.choices import DEVICES, PRECISIONS
from triptych.repair_announcer import RepairAnnouncer

if TYPE_CHECKING:
    from ingest.prune import Pruning
    from ingest.summary import Summary
    from ingest.workers.job import RunJobs
    from kg.check import CheckReport
    from kg.editor import Editor
    from kg.exchange.xmp_export import SidecarReport
    from kg.model.photo import PhotoRecord
    from kg.search.results import Hit, Results, Sort, Tree
    from kg.search.searcher import Searcher
    from kg.sparql.answers import Answer
    from kg.sparql.console import Console
    from kg.storage.progress import Progress
    from kg.views.corrections import CorrectionSummary
    from kg.views.photo_details import PhotoDetails
    from kg.views.provenance import Explanation
    from kg.views.status import Status
    from webapp.services import Services

Pathlike = str | os.PathLike[str]

_XSD = "http://www.w3.org/2001/XMLSchema#"
_PYTHON_TYPES: dict[str, Callable[[str], Any]] = {
    f"{_XSD}integer": int,
    f"{_XSD}decimal": float,
    f"{_XSD}double": float,
    f"{_XSD}float": float,
    f"{_XSD}boolean": lambda text: text in ("true", "1"),
}


def _ignore(_: object) -> None:
    pass


class Library:
    """A photo library on disk. Nothing is opened or loaded until it is needed."""

    def __init__(
        self, path: Pathlike | None = None, *, models: Pathlike | None = None, announce: Callable[[str], None] = _ignore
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
        vars(self).pop("_searcher", None)
        for part in ("editor", "_reader"):
            if part in vars(self):
                vars(self).pop(part).close()

    def ingest(
        self,
        *paths: Pathlike,
        exclude: Sequence[str] = (),
        again: bool | str | Sequence[str] = False,
        device: str = "auto",
        captioner: str | None = None,
        precision: str = "auto",
        ray: str | None = None,
        on_progress: Callable[[Progress], None] = _ignore,
    ) -> Summary:
        """Adds the photos in these folders or files, and catches up with what has changed there.

        `again` names stages to run even where their results are current. True means every stage.
        """
        from ingest.models.options import ModelOptions
        from ingest.run import Run, RunOptions
        from ingest.stages import all_stages
        from ingest.workers.local import LocalWorkers

        _check_choice("device", device, DEVICES)
        _check_choice("precision", precision, PRECISIONS)
        _check_choice("captioner", captioner or CAPTIONERS[0], CAPTIONERS)
        stages = all_stages(captioner)
        names = [stage.name for stage in stages]
        forced = names if again is True else _listed(again or ())
        for name in forced:
            _check_choice("stage", name, names)
        if not paths or "" in paths:
            raise InvalidInput("Name the folders or photos to ingest.")
        roots = list(dict.fromkeys(map(absolute, paths)))
        if not Layout(self.path).exists():  # A mistyped path should not leave an empty library behind.
            check_roots(roots, self.path, known=())
        models = ModelOptions(self._models, device, captioner, precision)
        run_jobs: RunJobs = LocalWorkers(stages, models)
        if ray:
            from ingest.workers.ray_cluster import Cluster

            run_jobs = Cluster(ray, stages, models)
        options = RunOptions(stages, run_jobs, forced, _listed(exclude), on_progress, self._models.announce)
        with self._writer() as writer:
            return Run(writer, options).ingest(roots)

    def search(
        self, text: str | Tree, *, limit: int = 100, offset: int = 0, sort: Sort = "relevance", as_typed: bool = False
    ) -> Results:
        """`text` is a sentence, or a query tree such as the `tree` of an earlier result. `as_typed` mends no typos."""
        return self._searcher.search(text, limit=limit, offset=offset, sort=sort, as_typed=as_typed)

    def similar(self, photo: Pathlike, *, limit: int = 24) -> list[Hit]:
        return self._searcher.similar(self.photo_id(photo), limit=limit)

    def sparql(self, query: str) -> list[dict[str, Any]] | bool | str:
        """Rows for SELECT, true or false for ASK, and Turtle for CONSTRUCT and DESCRIBE."""
        answer = self.sparql_answer(query)
        if answer.cut:
            warnings.warn(f"The result was cut after {answer.rows:,} rows.", stacklevel=2)
        for hint in answer.hints:
            warnings.warn(hint, stacklevel=2)
        if answer.format == "turtle":
            return answer.body.decode()
        result = json.loads(answer.body)
        if "boolean" in result:
            return bool(result["boolean"])
        names = result["head"]["vars"]
        return [{name: _python_value(row.get(name)) for name in names} for row in result["results"]["bindings"]]

    def sparql_answer(self, query: str, *formats: str) -> Answer:
        """The result as bytes, in the first of `formats` that suits the query: by default JSON, or Turtle."""
        with self._reader.view() as view:
            return self._console.run(view.snapshot, query, formats or ("json", "turtle"))

    def photo_id(self, photo: Pathlike) -> str:
        """Wherever a method takes a photo, its id and the path of any of its files both do."""
        given = os.fsdecode(photo)
        for candidate in (absolute(given), os.path.realpath(absolute(given))):
            if ids := self._reader.photo_ids_at(candidate):
                return ids[0]
        photo_id = given.removeprefix("urn:triptych:photo:")
        with self._reader.view() as view:
            if photo_id in view.records:
                return photo_id
            if ids := view.records.photos_at(known_spelling(absolute(given), view.records.folders())):
                return ids[0]
        raise NotFound(f"No photo in the library has the id or path {given}.")

    def photo(self, photo: Pathlike) -> PhotoDetails:
        """Everything that is known of one photo, as /api/photos/ID gives it."""
        return self._reader.photo(self.photo_id(photo))

    def why(self, photo: Pathlike, fact: str) -> Explanation:
        """Where a fact comes from. `fact` is one of the "fact" values in `photo()`."""
        return self._reader.why(self.photo_id(photo), fact)

    def status(self) -> Status:
        return self._reader.status()

    def correct(self, photo: Pathlike, action: str, **fields: Any) -> CorrectionSummary:
        """Such as `correct(photo, "reject-thing", thing="t0")`. The answer's "id" is for `undo`."""
        return self.editor.correct(self.photo_id(photo), {"action": action, **fields})

    def undo(self, correction_id: str) -> CorrectionSummary:
        return self.editor.undo(correction_id)

    def corrections(self, photo: Pathlike | None = None) -> list[CorrectionSummary]:
        return self.editor.corrections(None if photo is None else self.photo_id(photo))

    @cached_property
    def editor(self) -> Editor:
        """Rules, classes, places and settings."""
        from kg.editor import Editor

        return Editor(self._reader)

    def reason(self, *, everything: bool = False, on_progress: Callable[[Progress], None] = _ignore) -> ReasonReport:
        """Applies changed rules and ontology to every photo, without reading a photo again."""
        with self._existing_writer() as writer:
            return writer.reason(on_progress, everything=everything)

    def export(self, file: Pathlike, *, overwrite: bool = False) -> int:
        """Writes the whole graph, in the format that the extension names. Returns the number of photos."""
        from kg.exchange.rdf_export import export_library

        return export_library(self._reader, file, overwrite=overwrite)

    def export_sidecars(self, folder: Pathlike) -> SidecarReport:
        """An XMP file of keywords and caption for each photo. None is written over an existing file."""
        from kg.exchange.xmp_export import export_sidecars

        return export_sidecars(self._reader, folder)

    def restore(self, file: Pathlike) -> int:
        """Fills an empty library from an N-Quads export, or brings back a dated copy. Returns the number of photos."""
        from kg.exchange.copy_import import import_copy
        from kg.exchange.rdf_import import import_library

        if (path := Path(file).expanduser()).suffix.lower() != ".json":
            return import_library(self.path, path, self._encoder, self._on_repair)
        with self._existing_writer() as writer:
            return import_copy(writer, path)

    def prune(self, confirm: Callable[[Pruning], bool], *, include_unplugged: bool = False) -> Pruning:
        """Removes the photos whose files are gone, if `confirm` agrees to the plan that it is shown."""
        from ingest.prune import prune

        return prune(self._existing_writer, confirm, include_unplugged=include_unplugged)

    def check(self, *, on_progress: Callable[[Progress], None] = _ignore) -> CheckReport:
        """Verifies the record, the graph, the index and the thumbnails, and makes again what is derived."""
        from kg.check import check_library

        with self._existing_writer() as writer:
            return check_library(writer, _thumbnail_of, on_progress)

    def serve(
        self,
        *,
        host: str = "127.0.0.1",
        port: int | None = None,
        token: str | None = None,
        on_ready: Callable[[str], None] = _ignore,
    ) -> None:
        """Runs the app until interrupted. `on_ready` is given the address to open."""
        from webapp.server import DEFAULT_PORT, serve

        serve(self._services, host=host, port=DEFAULT_PORT if port is None else port, token=token, on_ready=on_ready)

    def _services(self) -> Services:
        """What the app uses. A folder with no library gets an empty one, which fills as an ingest runs."""
        from webapp.services import Services

        if not Layout(self.path).exists():
            with self._writer():
                pass
        return Services(self._reader, self.editor, self._searcher, self._console, _render_photo)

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

    def _writer(self) -> Writer:
        return Writer(self.path, self._encoder, on_repair=self._on_repair)

    def _existing_writer(self) -> Writer:
        self._reader.layout.check()
        return self._writer()


def default_path() -> Path:
    return user_data_path("triptych", appauthor=False)


def _listed(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given


def _check_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InvalidInput(f"There is no {name} {value!r}. Choose from: {', '.join(choices)}.")


def _python_value(term: dict[str, str] | None) -> Any:
    if term is None:
        return None
    try:
        return _PYTHON_TYPES.get(term.get("datatype", ""), str)(term["value"])
    except ValueError:  # RDF allows a literal that does not fit its datatype.
        return term["value"]


def _thumbnail_of(record: PhotoRecord) -> bytes | None:
    from ingest.stages.picture import thumbnail_of

    return thumbnail_of(record)


def _render_photo(path: str, longest_side: int, turn: int) -> bytes:
    from ingest.decode import render_jpeg

    return render_jpeg(path, longest_side, turn)
