"""One ingest, from folders to a library."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain

from ingest.decode import decode, thumbnail_webp
from ingest.decode.formats import UnreadablePhoto
from ingest.files.drives import check_roots, within
from ingest.files.identify import Identifier, fingerprint
from ingest.files.photo_files import Photo, PhotoFileMap, best_first, is_raw, picture
from ingest.files.same_shot import is_same_shot
from ingest.files.scan import ScannedFile, Scanner
from ingest.recorder import Recorder
from ingest.summary import Summary
from ingest.workers.job import Analyse, Job
from ingest.workers.local import in_threads, uninterrupted
from kg.model.photo import SCENE_GRAPH, File
from kg.storage.progress import Progress
from kg.writer import Writer
from ontology.errors import SourceError

_HEARTBEAT_SECONDS = 0.2
_READING_THREADS = 2


class Run:
    def __init__(
        self,
        writer: Writer,
        analyse: Analyse,
        current_models: Sequence[Mapping[str, str]],
        exclude: Sequence[str],
        on_progress: Callable[[Progress], None],
    ) -> None:
        """A photo that was analysed by none of `current_models` is analysed again."""
        self.summary = Summary()
        self._writer, self._analyse = writer, analyse
        self._current_models, self._on_progress = [" ".join(m.values()) for m in current_models], on_progress
        self._scanner = Scanner(exclude, self._heartbeat)
        self._file_map = PhotoFileMap(
            (e.photo_id, e.file, e.stages[SCENE_GRAPH].version) for e in writer.records.entries()
        )
        self._recorder = Recorder(writer, self._file_map, self.summary)
        self._identifier = Identifier(self._file_map, partial(is_same_shot, writer))
        self._found: dict[str, ScannedFile] = {}
        self._in_scope: dict[str, Photo] = {}
        self._queued: dict[str, str] = {}
        """For each photo sent to the models, the content that was sent."""
        self._task, self._done, self._total = "scan", 0, 0
        self._started = self._task_started = time.monotonic()
        self._last_heartbeat = 0.0

    def ingest(self, roots: list[str]) -> Summary:
        """`roots` are absolute paths."""
        self._check(roots)
        self._scan(roots)
        unknown = self._recognise()
        self._analyse_what_is_new(unknown)
        self._mark_missing(roots)
        self._update_the_rest()
        self._recorder.finish(self._in_scope.values(), within(roots).match)
        self._apply_changed_rules()
        self.summary.seconds = round(time.monotonic() - self._started, 2)
        return self.summary

    def _check(self, roots: list[str]) -> None:
        for root in check_roots(roots, self._writer.layout.root, list(self._file_map.paths())):
            self.summary.warnings.append(f"{root} is not there. Its photos stay in the library, marked missing.")
        records = self._writer.records
        records.put_folders(records.folders() | set(filter(os.path.isdir, roots)))

    def _scan(self, roots: list[str]) -> None:
        self._begin("scan", 0)
        for found in self._scanner.scan(roots):
            self._found[found.path] = found
            self._done += 1
        for path, error in self._scanner.unreadable.items():
            if not (isinstance(error, FileNotFoundError) and self._file_map.owner(path)):  # Else it is missing.
                self._recorder.skip(path, UnreadablePhoto.from_system(error).reason)

    def _recognise(self) -> list[ScannedFile]:
        """Settle the files whose size and time are unchanged. Return the others, those at known paths first."""
        unknown = []
        for found in self._found.values():
            if photo := self._file_map.recognise(found):
                self._in_scope[photo.id] = photo
            elif not self._recorder.was_skipped(found):
                unknown.append(found)
        return sorted(unknown, key=lambda found: self._file_map.owner(found.path) is None)

    def _analyse_what_is_new(self, unknown: list[ScannedFile]) -> None:
        stale = {photo.id for photo in self._in_scope.values() if photo.models not in self._current_models}
        self._begin("ingest", len(unknown) + len(stale))

        def jobs() -> Iterator[Job]:
            for photo, new_content in self._identifier.identify(self._hashed(unknown)):
                self._in_scope[photo.id] = photo
                if new_content and self._needs_models(photo):
                    yield self._job(photo)
                else:
                    self._done += 1
            yield from left_over()

        def left_over() -> Iterator[Job]:
            for photo in filter(self._needs_models, self._in_scope.values()):
                self._total += photo.id not in stale
                yield self._job(photo)

        # A pair's JPEG may prove broken only after the last job has gone out. Its RAW file gets a second round.
        for work in (jobs(), left_over()):
            with closing(self._analyse(work, self._heartbeat)) as outcomes:
                for outcome in outcomes:
                    self._recorder.record(outcome, self._identifier.edited_copies.get(outcome.job.photo_id))
                    self._done += 1
        self._total = self._done
        self._report()

    def _hashed(self, files: list[ScannedFile]) -> Iterator[tuple[ScannedFile, str]]:
        for found, result in in_threads(fingerprint, files, _READING_THREADS, self._heartbeat, ahead=4):
            if isinstance(result, str):
                yield found, result
            else:
                self._recorder.skip(found.path, result.reason, found if result.lasting else None)
                self._done += 1

    def _needs_models(self, photo: Photo) -> bool:
        if all(file.missing for file in photo.files.values()):
            return False
        if photo.id in self._queued:
            return self._queued[photo.id] != picture(photo.files.values()) and not self._is_analysed(photo)
        return not self._is_analysed(photo)

    def _is_analysed(self, photo: Photo) -> bool:
        return photo.models in self._current_models and (
            not photo.changed or picture(photo.stored) == picture(photo.files.values())
        )

    def _job(self, photo: Photo) -> Job:
        self._queued[photo.id] = picture(photo.files.values())
        # A copy outside the scanned folders may have changed unnoticed, so it is the last resort.
        files = sorted(best_first(photo.files.values()), key=lambda f: (is_raw(f.path), f.path not in self._found))
        return Job(photo.id, tuple(files), self._sidecars(photo))

    def _sidecars(self, photo: Photo) -> tuple[str, ...]:
        paths = (file.path for file in best_first(photo.files.values()) if file.sidecars and not file.missing)
        each = (
            self._found[path].sidecars if path in self._found else self._scanner.sidecars_of(path) for path in paths
        )
        return tuple(dict.fromkeys(chain.from_iterable(each)))

    def _mark_missing(self, roots: list[str]) -> None:
        scanned = within(roots).match
        unseen = [path for path in self._file_map.paths() if path not in self._found and scanned(path)]
        self.summary.missing = self._file_map.mark_missing(unseen)

    def _update_the_rest(self) -> None:
        """Whatever needs no model: paths, sidecars and lost thumbnails."""
        changed = [photo for photo in self._file_map.photos.values() if photo.stored and photo.changed]
        bare = self._recorder.without_thumbnail(self._in_scope.values())
        if not changed and not bare:
            return
        self._begin("update", len(changed) + len(bare))
        for photo in changed:
            self._recorder.update(photo, self._sidecars)
            self._done += 1
            self._heartbeat()
        for photo, thumbnail in in_threads(
            lambda p: thumbnail_of(p.files.values()), bare, _READING_THREADS, self._heartbeat
        ):
            if thumbnail:
                self._recorder.save_thumbnail(photo.id, thumbnail)
            self._done += 1
        self._report()

    def _apply_changed_rules(self) -> None:
        if self._writer.outdated and not self._writer.problem:
            with suppress(SourceError):  # The writer then has it as its `problem`.
                self._writer.reason(self._on_progress)
        if self._writer.problem:
            self.summary.warnings.append(self._writer.problem)

    def _begin(self, task: str, total: int) -> None:
        self._task, self._done, self._total, self._task_started = task, 0, total, time.monotonic()
        self._report()

    def _heartbeat(self) -> None:
        if time.monotonic() - self._last_heartbeat >= _HEARTBEAT_SECONDS:
            with uninterrupted():
                self._writer.tick()
            self._report()

    def _report(self) -> None:
        self._last_heartbeat = time.monotonic()
        rate = self._done / max(self._last_heartbeat - self._task_started, _HEARTBEAT_SECONDS)
        progress = Progress(self._task, self._done, None if self._task == "scan" else self._total, rate)
        self._writer.report_progress(progress)
        self._on_progress(progress)


def thumbnail_of(files: Iterable[File]) -> bytes | None:
    for file in best_first(files):
        if not file.missing:
            with suppress(UnreadablePhoto):
                return thumbnail_webp(decode(file.path).image)
    return None
