import io
import itertools
import textwrap
from pathlib import Path

import pytest

from scriptdbg_vm import Mods
from tests.support.debuggee import labelled_lines, write_script


class Game:
    """A host that keeps what its mods print, log and fail with."""

    def __init__(self, folder):
        self.folder = folder
        self.stdout, self.stderr = io.StringIO(), io.StringIO()
        self.errors = []
        self.opened = []
        self._numbers = itertools.count(1)

    def open(self, api=None, **options):
        defaults = {"on_error": self.errors.append, "stdout": self.stdout, "stderr": self.stderr}
        self.mods = Mods(api, **(defaults | options))
        self.opened.append(self.mods)
        return self.mods

    def write(self, source, files=None):
        folder = self.folder / f"mod{next(self._numbers)}"
        for name, text in {"main.gd": source, **(files or {})}.items():
            write_script(folder / name, text)
        return folder

    def load(self, source, files=None):
        return (self.mods if self.opened else self.open()).load(self.write(source, files))

    @property
    def printed(self):
        return self.stdout.getvalue().splitlines()

    def take_errors(self):
        taken, self.errors[:] = self.errors[:], []
        return taken


@pytest.fixture
def game(tmp_path):
    game = Game(tmp_path)
    yield game
    for mods in game.opened:
        mods.close()
    assert game.errors == []


class Session:
    """A client of a Python program that has one mod, in `MOD`. Labels span both files."""

    PRELUDE = "import os, sys, threading\nfrom scriptdbg_vm import *\n"
    PRELUDE += "MOD = os.path.join(os.path.dirname(__file__), 'mod')\n"

    def __init__(self, launch_python, host, mod, *options, **keywords):
        host = self.PRELUDE + textwrap.dedent(host)
        self.debuggee = launch_python(host, *options, files={"mod/main.gd": mod}, **keywords)
        self.mod_path = self.debuggee.script.parent / "mod/main.gd"
        self.client = self.debuggee.attach()

    def __getattr__(self, name):
        return getattr(self.client, name)

    def break_at(self, label, **options):
        for path in self.debuggee.script, self.mod_path:
            if line := labelled_lines(path).get(label):
                return self.ask("add_breakpoint", path=str(path), line=line, **options)
        raise KeyError(label)

    def run_to(self, label, **options):
        self.break_at(label, **options)
        return self.do("start")

    def labels(self, tid=None):
        """The stack, with a label for each line that has one, and without libraries."""
        frames = [each for each in self.stack(tid) if not each.get("library")]
        by_line = [
            {at: name for name, at in labelled_lines(Path(each["path"])).items()} for each in frames
        ]
        return [
            names.get(each["line"], each["function"])
            for each, names in zip(frames, by_line, strict=True)
        ]

    def trail(self, *commands):
        return [self.do(command) and self.labels()[0] for command in commands]

    def finish(self):
        self.ask("set_skip_breakpoints", skip=True)
        self.ask("continue")
        return self.exit_code()


@pytest.fixture
def debug_mod(launch_python):
    return lambda *args, **keywords: Session(launch_python, *args, **keywords)
