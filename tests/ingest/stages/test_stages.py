"""An ingest runs the stages that are stale, and no others."""

import json
import shutil
import subprocess
import sys
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest

import ingest.stages
from ingest.failures import MOST_IN_A_ROW, StageFailing
from ingest.stages import features, stage, versions
from ingest.stages.stage import Stage
from kg.model.photo import METADATA, SCENE_GRAPH
from kg.writer import Writer
from tests.ingest.pictures import exif, jpeg, noise, retouched, write
from triptych import Library, TriptychError

EVERY_STAGE = [each.name for each in ingest.stages.all_stages()]


class Brightness(Stage):
    name, version, picture_size = "brightness", "1", 32

    def run(self, photos, models):
        return [photo.picture(self.picture_size).image.convert("L").resize((1, 1)).getpixel((0, 0)) for photo in photos]


class Patches(Stage):
    name, version, needs, picture_size, uses_models = "patches", "1", (SCENE_GRAPH,), 544, True

    def load(self, models):
        return features.load(models)

    def run(self, photos, models):
        tokens = features.patch_tokens(photos, models)
        return [[p.results[SCENE_GRAPH].caption, float(t.sum())] for p, t in zip(photos, tokens, strict=True)]


@pytest.fixture
def add_stage(monkeypatch):
    def add(new):
        before = ingest.stages.all_stages
        monkeypatch.setattr(ingest.stages, "all_stages", lambda captioner=None: [*before(captioner), new])
        return new

    return add


@pytest.fixture
def paths(library, folder, analysed):
    made = [write(folder / f"{seed}.jpg", jpeg(noise(seed), exif=exif("2021:07:04 10:15:00"))) for seed in range(2)]
    assert library.ingest(folder).stages == dict.fromkeys(EVERY_STAGE, 2)
    analysed.clear()
    return made


def results(library, path):
    photo_id = library.photo_id(path)
    with Writer(library.path) as writer:
        return writer.get(photo_id).results


def calls_of(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments) or real(*arguments))
    return calls


def ingest_in_new_process(library, folder):
    script = "import sys, triptych as t; s = t.Library(sys.argv[1]).ingest(sys.argv[2]); import json"
    script += "; print(json.dumps([s.stages, s.added + s.reanalysed, 'torch' in sys.modules]))"
    return json.loads(subprocess.check_output([sys.executable, "-c", script, library, folder]))


def test_each_stage_comes_after_those_that_it_needs():
    assert len(set(EVERY_STAGE)) == len(EVERY_STAGE)
    for number, each in enumerate(ingest.stages.all_stages()):
        assert set(each.needs) <= set(EVERY_STAGE[:number])


def test_a_new_stage_runs_alone_and_says_so(library, folder, paths, analysed, add_stage):
    before, said, seen = results(library, paths[0]), [], []
    added = add_stage(Brightness())
    summary = Library(library.path, announce=said.append).ingest(folder, on_progress=seen.append)
    assert (summary.stages, analysed) == ({"brightness": 2}, [])
    assert said == ["Bringing 2 of the photos up to date: brightness on 2."]
    first, *_, last = (progress for progress in seen if progress.task == "ingest")
    assert (first.done, first.total, first.stages, last.done, last.total) == (0, 2, ("brightness",), 2, 2)
    after = dict(results(library, paths[0]))
    assert (after.pop("brightness").value, after) == (pytest.approx(127, abs=5), before)

    assert library.ingest(folder).stages == {}
    added.version = "2"
    assert library.ingest(paths[0]).stages == {"brightness": 1}
    write(paths[0], jpeg(retouched(noise(0))))
    assert library.ingest(paths[0]).stages == dict.fromkeys([*EVERY_STAGE, "brightness"], 1)
    assert results(library, paths[0])["brightness"].value == pytest.approx(102, abs=5)


def test_a_result_of_an_earlier_picture_is_not_kept(library, folder, paths, monkeypatch):
    stages = [*ingest.stages.all_stages(), Brightness()]
    with monkeypatch.context() as patch:
        patch.setattr(ingest.stages, "all_stages", lambda _: stages)
        library.ingest(folder)
    write(paths[0], jpeg(retouched(noise(0))))
    library.ingest(folder)
    assert ["brightness" in results(library, path) for path in paths] == [False, True]


def test_stages_of_one_job_share_the_picture_and_the_features(folder, tmp_path, add_stage, monkeypatch):
    from ingest.models.backbones.detr import Detr
    from ingest.models.backbones.siglip import PatchEncoder

    path = write(folder / "a.jpg", jpeg(noise(0)))
    add_stage(Patches())
    with Library(tmp_path / "library") as library:
        library.ingest(folder)  # Loads the models, which tries them.
        together = results(library, path)["patches"].value
        decodes, siglip = calls_of(monkeypatch, stage, "decode"), calls_of(monkeypatch, PatchEncoder, "__call__")
        detector = calls_of(monkeypatch, Detr, "__call__")
        assert "patches" in library.ingest(folder, again=SCENE_GRAPH).stages
        assert (len(decodes), len(siglip), len(detector)) == (1, 1, 1)
        assert library.ingest(folder, again="patches").stages == {"patches": 1}
        assert (len(decodes), len(siglip), len(detector)) == (2, 2, 1)
        assert results(library, path)["patches"].value == together


def test_again(library, folder, paths, analysed):
    assert (library.ingest(folder, again=METADATA).stages, analysed) == ({METADATA: 2}, [])
    summary = library.ingest(paths[0], again=True)
    assert (summary.stages, summary.reanalysed, len(analysed)) == (dict.fromkeys(EVERY_STAGE, 1), 1, 1)
    with pytest.raises(TriptychError, match=r"no stage 'faces'. Choose from: .*scene_graph"):
        library.ingest(folder, again=["faces"])


def test_a_fix_to_the_reader_reaches_the_photos_within_reach(library, folder, paths, analysed, monkeypatch):
    ids = list(map(library.photo_id, paths))
    with Writer(library.path) as writer:
        writer.put(r.with_value(METADATA, replace(r.metadata, taken="1999")) for r in map(writer.get, ids))
    away = paths[1].rename(folder.parent / "away")
    monkeypatch.setattr(versions, "METADATA_READER", versions.METADATA_READER + 1)
    summary = library.ingest(folder)
    assert (summary.stages, summary.updated, analysed) == ({METADATA: 1}, 1, [])
    assert [library.photo(photo)["taken"][:4] for photo in ids] == ["2021", "1999"]
    away.rename(paths[1])
    assert library.ingest(folder).stages == {METADATA: 1}
    assert library.photo(ids[1])["taken"][:4] == "2021"


def test_a_new_decoder_retries_what_was_refused_and_runs_no_model_on_the_rest(
    library, folder, paths, analysed, monkeypatch
):
    from ingest.decode import formats

    path = write(folder / "new.jpg", jpeg(noise(2)))
    with monkeypatch.context() as patch:
        patch.delitem(formats._SIGNATURES, "jpeg")
        assert list(library.ingest(folder).skipped) == [str(path)]
    assert list(library.ingest(folder).skipped) == [str(path)]
    monkeypatch.setattr(versions, "DECODER", versions.DECODER + 1)
    summary = library.ingest(folder)
    assert (summary.added, summary.skipped, summary.stages["picture"], len(analysed)) == (1, {}, 3, 1)


def test_progress_counts_photos_and_not_files(library, folder):
    write(folder / "a.jpg", jpeg(noise(0)))
    for name in "a.jpg.xmp", "notes.txt", "list.pdf", "index.mts":
        write(folder / name, "x")
    seen = []
    library.ingest(folder, on_progress=seen.append)
    assert {progress.total for progress in seen if progress.task == "ingest"} == {1}


@pytest.fixture
def released(tmp_path):
    """Two photos that release 0.1.0 analysed with its own weights, and of which the first has a correction."""
    with tarfile.open(Path(__file__).with_name("analysed-format-1.tar.xz")) as archive:
        archive.extractall(tmp_path / "released", filter="data")
    return tmp_path / "released/library", tmp_path / "released/photos"


def test_what_the_first_release_analysed_needs_no_model_even_if_it_is_tagged_and_moved(released, monkeypatch):
    root, photos = released
    tagged = (photos / "0.jpg").read_bytes().replace(b"2021:07:01", b"1965:01:01")
    (photos / "0.jpg").unlink()
    write(photos / "renamed.jpg", tagged)
    first_release = [each for each in ingest.stages.all_stages() if each.required]
    monkeypatch.setattr(ingest.stages, "all_stages", lambda _: first_release)
    monkeypatch.setattr("ingest.models.options.loaded_analyser", None)
    with Library(root) as library:
        summary = library.ingest(photos)
        assert (summary.stages, summary.added, summary.updated) == ({METADATA: 2, "picture": 2}, 0, 2)
        photo = library.photo(photos / "renamed.jpg")
        assert (photo["caption"], photo["taken"][:4], len(photo["files"])) == ("Mine", "1965", 1)
        assert library.ingest(photos).stages == {}


def test_stages_without_a_model_import_no_torch(library, folder, paths):
    shutil.rmtree(library.path / "thumbnails")
    write(paths[0].with_suffix(".json"), "{}")
    stages, analysed, torch = ingest_in_new_process(library.path, folder)
    assert (set(stages), analysed, torch) == ({METADATA, "picture"}, 0, False)


@pytest.mark.parametrize(("photos", "sentence"), [(2, "every photo"), (8 * MOST_IN_A_ROW, "10 photos in a row")])
def test_models_that_always_fail_stop_the_ingest(library, folder, monkeypatch, photos, sentence):
    from ingest.models.analyser import Analyser

    def failing(*_, **__):
        raise RuntimeError("no kernel image")

    for seed in range(photos):
        write(folder / f"{seed}.jpg", jpeg(noise(seed)))
    monkeypatch.setattr(Analyser, "analyse", failing)
    for _ in range(2):
        with pytest.raises(StageFailing, match=f"failed on {sentence}.*no kernel image"):
            library.ingest(folder)
    assert (library.status()["photos"], len(library.status()["skipped"])) == (0, min(photos, MOST_IN_A_ROW))


def test_a_photo_is_kept_without_a_stage_that_is_not_required(library, folder, add_stage):
    class Fussy(Brightness):
        def run(self, photos, models):
            return [1 / int(Path(photo.file.path).stem) for photo in photos]

    added = add_stage(Fussy())
    for seed in range(2):
        write(folder / f"{seed}.jpg", jpeg(noise(seed)))
    summary = library.ingest(folder)
    assert (summary.added, summary.stages["brightness"]) == (2, 1)
    assert "brightness stage failed on" in summary.warnings[0]
    added.run = Brightness().run
    assert library.ingest(folder).stages == {"brightness": 1}
