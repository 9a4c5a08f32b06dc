"""`scriptdbg check` and `scriptdbg disasm`: looking at scripts without running them."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from scriptdbg.cli.flags import file_argument, stubs_option
from scriptdbg.cli.help import Command
from scriptdbg.cli.options import BadInput


@click.command(cls=Command)
@stubs_option
@click.argument("path", type=click.Path(exists=True, path_type=Path))
def check(stubs: tuple[Path, ...], path: Path) -> None:
    """List the GDScript that scriptdbg cannot run, and why.

    PATH is a folder, a script or a graph. The exit code is 2 if there is anything to list.
    """
    from scriptdbg_vm.engine.catalog import new_machine
    from scriptdbg_vm.project import tools

    _refuse_python(path)
    if not tools.find_scripts(path):
        raise BadInput(f"There are no scripts in {path}.")
    problems = tools.check(new_machine(path, stubs=stubs), path)
    for problem in problems:
        click.echo(str(problem))
    files = len({problem.source.name for problem in problems})
    click.echo(
        f"{_count(len(problems), 'problem')} in {_count(files, 'file')}."
        if problems
        else "No problems."
    )
    sys.exit(BadInput.exit_code if problems else 0)


@click.command(cls=Command)
@stubs_option
@file_argument
def disasm(stubs: tuple[Path, ...], file: Path) -> None:
    """Show the bytecode of a GDScript file or a graph."""
    from scriptdbg_vm.compiler.problems import CompileFailed
    from scriptdbg_vm.engine.catalog import new_machine
    from scriptdbg_vm.project import tools
    from scriptdbg_vm.values.errors import ScriptError

    _refuse_python(file)
    try:
        click.echo(tools.disassemble(new_machine(file, stubs=stubs), file))
    except ScriptError as error:
        raise BadInput(error.text) from None
    except CompileFailed as failure:
        click.echo(str(failure), err=True)
        sys.exit(BadInput.exit_code)


def _refuse_python(path: Path) -> None:
    if path.suffix == ".py" and path.is_file():
        raise BadInput(f"{path} is Python, and this command reads only GDScript and graphs.")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
