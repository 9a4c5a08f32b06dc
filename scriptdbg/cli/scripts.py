"""`scriptdbg check` and `scriptdbg disasm`: looking at scripts without running them."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from scriptdbg.cli.options import BadInput, file_argument, stubs_option


@click.command()
@stubs_option
@click.argument("path", metavar="DIR", type=click.Path(exists=True, path_type=Path))
def check(stubs: tuple[Path, ...], path: Path) -> None:
    """List all that the VM would refuse in a folder or a script.

    The exit code is 2 if there is anything.
    """
    from scriptdbg_vm.engine.catalog import new_machine
    from scriptdbg_vm.project import tools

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


@click.command()
@stubs_option
@file_argument
def disasm(stubs: tuple[Path, ...], file: Path) -> None:
    """Show a script's bytecode."""
    from scriptdbg_vm.compiler.problems import CompileFailed
    from scriptdbg_vm.engine.catalog import new_machine
    from scriptdbg_vm.project import tools
    from scriptdbg_vm.values.errors import ScriptError

    try:
        click.echo(tools.disassemble(new_machine(file, stubs=stubs), file))
    except ScriptError as error:
        raise BadInput(error.text) from None
    except CompileFailed as failure:
        click.echo(str(failure), err=True)
        sys.exit(BadInput.exit_code)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
