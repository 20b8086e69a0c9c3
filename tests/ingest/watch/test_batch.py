"""A batch must leave the library as an ordinary ingest would, though it reads only a part of the record."""

import os
import random
import shutil
from contextlib import closing

import pytest
from PIL import Image

from ingest import turns
from ingest.files import partial_map
from ingest.watch import arrival
from ingest.watch.batch import Batch
from ingest.watch.process import Listener
from kg.layout import Layout
from kg.storage.record_store import RecordStore
from kg.storage.write_session import WriteSession
from tests.ingest.pictures import bag, dng, exif, jpeg, noise, write, xmp
from tests.videos import slide, write_video
from triptych import Library, TriptychError
from triptych.library.watching import _IngestBatch


@pytest.fixture
def ingest_only(library, folder, monkeypatch):
    monkeypatch.setattr(arrival, "QUIET_SECONDS", 0)

    def ingest(*paths, listener=None, **batch):
        work = _IngestBatch(library.path, None, {})
        return work([str(folder)], Batch(frozenset(map(str, paths)), **batch), listener or Listener())

    return ingest


def state(library):
    with closing(RecordStore(Layout(library.path).record)) as records:
        return {
            record.id: (sorted((file.path, file.missing) for file in record.files), record.metadata.keywords)
            for record, _ in records.photos()
        }


@pytest.mark.parametrize("seed", range(2))
def test_batches_end_as_whole_ingests_do(library, folder, ingest_only, tmp_path, seed):
    rng, whole = random.Random(seed), Library(tmp_path / "whole")
    library.ingest(folder)
    for step in range(12):
        files = sorted(folder.rglob("*.jpg"))
        old = rng.choice(files) if files else None
        new = folder / rng.choice(["a", "a/b", "c"]) / f"{rng.randrange(4)}.jpg"
        new.parent.mkdir(parents=True, exist_ok=True)
        action = rng.choice(["add", "move", "copy", "delete", "tag", "sidecar", "folder"]) if step > 2 else "add"
        changed = [old, new]
        if action == "add" or not old or old == new:
            changed = [write(new, jpeg(noise(step % 4)))]
        elif action == "move":
            old.replace(new)
        elif action == "copy":
            write(new, old.read_bytes())
        elif action == "delete":
            old.unlink()
        elif action == "tag":
            data = old.read_bytes()
            old.unlink()
            write(new, data + b"tag %d" % step)
        elif action == "sidecar":
            changed = [write(old.with_suffix(".xmp"), xmp(elements=bag("dc:subject", f"word{step}")))]
        else:
            changed = [old.parent, old.parent.rename(folder / f"moved{step}")]
        ingest_only(*changed)
        whole.ingest(folder)
        assert state(library) == state(whole), (step, action)


def test_a_new_photo_reads_neither_the_whole_record_nor_other_folders(library, folder, ingest_only, monkeypatch):
    write(folder / "old" / "a.jpg", jpeg(noise(0)))
    library.ingest(folder)
    listed, listdir = [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda path: listed.append(str(path)) or listdir(path))
    for name in ("entries", "ids", "skipped"):
        monkeypatch.delattr(RecordStore, name)
    assert ingest_only(write(folder / "new" / "b.jpg", jpeg(noise(1)))).summary.added == 1
    assert {path for path in listed if path.startswith(str(folder))} == {str(folder / "new")}


def test_an_edit_finds_a_photo_that_was_lost_long_before(library, folder, ingest_only, sample_photos, monkeypatch):
    monkeypatch.setattr(partial_map, "_LOST_AT_LEAST", 1)
    monkeypatch.setattr(partial_map, "_LOST_FOR_EACH_FILE", 0)
    cat, other = shutil.copy(sample_photos / "cat.jpg", folder / "cat.jpg"), write(folder / "other.jpg", jpeg(noise(0)))
    library.ingest(folder)
    photo = library.photo_id(cat)
    for path in cat, other:
        path.unlink()
        assert ingest_only(path).summary.missing == 1
    edit = write(folder / "edits" / "cat.jpg", jpeg(Image.open(sample_photos / "cat.jpg").reduce(2)))
    assert ingest_only(edit).summary.reanalysed == 1
    assert library.photo_id(edit) == photo


@pytest.mark.parametrize("taken", ["2021:07:04 10:15:00", None])
def test_a_photo_that_is_changed_and_moved_in_keeps_its_id(library, folder, ingest_only, sample_photos, taken):
    cat = Image.open(sample_photos / "cat.jpg")
    old = write(folder.with_name("inbox") / "a.jpg", jpeg(cat, exif=exif(taken)))
    library.ingest(folder, old.parent)
    photo = library.photo_id(old)
    old.unlink()
    new = write(folder / "b.jpg", jpeg(cat.reduce(2) if taken else cat, exif=exif(taken, Artist="Me")))
    ingest_only(new)
    assert state(library) == {photo: ([(str(new), False)], ())}


def test_the_halves_of_a_pair_meet_though_they_come_apart(library, folder, ingest_only):
    library.ingest(folder)
    picture = write(folder / "IMG_1.JPG", jpeg(noise(0), exif=exif("2021:07:04 10:15:00")))
    ingest_only(picture)
    raw = write(folder / "img_1.dng", dng(noise(0)))
    assert ingest_only(raw).summary.added == 0
    assert library.photo_id(raw) == library.photo_id(picture)


def test_a_clip_that_comes_before_its_still_joins_it_without_a_rebuild(library, folder, ingest_only, monkeypatch):
    library.ingest(folder)
    assert ingest_only(write_video(folder / "A.MOV", [slide(0)], seconds=1)).summary.added == 1
    video = library.photo_id(folder / "A.MOV")
    monkeypatch.delattr(WriteSession, "rebuild")
    assert ingest_only(still := write(folder / "A.JPG", jpeg(slide(0)))).summary.removed == 1
    assert list(state(library)) == [library.photo_id(still)] and library.photo(still)["playback"]
    assert library.search("").total == 1 and not Layout(library.path).has_thumbnail(video)


def test_files_that_are_being_written_are_postponed(library, folder, ingest_only):
    library.ingest(folder)
    data = jpeg(noise(0))
    cut, held = write(folder / "cut.jpg", data[:-40]), write(folder / "held.jpg", data)
    result = ingest_only(folder, whole=True, open_files=frozenset([str(held)]))
    assert sorted(result.postponed) == [str(cut), str(held)]
    assert not result.summary.skipped and not state(library)


def test_a_long_batch_gives_way_and_goes_on(library, folder, ingest_only, monkeypatch):
    monkeypatch.setattr(turns, "_SHORTEST_TURN_SECONDS", 0)
    monkeypatch.setattr(turns, "_WORK_FOR_EACH_START", 0)
    moved = write(folder / "moved.jpg", jpeg(noise(3)))
    library.ingest(folder)
    photo = library.photo_id(moved)
    moved = moved.rename(folder / "renamed.jpg")
    for seed, year in enumerate([10, 30, 20]):
        os.utime(write(folder / f"{seed}.jpg", jpeg(noise(seed))), (0, year * 365 * 86400))
    listener = Listener()
    listener.wanted.set()
    first = ingest_only(folder, whole=True, listener=listener)
    assert not first.finished and first.summary.missing == 0
    rest = ingest_only(folder, whole=True)
    assert rest.finished and first.summary.added + rest.summary.added == 3
    assert library.photo_id(moved) == photo


def test_a_library_that_has_gone_is_not_made_anew(library, folder, ingest_only):
    with pytest.raises(TriptychError, match="There is no library"):
        ingest_only(write(folder / "a.jpg", jpeg()))
    assert not library.path.exists()
