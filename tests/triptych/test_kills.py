import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="forks with the models loaded")
def test_kills_ctrl_c_and_a_full_disk_leave_a_sound_library():
    command = [sys.executable, "-m", "benchmarks.kills", "--kill", "7", "--ctrl-c", "1", "--full-disk", "2"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stderr
    assert [line for line in result.stdout.splitlines() if "all sound" in line] == [
        "kill: 7 rounds, all sound.",
        "ctrl-c: 1 rounds, all sound.",
        "full-disk: 2 rounds, all sound.",
    ]
