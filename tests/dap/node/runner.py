"""Runs this folder's scripts, or skips the test where they cannot run."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.wire import HANG_SECONDS

FOLDER = Path(__file__).parent


def run_node(*args):
    """What the script printed. It must succeed."""
    if not (shutil.which("node") and (FOLDER / "node_modules").is_dir()):
        give_up = pytest.fail if os.environ.get("SCRIPTDBG_REQUIRE_NODE") else pytest.skip
        give_up("needs Node.js and the packages that `make test` installs with npm")
    result = subprocess.run(
        ["node", *args], cwd=FOLDER, capture_output=True, text=True, timeout=HANG_SECONDS
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
