"""What users type: the command line, the terminal's commands and an editor's launch arguments."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from scriptdbg.cli import main
from scriptdbg_editor.terminal.commands import TABLE

_EXTENSION = Path(__file__).parents[2] / "editor_client" / "vscode" / "package.json"


def facts() -> Iterator[tuple[str, Iterable[str]]]:
    yield from _command_line("scriptdbg", main)
    for command in TABLE.commands:
        yield f"terminal {command.name}", command.topic.aliases
    (debugger,) = json.loads(_EXTENSION.read_text("utf-8"))["contributes"]["debuggers"]
    for request, schema in debugger["configurationAttributes"].items():
        demands = (f"!{name}" for name in schema.get("required", ()))
        yield f"dap {request}", [*schema["properties"], *demands]


def _command_line(path: str, command: click.Command) -> Iterator[tuple[str, Iterable[str]]]:
    yield f"$ {path}", _parameters(command)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            if (each := command.get_command(context, name)) and not each.hidden:
                yield from _command_line(f"{path} {name}", each)


def _parameters(command: click.Command) -> Iterator[str]:
    arguments: list[click.Parameter]
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.params:
        if isinstance(each, click.Option):
            name, spellings = each.opts[0], [] if each.hidden else [*_spellings(each)]
        else:
            name = f"argument {arguments.index(each) + 1}"
            spellings = [name]
        yield from spellings
        if each.required:
            yield f"!{name}"


def _spellings(option: click.Option) -> Iterator[str]:
    for flag in (*option.opts, *option.secondary_opts):
        if isinstance(option.type, click.Choice):
            yield from (f"{flag} {choice}" for choice in option.type.choices)
        else:
            yield flag if option.is_flag or option.count else f"{flag} VALUE"
