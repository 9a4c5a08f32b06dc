import functools
import gc
import os
import signal
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from scriptdbg_protocol.targets import FOLDER_VARIABLE, TOKEN_VARIABLE
from tests.support.debuggee import Debuggee, write_script

pytest.register_assert_rewrite("tests.process.support")

# No test is timed, so that a busy machine cannot fail one.
settings.register_profile("untimed", deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("untimed")

# A background job ignores these, and its children would too. A handler is not inherited.
for number in (signal.SIGINT, signal.SIGHUP):
    if signal.getsignal(number) is signal.SIG_IGN:
        signal.signal(number, lambda *_: None)

# Each test starts a process, which would otherwise compile the whole debugger again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_itemcollected(item):
    if "installed" in item.fixturenames:  # It builds the wheel, and most such tests open a browser.
        item.add_marker("slow")


@pytest.fixture(autouse=True)
def private_target_records(tmp_path, monkeypatch):
    """Keep each test's targets apart from other tests' and from the developer's own."""
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "targets"))
    for name in TOKEN_VARIABLE, "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONBREAKPOINT":
        monkeypatch.delenv(name, raising=False)  # The last three would choose how Python runs.


@pytest.fixture
def no_collection():
    """For a test that sets a trace or profile hook, which would also be called for the finalizers
    of what other tests have left."""
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def plant(tmp_path, monkeypatch):
    """Have each Python that the test starts run some code first. It gives that code's file."""

    def plant(code):
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
        return write_script(tmp_path / "site/sitecustomize.py", code)

    return plant


@pytest.fixture
def launch(tmp_path):
    """Start `scriptdbg run` on a script given as text. It waits for `start` unless told not to."""
    debuggees = []

    def launch(source, *options, files=None, wait=True, name="main.gd", args=()):
        project = tmp_path / f"project{len(debuggees)}"
        for other, text in (files or {}).items():
            write_script(project / other, text)
        script = write_script(project / name, source)
        debuggees.append(Debuggee(script, (*options, *(["--wait"] if wait else [])), args))
        return debuggees[-1]

    with ExitStack() as cleanup:
        yield launch
        for debuggee in debuggees:
            cleanup.callback(debuggee.close)


@pytest.fixture
def debug(launch):
    """Launch a script, and give a client that has said hello."""
    return lambda *args, **options: launch(*args, **options).attach()


@pytest.fixture
def launch_python(launch):
    """As `launch`, for a Python program."""
    return functools.partial(launch, name="main.py")


@pytest.fixture
def debug_python(debug):
    return functools.partial(debug, name="main.py")
