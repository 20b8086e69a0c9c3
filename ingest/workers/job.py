"""What happens to a batch of photos, in a thread here or in an actor on a cluster."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ingest.decode import decode, thumbnail_webp
from ingest.decode.formats import UnreadablePhoto
from ingest.metadata import read_metadata
from ingest.metadata.raw_pairs import completed
from ingest.models.backbones.inputs import NetworkInputs, network_inputs
from kg.model.analysis import Analysis
from kg.model.metadata import Metadata
from kg.model.photo import File
from ontology.errors import TriptychError

if TYPE_CHECKING:
    from ingest.models.analyser import Analyser


class Job(NamedTuple):
    photo_id: str
    files: tuple[File, ...]
    """Best first."""
    sidecars: tuple[str, ...]


class Refusal(NamedTuple):
    sha256: str
    reason: str
    lasting: bool


class JobResult(NamedTuple):
    metadata: Metadata
    thumbnail: bytes
    analysis: Analysis


@dataclass
class Outcome:
    job: Job
    seen: JobResult | None = None
    refusals: list[Refusal] = field(default_factory=list)
    """There may be one beside `seen`: a pair with a broken JPEG is read from its RAW file."""
    warnings: list[str] = field(default_factory=list)


Heartbeat = Callable[[], None]
Analyse = Callable[[Iterable[Job], Heartbeat], Generator[Outcome, None, None]]
"""Yields an outcome for each job, and calls the pulse at least once a second while it waits."""


class _Prepared(NamedTuple):
    outcome: Outcome
    sha256: str
    metadata: Metadata
    thumbnail: bytes
    inputs: NetworkInputs


def work_on(jobs: Sequence[Job], analyser: Analyser) -> list[Outcome]:
    outcomes = [Outcome(job) for job in jobs]
    _analyse([prepared for outcome in outcomes if (prepared := _prepare(outcome))], analyser)
    return outcomes


def _prepare(outcome: Outcome) -> _Prepared | None:
    present = [file for file in outcome.job.files if not file.missing]
    broken: set[str] = set()
    refusals = {}
    for file in present:
        if file.sha256 in broken:
            continue
        try:
            photo = decode(file.path)
        except UnreadablePhoto as error:
            refusals[file.sha256] = Refusal(file.sha256, error.reason, error.lasting)
            if error.lasting:  # Otherwise a copy elsewhere may be within reach.
                broken.add(file.sha256)
            continue
        outcome.refusals += [refusal for sha256, refusal in refusals.items() if sha256 != file.sha256]
        paths = [file.path for file in outcome.job.files]
        size = (photo.width, photo.height)
        embedded = completed(photo.embedded, file.path, present)
        metadata, outcome.warnings = read_metadata(size, embedded, paths, outcome.job.sidecars)
        return _Prepared(outcome, file.sha256, metadata, thumbnail_webp(photo.image), network_inputs(photo.image))
    outcome.refusals += refusals.values()
    return None


def _analyse(batch: list[_Prepared], analyser: Analyser) -> None:
    try:
        paired = list(zip(batch, analyser.analyse([photo.inputs for photo in batch]), strict=True)) if batch else []
    except TriptychError:
        raise
    except Exception as error:  # Whatever one photo does to a model, its neighbours get their turn alone.
        if len(batch) > 1:
            for photo in batch:
                _analyse([photo], analyser)
        else:
            reason = f"the models failed on it ({type(error).__name__}: {str(error)[:200]})"
            batch[0].outcome.refusals.append(Refusal(batch[0].sha256, reason, lasting=False))
        return
    for photo, analysis in paired:
        photo.outcome.seen = JobResult(photo.metadata, photo.thumbnail, analysis)
