"""One ingest, from folders to a library: scan, identify the files, run the stale stages, and record."""

from __future__ import annotations

import logging
import os
import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass

from ingest.decode.formats import UnreadablePhoto, has_photo_extension, is_raw
from ingest.duplicates import find_duplicates
from ingest.failures import FailureCounter
from ingest.files.drives import check_roots, within
from ingest.files.identify import Identified, Identifier
from ingest.files.lost_photos import LostPhotos
from ingest.files.order import newest_first
from ingest.files.partial_map import PartialFileMap
from ingest.files.photo_files import Photo, PhotoFileMap
from ingest.files.scan import ScannedFile, Scanner
from ingest.files.spelling import known_spelling
from ingest.joined_clips import joined_clips
from ingest.pictures.edits import Likeness
from ingest.plan import Planner
from ingest.progress import ProgressReporter
from ingest.recorder import Recorder
from ingest.stages.stage import Stage
from ingest.summary import Summary
from ingest.turns import Turn
from ingest.unwanted import remove_uncorrected, spare_previews
from ingest.workers.job import Job, Outcome, RunJobs
from kg.model.photo import PICTURE, SCENE_GRAPH
from kg.storage.file_lookup import FileLookup
from kg.storage.progress import Progress
from kg.storage.record_store import RecordStore, SkippedFile
from kg.writer import Writer
from ontology.errors import SourceError

_SILENTLY_COMPARED = 100

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunOptions:
    """What an ingest is asked to do, and whom it tells."""

    stages: Sequence[Stage]
    run_jobs: RunJobs
    again: Collection[str] = ()
    """Stages to run even where their results are current."""
    exclude: Sequence[str] = ()
    on_progress: Callable[[Progress], None] = lambda progress: None
    announce: Callable[[str], None] = lambda message: None
    postpone: Callable[[ScannedFile], bool] = lambda found: False
    """Whether to leave a new or changed file to a later run."""
    give_way: Callable[[], bool] = lambda: False
    """Whether other work is waiting. The run then ends early, once it has had its turn."""


class Run:
    """One ingest. Only the thread that calls `ingest` touches the library."""

    def __init__(self, writer: Writer, options: RunOptions, only: Sequence[str] | None = None) -> None:
        """A run that will cover `only` some paths reads no more of the record than they need."""
        self._started = time.monotonic()
        self._turn = Turn(options.give_way)
        self.summary = Summary()
        self._writer, self._options = writer, options
        self._progress = ProgressReporter(writer, options.on_progress)
        self._heartbeat = self._progress.heartbeat
        self._found: dict[str, ScannedFile] = {}
        self._unknown: dict[str, ScannedFile] = {}
        self._in_scope: dict[str, Photo] = {}
        self._scanner = Scanner(options.exclude, self._heartbeat)
        self._file_map, skipped = _known_files(writer.records, only)
        lost = LostPhotos(writer, self._file_map, self._found, self._unknown, self._heartbeat)
        self._identifier = Identifier(self._file_map, lost, self._heartbeat)
        self._planner = Planner(writer, options.stages, options.again, self._scanner, self._found)
        self._recorder = Recorder(writer, self._file_map, options.stages, self.summary, skipped)
        self._failures = FailureCounter()
        self._identifying: Iterator[Identified] = iter(())
        self._queue: deque[Job] = deque()
        self._in_flight: set[str] = set()
        self._unidentified = 0
        """Of the files that look like photos."""
        self._counted: set[str] = set()
        self._finished: set[str] = set()
        self._missing: list[str] = []

    @property
    def gave_way(self) -> bool:
        return self._turn.gave_way

    def ingest(self, roots: list[str]) -> Summary:
        """`roots` are absolute paths."""
        return self.cover(self.register(roots))

    def cover(self, roots: list[str]) -> Summary:
        """Brings the library into line with these paths, which are registered roots or lie in them."""
        self._scan(roots)
        self._recognise()
        _log.info("Found %d files in %s, of which %d are new or changed", len(self._found), roots, len(self._unknown))
        self._run_stages(roots)
        if self.gave_way:  # Not every file has found its photo, so none can be said to be missing.
            self._recorder.finish((), lambda path: False)
        else:
            self._finish(roots)
        self.summary.seconds = round(time.monotonic() - self._started, 2)
        return self.summary

    def register(self, roots: list[str]) -> list[str]:
        """Checks the roots, and notes them as ingested folders. Returns them as the library spells them."""
        folders, spelt = self._writer.records.folders(), {}
        for root in roots:
            spelt[root] = known_spelling(root, folders)
            folders.update(filter(os.path.isdir, [spelt[root]]))
        roots = list(dict.fromkeys(spelt.values()))
        for root in check_roots(roots, self._writer.layout.root, list(self._file_map.paths())):
            self.summary.warnings.append(f"{root} is not there. Its photos stay in the library, marked missing.")
        self._writer.records.put_folders(folders)
        return roots

    def _finish(self, roots: list[str]) -> None:
        self._update_files()
        self.summary.missing = sum(self._file_map.owner(path) is not None for path in self._missing)
        self._remove_unwanted(roots)
        self._recorder.finish(self._in_scope.values(), within(roots).match)
        self._writer.publish()  # New photos need not wait to be compared with every other.
        self._find_duplicates()
        self._apply_changed_rules()
        self._failures.check_at_end()

    def _scan(self, roots: list[str]) -> None:
        self._progress.begin("scan", None)
        for found in self._scanner.scan(roots):
            self._found[found.path] = found
            self._progress.done += 1
        for path, found in self._found.items():
            if found.still and found.still not in self._found and not self._file_map.owner(found.still):
                self._found[path] = found._replace(still=None)  # With its still left out, a clip is a video.
        for path, error in self._scanner.unreadable.items():
            if not (isinstance(error, FileNotFoundError) and self._file_map.owner(path)):  # Else it is missing.
                self._recorder.skip(path, UnreadablePhoto.from_system(error).reason)

    def _recognise(self) -> None:
        """Settles the files whose size and time are unchanged, without opening them."""
        others = {}
        for found in self._found.values():
            if photo := self._file_map.recognise(found):
                self._in_scope[photo.id] = photo
            else:
                others[found.path] = found
        for found in others.values():
            same_still = found.still is not None and found.still not in others
            if not self._recorder.was_skipped(found, same_still=same_still) and not self._options.postpone(found):
                self._unknown[found.path] = found
        self._file_map.expect(self._unknown)
        self._planner.without_thumbnail = self._recorder.without_thumbnail()

    def _run_stages(self, roots: list[str]) -> None:
        self._begin_stages()
        with closing(self._identifier.identify(newest_first(self._unknown.values()))) as self._identifying:
            # A job can make another one due: a picture proves changed, or a pair's JPEG broken.
            jobs = self._first_jobs(roots)
            while self._run_round(self._turn.during(jobs)) and not self.gave_way:
                jobs = self._due_jobs()
        self._counted = self._finished
        self._count()
        self._progress.report()

    def _begin_stages(self) -> None:
        stale = {photo.id: names for photo in self._in_scope.values() if (names := self._planner.stale(photo))}
        due = Counter(name for names in stale.values() for name in names)
        self._counted, self._unidentified = set(stale), sum(map(_looks_like_photo, self._unknown.values()))
        if due:
            each = (f"{stage.name} on {due[stage.name]:,}" for stage in self._options.stages if stage.name in due)
            self._options.announce(f"Bringing {len(stale):,} of the photos up to date: {', '.join(each)}.")
        self._progress.begin("ingest", len(stale) + self._unidentified, self._in_order(due))

    def _run_round(self, jobs: Iterator[Job]) -> bool:
        any_ran = False
        with closing(self._options.run_jobs(jobs, self._heartbeat)) as batches:
            for outcomes in batches:
                any_ran = True
                try:
                    for outcome in outcomes:
                        self._record(outcome)
                        self._failures.count(outcome)
                finally:
                    self._recorder.save()
        self._in_flight.clear()
        return any_ran

    def _first_jobs(self, roots: list[str]) -> Iterator[Job]:
        """New photos start at once. Known ones wait until each file has found its photo."""
        while self._queue or self._identify_next():
            if self._queue:
                yield self._queue.popleft()
        scanned = within(roots).match
        unseen = [path for path in self._file_map.paths() if path not in self._found and scanned(path)]
        self._missing = self._file_map.mark_missing(unseen)
        yield from self._due_jobs()

    def _due_jobs(self) -> Iterator[Job]:
        for photo in list(self._in_scope.values()):
            may_be_due = photo.id in self._counted or photo.changed
            if may_be_due and photo.id not in self._in_flight and (job := self._start(photo)):
                yield job

    def _start(self, photo: Photo) -> Job | None:
        if job := self._planner.job(photo):
            self._in_flight.add(photo.id)
            self._counted.add(photo.id)
            self._progress.stages = self._in_order({*self._progress.stages, *job.stages})
        elif photo.id in self._counted:
            self._finished.add(photo.id)
            self._count()
        return job

    def _identify_next(self, *, keep_picture: bool = True) -> bool:
        if (identified := next(self._identifying, None)) is None:
            return False
        found, photo, decoded = identified
        self._unidentified -= _looks_like_photo(found)
        if isinstance(photo, UnreadablePhoto):
            self._recorder.skip(found.path, photo.reason, found if photo.lasting else None)
        else:
            self._in_scope[photo.id] = photo
            self._counted.add(photo.id)
            if photo.stored:
                if not self._planner.stale(photo):
                    self._finished.add(photo.id)
            elif photo.id not in self._in_flight and (job := self._start(photo)):
                self._queue.append(job._replace(decoded=decoded if keep_picture else None))
        self._count()
        return True

    def _record(self, outcome: Outcome) -> None:
        _log.debug("Ran %s on %s", ", ".join(outcome.job.stages), outcome.job.readable[0].path)
        photo = self._file_map.photos[outcome.job.photo_id]
        self._finished.add(photo.id)
        self._count()
        if not (photo.stored or outcome.refusal or photo.id in self._identifier.originals):
            photo = self._adopted(photo, outcome)
        self._recorder.record(photo, outcome, self._identifier.originals.get(photo.id))

    def _adopted(self, photo: Photo, outcome: Outcome) -> Photo:
        """The known photo that a new one is an edit of, or else itself."""
        look = Likeness(outcome.values[PICTURE], outcome.thumbnail), outcome.values[SCENE_GRAPH].embedding
        if not self._identifier.original_of(photo, *look):
            return photo
        # The original may only have moved, to a file that is yet to be read.
        while self._identify_next(keep_picture=False):
            pass
        original = self._identifier.original_of(photo, *look)
        if not original or self._identifier.adopt(photo, original) is photo:
            return photo
        del self._in_scope[photo.id]
        self._in_scope[original.id] = original
        for counted in self._counted, self._finished:
            counted.remove(photo.id)
            counted.add(original.id)
        return original

    def _count(self) -> None:
        self._progress.done, self._progress.total = len(self._finished), len(self._counted) + self._unidentified

    def _in_order(self, names: Collection[str]) -> tuple[str, ...]:
        return tuple(stage.name for stage in self._options.stages if stage.name in names)

    def _update_files(self) -> None:
        """For photos that were moved, copied or lost, and need no stage."""
        if changed := [photo for photo in self._file_map.photos.values() if photo.stored and photo.changed]:
            self._progress.begin("update", len(changed))
            for photo in changed:
                self._recorder.update(photo)
                self._progress.done += 1
                self._heartbeat()
            self._progress.report()

    def _remove_unwanted(self, roots: list[str]) -> None:
        scanned, photos = within(roots).match, self._file_map.photos.values()
        unseen = (p for p in photos if p.id not in self._in_scope and all(map(scanned, p.files)))
        unwanted = [*self._recorder.trashed, *spare_previews(unseen, self._found)]
        self.summary.removed = remove_uncorrected(self._writer, unwanted)
        joined = list(joined_clips(self._found.values(), self._file_map, self._writer))
        if clips := [video.id for video in joined if video.stored]:
            self.summary.removed += len(self._writer.absorb(clips))
        for photo in (*joined, *self._recorder.trashed):
            self._in_scope.pop(photo.id, None)

    def _find_duplicates(self) -> None:
        def advance(done: int, total: int) -> None:
            if total <= _SILENTLY_COMPARED:
                return
            if not done:
                self._progress.begin("compare", total)
            self._progress.done = done
            self._heartbeat()

        find_duplicates(self._writer, advance, stop=self._options.give_way)

    def _apply_changed_rules(self) -> None:
        if self._writer.outdated and not self._writer.problem:
            with suppress(SourceError):  # The writer then has it as its `problem`.
                self._writer.reason(self._options.on_progress)
        if self._writer.problem:
            self.summary.warnings.append(self._writer.problem)


def _known_files(records: RecordStore, only: Sequence[str] | None) -> tuple[PhotoFileMap, list[SkippedFile]]:
    if only is None:
        return PhotoFileMap(records.entries()), records.skipped()
    lookup = FileLookup(records)
    return PartialFileMap(records, lookup, only), lookup.skipped_under(only)


def _looks_like_photo(found: ScannedFile) -> bool:
    """By its name alone. A RAW and JPEG pair is one photo, and so is a still and its clip."""
    return has_photo_extension(found.path) and not found.still and not (found.partner and is_raw(found.path))
