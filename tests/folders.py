"""Looking at a folder's bytes, and running Python where it may mount file systems that nobody else sees."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
_UNSHARE = ["unshare", "--map-root-user", "--mount"]


def contents_of(folder):
    """Each file's bytes, by its path. Lock files and empty journals hold nothing, and are left out."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.stat().st_size)
    return {path.relative_to(folder): path.read_bytes() for path in files if not path.name.endswith(".lock")}


def in_own_mounts(script, *arguments):
    """What the script prints. The test is skipped where the system allows no mounts."""
    if not shutil.which("unshare") or subprocess.run([*_UNSHARE, "mount", "-t", "tmpfs", "none", ROOT]).returncode:
        pytest.skip("needs to mount a file system")
    return subprocess.check_output([*_UNSHARE, sys.executable, "-c", script, *arguments], cwd=ROOT, text=True)
