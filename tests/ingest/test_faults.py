import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="forks with the models loaded")
def test_kills_ctrl_c_and_a_full_disk_leave_a_sound_library():
    command = [sys.executable, "-m", "benchmarks.kills", "--kill", "4", "--ctrl-c", "1", "--full-disk", "2"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stderr
    assert [line.split(",")[0] for line in result.stdout.splitlines()] == [
        "kill: 4 rounds",
        "ctrl-c: 1 rounds",
        "full-disk: 2 rounds",
    ]
