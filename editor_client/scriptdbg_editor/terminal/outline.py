"""Where a source declares its functions, classes and members.

It goes by indentation, which serves both languages, and any Python newer than ours.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from scriptdbg_editor.text import split_lines

_DECLARATION = re.compile(r"(?:static\s+|async\s+)?(func|def|class)\s+(\w+)")
_CLASS_NAME = re.compile(r"^class_name\s+(\w+)", re.MULTILINE)
_VARIABLE = re.compile(r"(?:@\w+(?:\(.*?\))?\s+)*(?:static\s+)?var\s+(\w+)")
_ASSIGNED_TO_SELF = re.compile(r"\bself\.(\w+)\s*(?::[^=]+)?=(?!=)")
_LONG_STRING = re.compile(r'"""[\s\S]*?"""|' r"'''[\s\S]*?'''")


@dataclass
class Declaration:
    name: str
    """With the names of those around it, as in `Class.method`."""
    is_class: bool
    first: int
    last: int

    def is_named(self, name: str) -> bool:
        return f".{self.name}".endswith(f".{name}")


def outline(text: str) -> list[Declaration]:
    """In the order of their first lines."""
    found: list[Declaration] = []
    around: list[tuple[int, Declaration]] = []
    for number, indent, code in _code_lines(text):
        while around and indent is not None and indent <= around[-1][0]:
            around.pop()
        for _, each in around:
            each.last = number
        if indent is not None and (match := _DECLARATION.match(code)):
            name = f"{around[-1][1].name}.{match[2]}" if around else match[2]
            found.append(Declaration(name, match[1] == "class", number, number))
            around.append((indent, found[-1]))
    return found


def members(text: str, file_stem: str) -> list[str]:
    """Each `Class.member` that a source seems to have. A script is a class, named or not."""
    declared = outline(text)
    own = _CLASS_NAME.search(text)
    found: list[str] = []
    for number, _, code in _code_lines(text):
        around = [each for each in declared if each.first <= number <= each.last]
        classes = [each.name.rpartition(".")[2] for each in around if each.is_class]
        is_in_function = bool(around) and not around[-1].is_class
        if is_in_function and classes:
            found += (f"{classes[-1]}.{name}" for name in _ASSIGNED_TO_SELF.findall(code))
        elif not is_in_function and (variable := _VARIABLE.match(code)):
            found.append(
                f"{classes[-1] if classes else own[1] if own else file_stem}.{variable[1]}"
            )
    return found


def graph_members(text: str, file_stem: str) -> list[str]:
    """Each `Class.variable` of a graph, or none if its text is no graph's."""
    with suppress(ValueError, RecursionError):
        match json.loads(text):
            case {"variables": dict(variables), **rest}:
                return [f"{rest.get('class_name', file_stem)}.{name}" for name in variables]
    return []


def _code_lines(text: str) -> Iterator[tuple[int, int | None, str]]:
    """Each with its number, and its indentation unless it only goes on from the one before."""
    without_strings = _LONG_STRING.sub(lambda match: '""' + "\n)" * match[0].count("\n"), text)
    for number, line in enumerate(split_lines(without_strings), 1):
        if (code := line.lstrip()) and not code.startswith("#"):
            yield number, None if code[0] in ")]}" else len(line) - len(code), code
