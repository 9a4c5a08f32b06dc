"""Runs GDScript in this process, with no engine, and collects what it prints and reports."""

import io
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.hooks import Hooks, ThreadHooks
from scriptdbg_vm.runtime.machine import Machine


class Reported(NamedTuple):
    kind: str
    text: str
    file: str
    """The file's name, without its folder."""
    line: int


@dataclass
class Outcome:
    output: list[str] = field(default_factory=list)
    diagnostics: list[Reported] = field(default_factory=list)
    result: Any = None
    stderr: str = ""


class ThreadRecorder(ThreadHooks):
    def __init__(self, recorder, context):
        super().__init__()
        self.recorder = recorder
        self.context = context

    def printed(self, text):
        self.recorder.output.extend(text.split("\n"))

    def diagnosed(self, diagnostic):
        frames = self.context.frames
        place = (frames[-1].code.script.path.name, frames[-1].line) if frames else ("", 0)
        self.recorder.diagnostics.append(Reported(diagnostic.kind, diagnostic.text, *place))


class Recorder(Hooks):
    """Collects the output lines and the diagnostics of every thread."""

    thread_hooks = ThreadRecorder

    def __init__(self):
        self.output = []
        self.diagnostics = []

    def thread_started(self, context):
        return self.thread_hooks(self, context)


def reported_errors(errors):
    return [Reported("compile_error", e.message, Path(e.source.name).name, e.line) for e in errors]


def run_file(path, *, classes=(), hooks=None, stubs=(), function="test"):
    """Make an instance of a script and call its `test()`. Any `hooks` must be a Recorder."""
    recorder, stderr = hooks or Recorder(), io.StringIO()
    machine = Machine(
        Path(path),
        classes=classes,
        hooks=recorder,
        stubs=stubs,
        stdout=io.StringIO(),
        stderr=stderr,
    )
    try:
        script = machine.loader.compile(Path(path))
    except CompileFailed as failure:
        return Outcome(diagnostics=reported_errors(failure.errors))
    main = machine.main
    main.begin()
    try:
        recorder.program_ready()
        main.run(machine.loader.initialize(main))
        instance = main.call(script.main_class.method("new"))
        result = None if instance is None else main.call(instance.method(function))
        machine.flush_deferred(main)
    finally:
        main.end()
    return Outcome(recorder.output, recorder.diagnostics, result, stderr.getvalue())


def write_files(folder, files):
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def run_source(text, files=None, **options):
    """Like `run_file`, for a main.gd with this text and other `files` beside it."""
    with tempfile.TemporaryDirectory() as folder:
        write_files(folder, {"main.gd": text, **(files or {})})
        return run_file(Path(folder, "main.gd"), **options)
