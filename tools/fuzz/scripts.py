"""What the targets that compile and run script share."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Any, cast

from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.engine.catalog import CLASSES
from scriptdbg_vm.engine.launch import UsageError
from scriptdbg_vm.engine.program import Options
from scriptdbg_vm.library import catalog
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.syntax.lexer import KEYWORDS
from tools.fuzz.target import shown

INTERNAL_ERROR = "Internal error"
"""How the VM reports an exception of Python's."""
WORDS = (
    *KEYWORDS,
    *catalog.FUNCTIONS,
    *(name for table in catalog.METHODS.values() for name in table),
    *(name for native in CLASSES for name in (native.name, *native.methods)),
    *("INF", "NAN", "0", "1e308", "1e999", "9223372036854775807", "0x", "0b1", "9" * 5000, "1_"),
    *('""', '"""', '"\\u0000"', '"\\U10FFFF"', '"\\ud800"', '"%"', '"%*.*f"', '"{0}"', '"²"'),
    *("**", "<<", ">>=", "**=", "..", "...", "->", "$", "\\\n", "é"),
)

_MOST_FRAMES = 80


def quiet() -> dict[str, Any]:
    """Options for a program that leaves our standard streams alone."""
    return {"stdout": io.StringIO(), "stderr": io.StringIO(), "has_input": False}


def refusal(failure: CompileFailed) -> str:
    for error in failure.errors:
        assert 1 <= error.line <= len(error.source.lines), f"no such line: {error}"
        assert error.column >= 1, f"no such column: {error}"
    return shown(failure)


def compile_and_run(path: Path) -> str | None:
    """What compiles must also be sound code, which only running it shows."""
    call = "test" if b"func test()" in path.read_bytes() else None
    program = SeededProgram(Options(path, call=call, **quiet()))
    try:
        program.machine.loader.compile(path)
    except CompileFailed as failure:
        return refusal(failure)
    run_briefly(program)
    return None


def run_briefly(program: SeededProgram, statements: int = 200) -> None:
    try:
        program.compile()
    except UsageError:
        return
    program.last_frame = min(program.last_frame, _MOST_FRAMES)
    program.scheduler.cut_at(min(program.scheduler.cut, statements))
    program.run()
    program.scheduler.join_threads()
    stderr = cast(io.StringIO, program.options.stderr)
    _, found, rest = stderr.getvalue().partition(INTERNAL_ERROR)
    assert not found, found + rest[:300]
