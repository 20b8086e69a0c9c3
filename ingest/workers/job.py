"""Runs stages on a batch of photos, in a thread here or in an actor on a cluster."""

from __future__ import annotations

import logging
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ingest.decode import ANALYSIS_SHORT_SIDE, Decoded
from ingest.decode.formats import UnreadablePhoto
from ingest.models.options import ModelOptions
from ingest.stages.stage import Stage, StageInput
from ingest.threads import Heartbeat
from kg.model.photo import PICTURE, File, PhotoRecord
from ontology.errors import TriptychError

_log = logging.getLogger(__name__)


class Job(NamedTuple):
    """The stages that one photo is due for."""

    photo_id: str
    stages: tuple[str, ...]
    readable: tuple[File, ...]
    """Copies of one content. The first that can be read is used."""
    files: tuple[File, ...]
    sidecars: tuple[str, ...]
    stored: PhotoRecord | None
    """None for a new photo."""
    decoded: Decoded | None = None
    """The picture, if identifying the file has decoded it already."""


@dataclass
class Outcome:
    """What came of a job."""

    job: Job
    values: dict[str, Any] = field(default_factory=dict)
    """By stage, for those that succeeded. Of a video, a stage that runs on frames has the first one's here."""
    later_frames: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    thumbnail: bytes | None = None
    failures: dict[str, str] = field(default_factory=dict)
    """By stage, the error that it raised."""
    refusal: Refusal | None = None
    warnings: list[str] = field(default_factory=list)


class Refusal(NamedTuple):
    """Why a job gave nothing to store."""

    reason: str
    lasting: bool
    """False where the same file may work next time."""


RunJobs = Callable[[Iterable[Job], Heartbeat], Generator[list[Outcome], None, None]]
"""Yields an outcome for each job, a batch at a time, and calls the heartbeat at least once a second while it waits."""

_Work = tuple[Outcome, StageInput]


def work_on(jobs: Sequence[Job], stages: Sequence[Stage], models: ModelOptions) -> list[Outcome]:
    outcomes = [Outcome(job._replace(decoded=None)) for job in jobs]
    batch = [(out, photo) for job, out in zip(jobs, outcomes, strict=True) if (photo := _open(job, stages, out))]
    _run_all([stage for stage in stages if not stage.per_frame], batch, models)
    per_frame = [stage for stage in stages if stage.per_frame]
    _run_all(per_frame, [(outcome, photo) for outcome, photo in batch if not photo.embedded().video], models)
    for outcome, photo in batch:
        if photo.embedded().video and not outcome.refusal:
            _run_on_frames([stage for stage in per_frame if stage.name in outcome.job.stages], outcome, photo, models)
        outcome.thumbnail, outcome.warnings = photo.thumbnail, photo.warnings
    return outcomes


def _run_all(stages: Sequence[Stage], batch: Sequence[_Work], models: ModelOptions) -> None:
    for stage in stages:
        if due := [(outcome, photo) for outcome, photo in batch if _is_due(stage, outcome, photo)]:
            _run(stage, due, models)


def _run_on_frames(stages: Sequence[Stage], outcome: Outcome, photo: StageInput, models: ModelOptions) -> None:
    """A stage has a result for the video only if it has one for every frame."""
    if not stages:
        return
    job, times, each = outcome.job, photo.results[PICTURE].video.times, list[Outcome]()
    stored = job.stored.frames if job.stored and job.stored.video and job.stored.video.times == times else ()
    kept = [{name: r.value for name, r in frame.results.items() if name not in job.stages} for frame in stored]
    try:
        for frames in photo.frames(times, kept):
            batch = [(Outcome(job), frame) for frame in frames]
            _run_all(stages, batch, models)
            each += [done for done, _ in batch]
    except UnreadablePhoto as error:
        outcome.refusal = Refusal(error.reason, error.lasting)
        return
    for done in each:
        outcome.failures |= done.failures
        outcome.refusal = outcome.refusal or done.refusal
    for name in (stage.name for stage in stages if all(stage.name in done.values for done in each)):
        outcome.values[name], *later = (done.values[name] for done in each)
        outcome.later_frames[name] = tuple(later)


def _open(job: Job, stages: Sequence[Stage], outcome: Outcome) -> StageInput | None:
    sizes = {stage.picture_size for stage in stages if stage.name in job.stages and stage.picture_size}
    current = {name: r.value for name, r in job.stored.results.items() if name not in job.stages} if job.stored else {}
    for file in job.readable:
        decoded = {ANALYSIS_SHORT_SIDE: job.decoded} if job.decoded else {}
        photo = StageInput(file, job.files, job.sidecars, job.stored, current, decoded)
        try:
            for size in sizes:
                photo.as_in_file(size)
            if not sizes:
                photo.embedded()
        except UnreadablePhoto as error:
            _log.info("Could not read %s: %s", file.path, error.reason, exc_info=error.__cause__)
            outcome.refusal = Refusal(error.reason, error.lasting)
            if error.lasting:  # Otherwise a copy elsewhere may be within reach.
                break
        else:
            outcome.refusal = None
            return photo
    return None


def _is_due(stage: Stage, outcome: Outcome, photo: StageInput) -> bool:
    return stage.name in outcome.job.stages and not outcome.refusal and all(n in photo.results for n in stage.needs)


def _run(stage: Stage, batch: Sequence[_Work], models: ModelOptions) -> None:
    try:
        paired = list(zip(batch, stage.run([photo for _, photo in batch], models), strict=True))
    except Exception as error:
        if isinstance(error, TriptychError) and not isinstance(error, UnreadablePhoto):
            raise
        if len(batch) > 1:  # Whatever one photo does to a model, its neighbours get their turn alone.
            for work in batch:
                _run(stage, [work], models)
        else:
            _fail(stage, batch[0][0], error)
        return
    for (outcome, photo), value in paired:
        outcome.values[stage.name] = photo.results[stage.name] = value


def _fail(stage: Stage, outcome: Outcome, error: Exception) -> None:
    _log.info("The %s stage failed on %s", stage.name, outcome.job.readable[0].path, exc_info=error)
    if stage.required and isinstance(error, UnreadablePhoto):  # The file is at fault, and not the stage.
        outcome.refusal = Refusal(error.reason, error.lasting)
        return
    failure = outcome.failures[stage.name] = f"{type(error).__name__}: {str(error)[:200]}"
    if stage.required:
        culprit = "the models" if stage.uses_models else f"the {stage.name} stage"
        outcome.refusal = Refusal(f"{culprit} failed on it ({failure})", lasting=False)
