import io
import itertools

import pytest

from scriptdbg_vm import Mods
from tests.support.debuggee import write_script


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
