"""The generated parts of docs/terminal.md.

To bring them up to date: python -m scriptdbg_editor.terminal.reference docs/terminal.md
"""

from __future__ import annotations

import inspect
import re
import sys
import types
import typing
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.commands import TABLE
from scriptdbg_protocol.schema import Struct

_JSON_TYPES = {int: "integer", str: "string", bool: "boolean", typing.Any: "any"}


def refreshed(page: str) -> str:
    """The page, with what lies between each pair of markers made afresh."""
    parts = {"commands": _commands, "types": _types, "structures": _structures}
    return re.sub(
        r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)",
        lambda match: match[1] + "".join(f"{row}\n" for row in parts[match[2]]()) + match[3],
        page,
        flags=re.DOTALL,
    )


def _commands() -> Iterator[str]:
    for group, commands in groupby(TABLE.commands, lambda command: command.topic.group):
        yield from ("", f"### {group}", "", _row("Command", "Also", "What it does"), _rule(3))
        for command in commands:
            topic = command.topic
            aliases = ", ".join(f"`{alias}`" for alias in topic.aliases)
            yield _row(f"`{command.usage}`", aliases, f"{topic.summary} {topic.details}".strip())
    yield ""


def _types() -> Iterator[str]:
    yield from (_row("`type`", "Fields", "Meaning"), _rule(3))
    for report in reports.Report.__subclasses__():
        yield _shape(f"`{report.TYPE}`", report)


def _structures() -> Iterator[str]:
    yield from (_row("Structure", "Fields", "Notes"), _rule(3))
    for struct in Struct.__subclasses__():
        if struct.__module__ == reports.__name__ and struct is not reports.Report:
            yield _shape(struct.__name__, struct)


def _shape(title: str, struct: type[Struct]) -> str:
    hints = typing.get_type_hints(struct)
    fields = (f"`{name}` {_json_type(hints[name])}" for name in inspect.get_annotations(struct))
    return _row(title, ", ".join(fields), " ".join((struct.__doc__ or "").split()))


def _json_type(hint: typing.Any) -> str:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is tuple:
        return f"[{_json_type(arguments[0])}]"
    if origin in (types.UnionType, typing.Union):
        return f"{_json_type(arguments[0])}?"
    return _JSON_TYPES.get(hint) or hint.__name__


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _rule(count: int) -> str:
    return _row(*["---"] * count)


if __name__ == "__main__":
    file = Path(sys.argv[1])
    file.write_text(refreshed(file.read_text("utf-8")), "utf-8")
