import errno
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import click
import pytest
import rdflib
from click.testing import CliRunner

from kg.sparql.answers import GRAPH_FORMATS, TABLE_FORMATS
from kg.writer import Writer
from tests.ingest.pictures import jpeg, noise, write
from tests.scenes import SEOUL, make_scene, photo_id, write_library
from triptych import Library
from triptych.choices import RESULT_FORMATS
from triptych.cli import main
from triptych.ingest_command import ingest

DOCS = Path(__file__).parents[2] / "docs"
COUNT = "SELECT (COUNT(?photo) AS ?n) { ?photo a tr:Photo }"


@pytest.fixture
def root(analysed):
    return Path(os.environ["TRIPTYCH_LIBRARY"])


@pytest.fixture
def filled(root, folder):
    ride = make_scene(
        "ride",
        ["Person", "Horse"],
        [(0, "rides", 1)],
        path=str(write(folder / "ride.jpg", jpeg())),
        caption="a person rides a horse",
        taken="2021-07-04T10:15:00",
        places=SEOUL,
        keywords=("\x1b[2Jcleared", "[bold]holiday"),
    )
    write_library(root, [ride, make_scene("dog", ["Dog"], path=str(folder / "deleted.jpg"))])
    return root


def run(*arguments, status=0, command=main, **options):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result


def as_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def test_every_command_and_option_is_documented():
    page = (DOCS / "commands.md").read_text("utf-8")
    sections = {text.split("\n")[0].strip("`"): text for text in page.split("\n## ")}
    for name, command in main.commands.items():
        for option in (parameter for parameter in command.params if isinstance(parameter, click.Option)):
            assert option.help, option.name
            assert re.search(f"`{option.opts[0]}[ `]", sections[name] + sections["Shared options"]), (name, option.name)
    assert set(RESULT_FORMATS) == {*TABLE_FORMATS, *GRAPH_FORMATS}


def test_every_method_of_the_api_is_documented():
    page = (DOCS / "python.md").read_text("utf-8")
    assert [name for name in vars(Library) if not name.startswith("_") and f"`{name}" not in page] == []


def test_help_loads_no_heavy_library():
    script = "import sys, triptych.cli; print(*{'torch', 'numpy', 'PIL', 'rdflib', 'flask', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
    assert "--serve" in run("--help", command=ingest).stdout


def test_ingest_ends_with_a_summary_and_the_next_command(root, folder):
    write(folder / "a.jpg", jpeg()), write(folder / "b.jpg", b""), write(folder / "old/c.jpg", jpeg(noise(1)))
    elsewhere = root.with_name("my library")
    output = run(folder, "--exclude", "old", "--library", elsewhere, command=ingest).stdout
    assert output.startswith("Added 1 photo, 0 unchanged, 1 skipped")
    assert f"empty file: 1\n    {folder / 'b.jpg'}" in output
    assert re.search(r"Next: triptych serve --library ['\"].*my library['\"]\n$", output)
    assert as_json("ingest", folder, "--library", elsewhere)["unchanged"] == 1
    assert not root.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_hostile_names_stay_text(root, folder):
    name = os.fsdecode(b"\x1b]0;title\x07[red]:smile:\n\xff\xe2\x80\xae.jpg")
    write(folder / name, b"")
    for output in run("ingest", folder).output, run("status").output:
        assert r"\x1b]0;title\x07[red]:smile:\n\xff\u202e.jpg" in output
    assert as_json("status")["skipped"][0]["path"] == str(folder / name)
    assert "\x1b" not in run("ingest", folder / "none" / name, status=1).output


def test_search(filled):
    output = run("search", "person", "riding", "horse").stdout
    assert output.index("1 photo of 2") < output.index("ride.jpg") < output.index("Look-alikes")
    found = as_json("search", "person riding horse", "--limit", 1)
    assert (found["total"], [hit["id"] for hit in found["results"]]) == (1, [photo_id("ride")])
    query = run("search", "person riding horse", "--sparql").stdout
    assert photo_id("ride") in run("sparql", query).stdout


def test_search_mends_a_typo_unless_told_not_to(filled):
    output = run("search", "person riding hrose").stdout
    assert "Showing results for “person riding horse”" in output and "1 photo of 2" in output
    assert as_json("search", "person riding hrose", "--as-typed")["respelling"] is None


def test_sparql(filled, tmp_path):
    assert run("sparql", COUNT).stdout.split() == ["n", "2"]
    assert as_json("sparql", COUNT)["results"]["bindings"][0]["n"]["value"] == "2"
    from_windows = write(tmp_path / "count.rq", f"# Count\r\n{COUNT}\r\n".encode("utf-8-sig"))
    assert run("sparql", from_windows, "--format", "csv").stdout.split() == ["n", "2"]
    assert run("sparql", "-", input="ASK { ?s tr:rides ?o }").stdout == "true\n"
    turtle = run("sparql", "CONSTRUCT WHERE { ?s tr:rides ?o }").stdout
    assert len(rdflib.Graph().parse(data=turtle, format="turtle")) == 1
    assert "line 1" in run("sparql", "SELECT {", status=1).stderr.lower()
    assert "UTF-8" in run("sparql", write(tmp_path / "wide.rq", COUNT.encode("utf-16")), status=1).stderr


def test_show_by_id_or_path(filled, folder, monkeypatch):
    monkeypatch.chdir(folder)
    output = run("show", "ride.jpg").stdout
    assert "(generated)" in output
    assert all(part in output for part in ("t0 t1  person rides horse", "Seoul, South Korea, Asia", "[bold]holiday"))
    assert "\x1b" not in output
    assert as_json("show", photo_id("ride"))["season"] == "summer"
    assert "No photo" in run("show", "nothing.jpg", status=1).stderr


def test_reason(filled):
    rule = write(filled / "rules/walkies.rq", 'CONSTRUCT { ?p tr:tag "walkies" } WHERE { ?p tr:depicts [ a tr:Dog ] }')
    assert "triptych reason" in run("status").stdout
    assert as_json("reason")["changed"] == 1
    assert "up to date" in run("reason").stdout
    write(rule, "CONSTRUCT {\n oops")
    assert "walkies.rq, line 2" in run("reason", status=1).stderr
    assert as_json("show", photo_id("dog"))["tags"] == ["walkies"]


def test_export_and_import(filled, tmp_path):
    backup = tmp_path / "backup.nq"
    assert "Wrote 2 XMP sidecars" in run("export", backup, "--xmp", tmp_path / "xmp").stdout
    assert "exists" in run("export", backup, status=1).stderr
    assert as_json("export", backup, "--overwrite")["photos"] == 2
    assert run("import", backup, "--library", tmp_path / "new").stdout == "Imported 2 photos.\n"
    assert as_json("show", photo_id("ride"), "--library", tmp_path / "new") == as_json("show", photo_id("ride"))


def test_prune_says_how_many_and_asks(filled):
    assert "1 photo to remove" in run("prune", input="n\n").stderr
    assert "--yes" in run("prune", status=1).stderr
    run("prune", "--dry-run", "--yes")
    assert as_json("status")["photos"] == 2
    assert run("prune", input="y\n").stdout.endswith("Removed 1 photo.\n")
    assert as_json("status")["photos"] == 1


@pytest.mark.parametrize(
    "command", ["search dog", "sparql ASK{}", "show a", "status", "reason", "prune", "export a.nq"]
)
def test_without_a_library_each_command_says_how_to_make_one(root, command):
    assert "ingest FOLDER" in run(*command.split(), status=1).stderr
    assert not root.exists()


def test_a_system_error_is_a_sentence(root, folder, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Writer, "report_progress", full)
    assert run("ingest", folder, status=1).stderr.startswith("Error: The disk is full.")


def test_a_server_that_cannot_start_is_reported_at_once(root, folder):
    assert "at least 12" in run("ingest", folder, "--serve", "--port", 0, "--token", "short", status=1).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_the_app_answers_during_an_ingest_and_after_it(root, folder):
    write(folder / "a.jpg", jpeg())
    command = [sys.executable, "-m", "triptych", "ingest", folder, "--serve", "--port", "0"]
    totals = []
    listening = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}  # A background job ignores it.
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **listening) as process:
        try:
            for line in process.stderr:
                assert "Traceback" not in line
                if address := re.search(r"http://127\.0\.0\.1:\d+/", line):
                    totals.append(json.load(urlopen(f"{address[0]}api/search?q="))["total"])
                if line.startswith("Serving"):
                    process.send_signal(signal.SIGINT)
            assert (totals, process.wait()) == ([0, 1], 0)
        finally:
            process.kill()
