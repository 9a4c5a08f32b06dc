"""Tapes that are made in this process, with keys, and the `tape` command run in it too."""

import io
import json
import shutil
import signal
from pathlib import Path

from click.testing import CliRunner

from scriptdbg.cli.tape import tape as tape_group
from scriptdbg_vm.engine.program import Options
from scriptdbg_vm.hooks import Hooks
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.tapes import files
from tests.support.debuggee import write_script

FORMAT_1 = Path(__file__).with_name("format_1")


class Keys(Hooks):
    def __init__(self, masks):
        self._masks = iter(masks)

    def actions_held(self):
        return next(self._masks, 0)


def record(folder, source, seed=1, keys=(), **options):
    """Give the path of a tape of this script, which becomes the folder's main.gd."""
    script, quiet = write_script(folder / "main.gd", source), io.StringIO()
    options = Options(script, hooks=Keys(keys), stdout=quiet, stderr=quiet, **options)
    program = SeededProgram(options, seed)
    program.run()
    files.write(program.tape(), folder / "run.tape")
    return folder / "run.tape"


def copy_of_format_1(folder):
    return shutil.copytree(FORMAT_1, folder / "mine") / "main.tape"


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def unsummed(path):
    document = json.loads(path.read_bytes())
    del document["checksum"]
    return document


def tape_command(*words):
    """Not for a `replay` that runs, which takes the process over."""
    handler = signal.getsignal(signal.SIGINT)
    try:
        return CliRunner().invoke(tape_group, [*map(str, words)], catch_exceptions=False)
    finally:
        signal.signal(signal.SIGINT, handler)
