"""Following a page as its reader would: saving its files and typing its commands."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from scriptdbg_protocol.targets import read_records
from tests.manual.pages import ROOT, Block, blocks
from tests.manual.transcripts import agrees, read_commands
from tests.support.debuggee import SCRIPTDBG
from tests.support.wire import HANG_SECONDS, until

SHOWN_FOLDER = "/game"
_PROGRAMS = {
    "scriptdbg": SCRIPTDBG,
    "python": [sys.executable],
    "pytest": [sys.executable, "-m", "pytest"],
}


def is_run(block):
    return block.language == "console" and "not run" not in block.markers


def steps(page):
    """Its files and its commands, in order."""
    found, dialogue = [], None
    for block in blocks(page):
        if block.file:
            found.append(block)
        elif is_run(block):
            commands = read_commands(block, dialogue)
            dialogue = next((each for each in reversed(commands) if each.typed), dialogue)
            found += commands
    return found


def follow(page, scratch):
    """Gives a complaint for each command that does not do what the page shows."""
    with _Reader(scratch.resolve()) as reader:
        for source, place in (ROOT / "examples", "examples"), (_files_for(page), "."):
            if source.exists():
                shutil.copytree(source, reader.folder / place, dirs_exist_ok=True)
        results = [
            reader.save(step) if isinstance(step, Block) else reader.type(step)
            for step in steps(page)
        ]
    return [complaint for complaint in results if complaint]


def _files_for(page):
    return Path(__file__).parent / "files" / page.stem


class _Reader(ExitStack):
    def __init__(self, scratch):
        super().__init__()
        self.folder = self._home = scratch / "game"
        programs = scratch / "bin"
        programs.mkdir()
        for name, command in _PROGRAMS.items():
            (programs / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
            (programs / name).chmod(0o755)
        self._environment = os.environ | {
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "PYTHONUNBUFFERED": "1",  # So that stdout and stderr interleave as on a terminal.
            "PYTHONUTF8": "1",
            "COLUMNS": "100",
            "NO_COLOR": "1",
        }

    def save(self, block):
        path = self.folder / block.file
        path.parent.mkdir(parents=True, exist_ok=True)
        is_diff = block.language == "diff"
        path.write_text(_patched(path, block) if is_diff else block.text, "utf-8")

    def type(self, command):
        if command.line.startswith("cd "):
            self.folder = (self.folder / command.line[3:]).resolve(strict=True)
            return None
        if command.line.startswith("export "):
            self._environment |= (each.split("=", 1) for each in shlex.split(command.line)[1:])
            return None
        if command.line.endswith("&"):
            return self._start_target(command)
        process = self._start(command.line, subprocess.PIPE)
        typed = "".join(f"{line}\n" for line in command.typed)
        output = process.communicate(typed, HANG_SECONDS)[0].replace(str(self._home), SHOWN_FOLDER)
        if process.returncode != command.exit_code:
            fault = f"exits with {process.returncode}, not {command.exit_code}"
        elif not agrees("\n".join(command.shown), output, command.varying):
            fault = "prints something else"
        else:
            return None
        return f"{command.place}: `{command.line}` {fault}:\n{output}"

    def _start_target(self, command):
        known = {record.pid for record in read_records()}
        log = self._home.parent / f"target{len(known)}.log"
        with log.open("w") as output:
            self._start(command.line.removesuffix("&"), output)
        until(lambda: {record.pid for record in read_records()} - known)
        beginning = "\n".join([*command.shown, "..."])
        until(lambda: agrees(beginning, log.read_text("utf-8"), command.varying))

    def _start(self, line, output):
        process = subprocess.Popen(
            ["bash", "-c", line],
            cwd=self.folder,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        )
        self.enter_context(process)
        self.callback(_end, process)
        return process


def _end(process):
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def _patched(path, block):
    lines = [line or " " for line in block.text.splitlines()]
    old, new = ("".join(f"{it[1:]}\n" for it in lines if it[0] != sign) for sign in "+-")
    text = path.read_text("utf-8")
    assert text.count(old) == 1, f"{block.place}: the diff must fit {block.file} in one place"
    return text.replace(old, new)
