import json
import sys

import pytest
from click.testing import CliRunner

from ingest.stages import all_stages
from tests.ingest.pictures import jpeg, noise, write
from triptych import options
from triptych.cli import main
from triptych.ingest_command import ingest

EVERY_STAGE = {stage.name for stage in all_stages()}


def run(*arguments, status=0):
    result = CliRunner().invoke(ingest, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_again_takes_a_stage_or_none(folder, analysed, monkeypatch):
    write(folder / "a.jpg", jpeg(noise(0)))
    monkeypatch.chdir(folder.parent)
    assert "scene_graph on 1" in run("photos").stdout
    for line, stages in {
        "--again ./photos": EVERY_STAGE,
        "--again photos": EVERY_STAGE,
        "photos --again": EVERY_STAGE,
        "--again metadata photos": {"metadata"},
        "photos --again=metadata --again picture": {"metadata", "picture"},
    }.items():
        assert set(json.loads(run("--json", *line.split()).stdout)["stages"]) == stages, line
    assert "There is no stage 'metdata'" in run("--again", "metdata", "photos", status=1).stderr


def test_photos_that_fail_are_not_said_to_be_absent(folder, analysed, monkeypatch):
    from ingest.models.analyser import Analyser

    write(folder / "notes.txt", "x")
    assert "No photos were found there." in run(folder).stderr
    write(folder / "broken.jpg", jpeg()[:300])
    assert run(folder).stderr.endswith("None of the photos there could be read.\n")
    write(folder / "a.jpg", jpeg(noise(0)))
    monkeypatch.setattr(Analyser, "analyse", lambda *_, **__: 1 / 0)
    output = run(folder, status=1).output
    assert "Error: The scene_graph stage failed on every photo" in output and "No photos" not in output


@pytest.mark.parametrize(("program", "words"), [(ingest, []), (main, ["ingest"])])
def test_on_windows_only_paths_are_expanded(folder, analysed, monkeypatch, capsys, program, words):
    for seed, name in enumerate(["a.jpg", "b.jpg", "trip 1/c.jpg", "trip 1/d.jpeg", "trip 2/e.jpeg"]):
        write(folder / name, jpeg(noise(seed)))
    monkeypatch.chdir(folder)
    monkeypatch.setattr(options, "WINDOWS", True)
    monkeypatch.setattr("click.core.os", type("Windows", (), {"name": "nt", "environ": {}}))
    monkeypatch.setattr(sys, "argv", ["program", *words, "trip*", "--exclude", "*.jpg", "--json"])
    program.main(standalone_mode=False, prog_name="program")
    assert json.loads(capsys.readouterr().out)["added"] == 2
