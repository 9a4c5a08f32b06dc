import subprocess
import sys
import sysconfig
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.debuggee import Debuggee, write_script


@pytest.fixture(autouse=True)
def _in_a_plain_shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def write(tmp_path):
    return lambda name, text: write_script(tmp_path / name, text)


@pytest.fixture
def venv(tmp_path):
    """A virtual environment with nothing in it."""
    root = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", root], check=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(root)}))
    return SimpleNamespace(root=root, python=str(root / "bin/python"), packages=packages)


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def run_in_background(cleanup):
    """Start `scriptdbg run` on a file, and give it once it listens."""

    def start(script, *options, args=()):
        debuggee = Debuggee(script, options, args)
        cleanup.callback(debuggee.close)
        return debuggee

    return start


@pytest.fixture
def start_bare(cleanup):
    """Start Python itself, with pipes for its streams."""

    def start(*words, python=sys.executable):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen([python, "-u", *map(str, words)], text=True, **pipes)
        cleanup.enter_context(process)
        cleanup.callback(process.kill)
        return process

    return start
