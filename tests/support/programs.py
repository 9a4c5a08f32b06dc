"""Runs GDScript text as a whole program, and records what the hooks were told."""

import io
import textwrap
from dataclasses import dataclass

from scriptdbg_vm.engine.program import Options, Program
from scriptdbg_vm.hooks import Hooks, ThreadHooks


class Journal(Hooks):
    """`on_wait(context, wait)` is called on each thread as it is about to sleep."""

    def __init__(self, on_wait=lambda context, wait: None):
        self.events = []
        self.on_wait = on_wait

    def thread_started(self, context):
        self.events.append(f"started {context.name}")
        return _ThreadJournal(self, context)

    def program_ready(self):
        self.events.append("ready")

    def frame_ended(self):
        self.events.append("frame")

    def program_ending(self):
        self.events.append("ending")


class _ThreadJournal(ThreadHooks):
    def __init__(self, journal, context):
        super().__init__()
        self._journal = journal
        self._context = context

    def wait(self, wait):
        self._journal.on_wait(self._context, wait)
        super().wait(wait)

    def printed(self, text):
        self._journal.events.append(f"printed {text}")

    def thread_ended(self):
        self._journal.events.append(f"ended {self._context.name}")


@dataclass
class Finished:
    code: int
    output: list[str]
    errors: str


def write_script(folder, text, name="main.gd"):
    path = folder / name
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    return path


def run_program(folder, text, **options):
    stdout, stderr = io.StringIO(), io.StringIO()
    file = write_script(folder, text)
    code = Program(Options(file, stdout=stdout, stderr=stderr, **options)).run()
    return Finished(code, stdout.getvalue().splitlines(), stderr.getvalue())
