import subprocess
import sys
from typing import NamedTuple

from scriptdbg.core.gil import HAS_GIL
from scriptdbg_protocol.targets import read_records
from tests.support.debuggee import SCRIPTDBG
from tests.support.wire import HANG_SECONDS, Wire, until

MOST_BYTES_ADDED = 30e6 if HAS_GIL else 34e6
"""The goal is 30 MB. With no GIL we are at it, give or take the megabyte by which runs differ, so
there this only guards against a heavy import, and the benchmarks have the figure."""


class Outcome(NamedTuple):
    code: int
    stdout: str
    stderr: str


def outcome_of(*command, input=""):
    words = list(map(str, command))
    done = subprocess.run(words, input=input, capture_output=True, text=True, timeout=HANG_SECONDS)
    return Outcome(done.returncode, done.stdout, done.stderr)


def run(*words, input=""):
    return outcome_of(*SCRIPTDBG, "run", *words, input=input)


def same_as_bare(*words, input=""):
    """Run a program with the debugger and without, and give the outcome that they share."""
    bare = outcome_of(sys.executable, *words, input=input)
    ours = run(*words, input=input)
    assert (ours.stderr, ours.code) == (bare.stderr, bare.code)
    assert ours.stdout.splitlines() == bare.stdout.splitlines()
    return bare


def record_of(pid):
    return until(lambda: next((each for each in read_records() if each.pid == pid), None))


def greet(record, cleanup):
    client = Wire(record.address)
    cleanup.callback(client.close)
    client.hello = client.ask("hello", protocol=1, token=record.token)
    return client
