"""The tables of the terminal's pages, from the commands and their reports."""

from __future__ import annotations

import inspect
import types
import typing
from collections.abc import Iterator
from itertools import groupby

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.commands import TABLE
from scriptdbg_protocol.schema import Struct
from tools.reference.markdown import heading, row, summary

_JSON_TYPES = {int: "integer", float: "number", str: "string", bool: "boolean", typing.Any: "any"}


def _commands() -> Iterator[str]:
    for group, commands in groupby(TABLE.commands, lambda command: command.topic.group):
        yield from ("", f"### {group}", "", *heading("Command", "Also", "What it does"))
        for command in commands:
            topic = command.topic
            aliases = ", ".join(f"`{alias}`" for alias in topic.aliases)
            yield row(f"`{command.usage}`", aliases, f"{topic.summary} {topic.details}".strip())
    yield ""


def _types() -> Iterator[str]:
    yield from heading("`type`", "Fields", "Meaning")
    for report in reports.Report.__subclasses__():
        yield _shape(f"`{report.TYPE}`", report)


def _structures() -> Iterator[str]:
    yield from heading("Structure", "Fields", "Notes")
    for struct in Struct.__subclasses__():
        if struct.__module__.startswith(reports.__name__) and struct is not reports.Report:
            yield _shape(struct.__name__, struct)


def _shape(title: str, struct: type[Struct]) -> str:
    hints = typing.get_type_hints(struct)
    fields = (f"`{name}` {_json_type(hints[name])}" for name in inspect.get_annotations(struct))
    return row(title, ", ".join(fields), summary(struct))


def _json_type(hint: typing.Any) -> str:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is tuple:
        return f"[{_json_type(arguments[0])}]"
    if origin in (types.UnionType, typing.Union):
        return f"{_json_type(arguments[0])}?"
    return _JSON_TYPES.get(hint) or hint.__name__


COMMAND_PARTS = {"commands": _commands}
JSON_PARTS = {"types": _types, "structures": _structures}
