"""Driving `scriptdbg debug`, `attach` and `demo` as real processes."""

import json
import os
import subprocess
from contextlib import contextmanager

from scriptdbg_protocol.targets import read_records
from tests.support.debuggee import SCRIPTDBG
from tests.support.wire import until


def objects(finished):
    return [json.loads(line) for line in finished.stdout.splitlines()]


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def only_target():
    (record,) = until(read_records)
    return record


@contextmanager
def process(*arguments, **options):
    with subprocess.Popen([*SCRIPTDBG, *map(str, arguments)], **options) as started:
        try:
            yield started
        finally:
            started.terminate()


class Driver:
    """A `--json` session, a command at a time."""

    def __init__(self, started):
        self.process = started
        self.events = []

    def __call__(self, line):
        self.send(line)
        return self.result()

    def send(self, line):
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()

    def result(self):
        while "command" not in (found := self._read()):
            self.events.append(found)
        return found

    def event(self, kind, /, **fields):
        """Take the first event of that type, waiting for it if need be."""
        while True:
            for each in self.events:
                if each["type"] == kind and fields.items() <= each.items():
                    self.events.remove(each)
                    return each
            self.events.append(self._read())

    def value(self, expression):
        return self(f"print {expression}")["value"]["value"]

    def finish(self):
        """End the input, and give the exit code."""
        self.process.stdin.close()
        self.events += map(json.loads, self.process.stdout)
        return self.process.wait()

    def _read(self):
        return json.loads(self.process.stdout.readline())


@contextmanager
def driving(command, *arguments, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with process(command, "--json", *arguments, **pipes, **options) as started:
        yield Driver(started)
