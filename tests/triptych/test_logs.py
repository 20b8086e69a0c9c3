import logging

import click
import pytest
from click.testing import CliRunner

from triptych.cli import main
from triptych.options import Command


def commands_of(group):
    for command in group.commands.values():
        yield from commands_of(command) if isinstance(command, click.Group) else [command]


def test_every_command_takes_verbose():
    assert [c.name for c in commands_of(main) if not any("--verbose" in p.opts for p in c.params)] == []


@pytest.mark.parametrize("arguments", [["status", "--verbose"], ["--verbose", "status"]])
def test_an_error_has_a_traceback_and_versions_only_with_verbose(arguments):
    verbose, quiet = (CliRunner().invoke(main, given) for given in (arguments, ["status"]))
    assert (verbose.exit_code, verbose.stdout) == (quiet.exit_code, quiet.stdout) == (1, "")
    assert quiet.stderr.startswith("Error: ")
    assert verbose.stderr.endswith(quiet.stderr)
    assert all(part in verbose.stderr for part in ("Traceback", "NoLibrary", "torch 2.", "Python 3."))


def test_a_warning_is_always_shown_and_stays_text(monkeypatch):
    monkeypatch.setattr(logging.getLogger("ingest"), "propagate", False)  # pytest's workers cannot report a surrogate.

    @click.command(cls=Command)
    def command():
        logging.getLogger("kg.writer").info("A detail.")
        logging.getLogger("ingest.run").warning("%s is odd.", "\x1b[2J\udcff.jpg")

    assert CliRunner().invoke(command).stderr == "\\x1b[2J\\xff.jpg is odd.\n"
    assert not logging.getLogger("kg").handlers
