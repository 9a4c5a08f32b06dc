"""The editor as a user has it: installed from the wheel, and open in the system's Chromium."""

import fcntl
import os
import subprocess
import sys
import sysconfig
import venv
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.debuggee import write_script
from tests.web.editor import Editor
from tools.browser import MISSING, find_chromium, open_chromium, serve_editor

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The `scriptdbg` command of a wheel. It borrows our libraries, but cannot see the checkout."""
    shared = tmp_path_factory.getbasetemp()
    folder = (shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared) / "installed"
    command = folder / "bin" / "scriptdbg"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not command.exists():
            install(folder)
    return [str(command)]


def install(folder):
    def run(*words):
        subprocess.run([sys.executable, "-m", *map(str, words)], cwd=ROOT, check=True)

    venv.create(folder, symlinks=True)
    run("hatchling", "build", "--target", "wheel", "--directory", folder)
    options = "--quiet", "--no-deps", "--no-index", "--no-compile", "--disable-pip-version-check"
    run("pip", "--python", folder / "bin" / "python", "install", *options, *folder.glob("*.whl"))
    packages = next(folder.glob("lib/*/site-packages"))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))


@pytest.fixture(scope="session")
def chromium():
    if find_chromium() is None:
        give_up = pytest.fail if os.environ.get("SCRIPTDBG_REQUIRE_BROWSER") else pytest.skip
        give_up(f"the editor's page is not tested: {MISSING}")
    with open_chromium() as browser:
        yield browser


@pytest.fixture
def serve(installed, tmp_path):
    """Run the command, and give its address and process. It must report no fault of its own."""
    log = tmp_path / "editor.err"
    with ExitStack() as stack:
        stderr = stack.enter_context(log.open("a"))
        yield lambda *words, **options: stack.enter_context(
            serve_editor(words, tmp_path / "state", command=installed, stderr=stderr, **options)
        )
    assert "scriptdbg_editor" not in log.read_text()


@pytest.fixture
def visit(chromium, serve):
    """Run the command, and open its page. That must raise nothing, and fetch from nowhere else."""
    editors = []
    with chromium.new_context(viewport={"width": 1440, "height": 900}) as context:

        def visit(*words, script=None):
            editors.append(Editor(context.new_page(), serve(*words), script))
            return editors[-1]

        yield visit
    for editor in editors:
        assert editor.faults == []
        assert [each for each in editor.fetched if not each.startswith(editor.address)] == []


@pytest.fixture
def edit(visit, tmp_path):
    """Open the editor on a program that is given as text, and wait until it can be started."""

    def edit(source, name="main.gd", files=None, state="Ready"):
        for other, text in (files or {}).items():
            write_script(tmp_path / "project" / other, text)
        script = write_script(tmp_path / "project" / name, source)
        editor = visit("edit", script, script=script)
        editor.expect_state(state)
        return editor

    return edit
