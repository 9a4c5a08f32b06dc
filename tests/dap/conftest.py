"""Editors on real adapters. Whatever ours says to one is checked when the test ends."""

import itertools
import re
import select
from contextlib import ExitStack

import pytest

from tests.support.dap import Editor, Pipes, Socket
from tests.support.dap_adapters import ADAPTERS, Family
from tests.support.dap_schema import faults_of_conversation
from tests.support.debuggee import write_script
from tests.support.wire import HANG_SECONDS


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def family(cleanup):
    """Processes started with its `environment()`, and theirs, must all end with the test."""
    family = Family()
    cleanup.callback(family.kill)
    cleanup.callback(family.wait)
    return family


@pytest.fixture
def start_adapter(cleanup, family, tmp_path):
    def start(adapter, *options):
        own = family if adapter == "scriptdbg" else Family()
        link = Pipes([*ADAPTERS[adapter], *options], env=own.environment(), cwd=tmp_path)
        if own is not family:
            cleanup.callback(own.kill)  # How debugpy ends is not under test.
        cleanup.callback(link.close)
        cleanup.callback(link.process.wait)
        cleanup.callback(link.process.kill)
        return link

    return start


@pytest.fixture
def editor(cleanup, start_adapter):
    """Start an adapter, or connect to one on a `port`, and send `initialize`."""

    def editor(*, adapter="scriptdbg", port=None, initialize=True, **abilities):
        editor = Editor(start_adapter(adapter) if port is None else Socket(port))
        cleanup.callback(editor.close)
        if adapter == "scriptdbg":
            cleanup.callback(_leave_and_check, editor)
        if initialize:
            editor.initialize(**{"adapterID": adapter} | abilities)
        return editor

    return editor


@pytest.fixture
def launch_in_editor(editor, tmp_path):
    """Write a program and launch it, as far as the point where breakpoints are set."""
    numbers = itertools.count()

    def launch(
        source, *, name="main.py", files=None, adapter="scriptdbg", abilities=None, **arguments
    ):
        project = tmp_path / f"edited{next(numbers)}"
        for other, text in (files or {}).items():
            write_script(project / other, text)
        session = editor(adapter=adapter, **abilities or {})
        session.program = write_script(project / name, source)
        if "module" in arguments:
            arguments.setdefault("cwd", str(project))
        else:
            arguments.setdefault("program", str(session.program))
        session.begin("launch", **arguments)
        return session

    return launch


@pytest.fixture
def debug_in_editor(launch_in_editor):
    """Launch a program, set breakpoints on these labels, and let it begin."""

    def debug(source, *labels, **arguments):
        session = launch_in_editor(source, **arguments)
        if labels:
            session.breakpoints = session.set_breakpoints(*labels)
        session.configuration_done()
        return session

    return debug


@pytest.fixture
def adapter_port(cleanup, start_adapter):
    """The port of a `scriptdbg dap --port 0`."""
    link = start_adapter("scriptdbg", "--port", "0")

    @cleanup.callback
    def terminate():
        link.process.terminate()
        link.process.wait(HANG_SECONDS)
        assert "Traceback" not in link.stderr(), link.stderr()

    assert select.select([link], [], [], HANG_SECONDS)[0], link.stderr()
    greeting = link.process.stdout.readline().decode()
    listening = re.fullmatch(r"Listening on 127\.0\.0\.1:(\d+)\n", greeting)
    assert listening, greeting + link.stderr()
    return int(listening[1])


def _leave_and_check(editor):
    if not editor.gave_up:
        editor.read_until(lambda: not editor.unanswered(), f"answers to {editor.unanswered()}")
    editor.link.stop_writing()
    editor.read_to_end()
    if editor.process:
        editor.process.wait(HANG_SECONDS)
    assert "Traceback" not in editor.stderr, editor.stderr
    faults = faults_of_conversation(
        editor.log,
        editor.requests,
        all_answered=not editor.gave_up,
        strays_allowed=editor.sent_raw_bytes,
    )
    assert not faults, "\n".join(faults[:10])
