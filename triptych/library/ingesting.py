"""Adding photos."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ingest.files.drives import absolute, check_roots
from ingest.models.versions import CAPTIONERS
from kg.errors import InvalidInput
from kg.layout import Layout
from ontology.errors import SourceError
from triptych.choices import DEVICES, PRECISIONS
from triptych.library.base import BaseLibrary, Pathlike, ignore

if TYPE_CHECKING:
    from ingest.run import RunOptions
    from ingest.summary import Summary
    from ingest.workers.job import RunJobs
    from kg.storage.progress import Progress


class Ingesting(BaseLibrary):
    """The part of `Library` that reads photos into it."""

    def ingest(
        self,
        *paths: Pathlike,
        exclude: Sequence[str] = (),
        again: bool | str | Sequence[str] = False,
        device: str = "auto",
        captioner: str | None = None,
        precision: str = "auto",
        ray: str | None = None,
        text: bool | None = None,
        on_progress: Callable[[Progress], None] = ignore,
    ) -> Summary:
        """Adds the photos in these folders or files, and catches up with what has changed there.

        `again` names stages to run even where their results are current. True means every stage.
        `text` says whether to read the words in pictures. None leaves it to the library's settings.
        """
        from ingest.models.options import ModelOptions
        from ingest.run import RunOptions
        from ingest.stages import all_stages
        from ingest.workers.local import LocalWorkers
        from kg.model.photo import TEXT

        _check_choice("device", device, DEVICES)
        _check_choice("precision", precision, PRECISIONS)
        _check_choice("captioner", captioner or CAPTIONERS[0], CAPTIONERS)
        stages = all_stages(captioner)
        names = [stage.name for stage in stages]
        forced = names if again is True else listed(again or ())
        for name in forced:
            _check_choice("stage", name, names)
        roots = roots_of(paths)
        if text is None:
            text = (again is not True and TEXT in forced) or _reads_text(Layout(self.path))
        if not text:
            stages = [stage for stage in stages if stage.name != TEXT]
            forced = [name for name in forced if name != TEXT]
        if not Layout(self.path).exists():  # A mistyped path should not leave an empty library behind.
            check_roots(roots, self.path, known=())
        models = ModelOptions(self._models, device, captioner, precision)
        run_jobs: RunJobs = LocalWorkers(stages, models)
        if ray:
            from ingest.workers.ray_cluster import Cluster

            run_jobs = Cluster(ray, stages, models)
        options = RunOptions(stages, run_jobs, forced, listed(exclude), on_progress, self._models.announce)
        return self._run(options, roots)

    def _run(self, options: RunOptions, roots: list[str]) -> Summary:
        from ingest.run import Run

        with self._writer() as writer:
            return Run(writer, options).ingest(roots)


def roots_of(paths: Sequence[Pathlike]) -> list[str]:
    if not paths or "" in paths:
        raise InvalidInput("Name the folders or photos to ingest.")
    return list(dict.fromkeys(map(absolute, paths)))


def listed(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given


def _reads_text(layout: Layout) -> bool:
    """By the file, so that it holds even while a faulty rule keeps the user's other changes from being applied."""
    from kg.config.user_config import read_settings

    try:
        return not layout.settings.exists() or read_settings(layout).read_text
    except SourceError:  # It may have said no. The ingest reports the fault, and a later one catches up.
        return False


def _check_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InvalidInput(f"There is no {name} {value!r}. Choose from: {', '.join(choices)}.")
