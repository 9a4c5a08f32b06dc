"""The language suite: each script under scripts/ says what it should print and report.

A script that extends a Node or a SceneTree runs under the main loop. Any other is instantiated
and its `test()` is called. Files named `_*.gd` are only loaded by others.

All `# out: TEXT` comments, in file order, are the whole output. `# warning:`, `# error:`,
`# script_error:`, `# assert:` and `# compile_error:` sit on the line that is blamed, and give part
of the message. Any other diagnostic fails the test.
"""

import io
import re
from pathlib import Path

import pytest

from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.engine.program import Options, Program
from scriptdbg_vm.seeded.program import SeededProgram
from tests.support.gdscript import Recorder, reported_errors

ROOT = Path(__file__).parent / "scripts"
SCRIPTS = sorted(path for path in ROOT.glob("*/*.gd") if not path.name.startswith("_"))

OUTPUT = re.compile(r"# out: ?(.*)")
DIAGNOSTIC = re.compile(r"# (warning|error|script_error|assert|compile_error): (.*)")
MAIN_LOOP = re.compile(r"^extends (Node|Node2D|SceneTree)$", re.MULTILINE)


def run(path, source, program):
    recorder = Recorder()
    call = None if MAIN_LOOP.search(source) else "test"
    options = Options(path, call=call, hooks=recorder, stdout=io.StringIO(), stderr=io.StringIO())
    try:
        program(options).run()
    except CompileFailed as failure:
        return [], reported_errors(failure.errors)
    return recorder.output, recorder.diagnostics


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: f"{path.parent.name}/{path.stem}")
@pytest.mark.parametrize(
    "program",
    [Program, pytest.param(SeededProgram, marks=pytest.mark.slow)],
    ids=["free", "seeded"],
)
def test_script(path, program):
    source = path.read_text(encoding="utf-8")
    expected = {
        (number, found[1]): found[2]
        for number, line in enumerate(source.split("\n"), 1)
        if (found := DIAGNOSTIC.search(line))
    }
    assert expected or OUTPUT.search(source), "the script expects nothing"

    output, diagnostics = run(path, source, program)

    def foreseen(each):
        part = expected.get((each.line, each.kind))
        return each.file == path.name and part is not None and part in each.text

    assert [each for each in diagnostics if not foreseen(each)] == []
    assert sorted((each.line, each.kind) for each in diagnostics) == sorted(expected)
    assert output == OUTPUT.findall(source)
