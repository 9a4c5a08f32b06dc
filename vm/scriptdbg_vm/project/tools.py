"""Looking at scripts without running them."""

from __future__ import annotations

import os
from pathlib import Path

from scriptdbg_vm.bytecode import disassembler
from scriptdbg_vm.compiler.problems import CompileFailed, in_order
from scriptdbg_vm.project.index import scripts_in, walk
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.syntax.source import CompileError, Source
from scriptdbg_vm.values.errors import ScriptError


def find_scripts(path: Path) -> list[Path]:
    """List the scripts in a folder, at any depth. A file stands for itself."""
    return list(scripts_in(walk(path))) if os.path.isdir(path) else [path]


def check(machine: Machine, path: Path) -> list[CompileError]:
    """List every problem in a script or a folder of them, in all they need, and in autoloads."""
    errors = []
    try:
        with machine.loader.compiling() as compilation:
            for each in find_scripts(path):
                try:
                    compilation.open(Path(os.path.realpath(each)))
                except ScriptError as error:
                    errors.append(CompileError(error.text, Source(str(each), ""), 1, 1))
            for autoload in machine.loader.autoloads:
                machine.loader.open_autoload(compilation, autoload)
    except CompileFailed as failure:
        errors += failure.errors
    return in_order(errors)


def disassemble(machine: Machine, path: Path) -> str:
    """Raises what `Loader.compile` does."""
    return disassembler.disassemble(machine.loader.compile(path))
