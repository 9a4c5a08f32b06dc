"""Reading the small parts of a graph's JSON: names, types, values and declarations."""

from __future__ import annotations

import math
import re
from collections.abc import Callable as Function
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Final

from scriptdbg_vm.graphs.document import JsonList, JsonObject
from scriptdbg_vm.graphs.model import at
from scriptdbg_vm.graphs.source import GraphSource
from scriptdbg_vm.graphs.wording import shown, suggestion
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.syntax.lexer import KEYWORDS
from scriptdbg_vm.syntax.source import CompileError, is_script
from scriptdbg_vm.values.numbers import INT_MAX, INT_MIN

NOTES: Final = ("comment", "meta")
"""Keys that may hold anything, and mean nothing."""
CONSTRUCTED: Final = (
    *("Vector2", "Vector2i", "Vector3", "Vector3i", "Rect2", "Rect2i", "Color"),
    *("StringName", "NodePath"),
)
_MOST_PARTS = 16
_TAGS = (*CONSTRUCTED, "Dictionary", "Script")
_TYPE = re.compile(r"([\w.]+)(?:\[ *([\w.]+) *(?:, *([\w.]+) *)?\])?")


class Constructed(ast.Call):
    """A value such as a Vector2, which must be made without fail as the graph is compiled."""


class Refused(Exception):
    """Its text goes on from the name of what is refused."""


@dataclass(slots=True)
class _Blame:
    """Makes a problem of a refusal. Each node needs several, and a generator would be slow."""

    fields: Fields
    position: int
    what: str

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, Refused):
            self.fields.problem(self.position, f"{self.what} {error}")
        return isinstance(error, Refused)


class Fields:
    """Problems are collected, and reading goes on past them."""

    def __init__(self, source: GraphSource) -> None:
        self.source = source
        self.errors: list[CompileError] = []

    def problem(self, position: int, message: str) -> None:
        self.errors.append(self.source.error(message, position))

    def reading(self, position: int, what: str) -> _Blame:
        return _Blame(self, position, what)

    def mapping(self, value: object, keys: Collection[str] | None = None) -> JsonObject:
        """With `keys`, it may have no others but notes."""
        if not isinstance(value, JsonObject):
            raise Refused(f"must be an object, not {shown(value)}.")
        for key in value.repeated:
            self.problem(value.start, f"The key {shown(key)} is given twice.")
        for key in value:
            if keys is not None and key not in keys and key not in NOTES:
                hint = suggestion(key, (*keys, *NOTES))
                self.problem(value.start, f"Unknown key {shown(key)}.{hint}")
        return value

    def variables(self, value: object, position: int) -> tuple[ast.Variable, ...]:
        found = []
        for name, entry in self.mapping(value).items():
            start = entry.start if isinstance(entry, JsonObject) else position
            variable = ast.Variable(name, None, False, None, **at(start))
            with self.reading(start, f"The variable {shown(name)}"):
                identifier(name)
                found.append(variable)
                if not isinstance(entry, JsonObject):
                    raise Refused(
                        f'must be like {{"type": "int", "value": 3}}, not {shown(entry)}.'
                    )
                if "type" in self.mapping(entry, ("type", "value")):
                    variable.type = type_name(entry["type"], start)
                if "value" in entry:
                    variable.value = self.literal(entry["value"], start)
        return tuple(found)

    def literal(self, value: object, position: int) -> ast.Expression:
        place = at(position)
        match value:
            case int() if not INT_MIN <= value <= INT_MAX:
                raise Refused("has an integer that does not fit 64 bits.")
            case float() if not math.isfinite(value):
                raise Refused('has a number that is not finite. A "get" node can give INF or NAN.')
            case None | bool() | int() | float() | str():
                return ast.Literal(value, **place)
            case list():
                return ast.ArrayLiteral(tuple(self.literal(x, position) for x in value), **place)
        tagged = self.mapping(value)
        tag, content = next(iter(tagged.items())) if len(tagged) == 1 else ("", None)
        if tag in CONSTRUCTED:
            parts = content if isinstance(content, list) else [content]
            arguments = tuple(self.literal(each, position) for each in parts)
            return Constructed(ast.Name(tag, **place), arguments, **place)
        if tag == "Dictionary":
            entries = tuple(
                (ast.Literal(key, **place), self.literal(each, position))
                for key, each in self.mapping(content).items()
            )
            return ast.DictionaryLiteral(entries, **place)
        if tag == "Script":
            return ast.Preload(ast.Literal(text(content), **place), **place)
        if "from" in tagged:
            raise Refused('has a "from" where no wire can go. A wire is just {"from": "node.pin"}.')
        raise Refused(
            f"is no value: {shown(value)}. An object names one type, as in "
            f'{{"Vector2": [1, 2]}} or {{"Dictionary": {{}}}}.{tag and suggestion(tag, _TAGS)}'
        )


def text(value: object) -> str:
    if not (isinstance(value, str) and value and value.isprintable()):
        raise Refused(f"must be a line of text, not {shown(value)}.")
    return value


def flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise Refused(f"must be true or false, not {shown(value)}.")
    return value


def identifier(value: object) -> str:
    """A name that GDScript, and so a debugger's expression, can spell."""
    if not (isinstance(value, str) and value.isidentifier()):
        raise Refused(f"must be a name of letters, digits and underscores, not {shown(value)}.")
    if value in KEYWORDS:
        raise Refused(f"cannot be called {shown(value)}, which is a keyword of GDScript.")
    return value


def dotted(value: object) -> str:
    if not (isinstance(value, str) and all(map(str.isidentifier, value.split(".")))):
        raise Refused(f'must be a name such as "speed" or "position.x", not {shown(value)}.')
    if value.count(".") >= _MOST_PARTS:
        raise Refused(f"has more than {_MOST_PARTS} parts.")
    return value


def class_or_path(value: object) -> str:
    if is_script(text(value)):
        return str(value)
    try:
        return dotted(value)
    except Refused:
        raise Refused(f"must name a class, a script or a graph, not {shown(value)}.") from None


def type_name(value: object, position: int) -> ast.TypeName:
    match = _TYPE.fullmatch(value) if isinstance(value, str) else None
    if match is None or "void" in match.groups():
        raise Refused(f'needs a type such as "int" or "Array[String]", not {shown(value)}.')
    outer, *inner = (tuple(each.split(".")) for each in match.groups() if each)
    elements = tuple(ast.TypeName(each, **at(position)) for each in inner)
    return ast.TypeName(outer, elements, **at(position))


def names(value: object, read: Function[[Any], str] = identifier) -> tuple[str, ...]:
    """A list of names, none of them twice."""
    if not isinstance(value, JsonList):
        raise Refused(f"must be a list, not {shown(value)}.")
    found: dict[str, None] = {}
    for name in map(read, value):
        if name in found:
            raise Refused(f"has {shown(name)} twice.")
        found[name] = None
    return tuple(found)


def parameters(value: object, position: int) -> tuple[ast.Parameter, ...]:
    """Each is `name` or `name: Type`."""
    found = names(value, lambda each: identifier(text(each).partition(":")[0].strip()))
    assert isinstance(value, list)
    types = (
        type_name(each.partition(":")[2].strip(), position) if ":" in each else None
        for each in value
    )
    return tuple(
        ast.Parameter(name, declared, False, None, **at(position))
        for name, declared in zip(found, types, strict=True)
    )


def point(value: Any) -> tuple[float, float]:
    match value:
        case [x, y] if all(type(each) in (int, float) and abs(each) <= 1e9 for each in (x, y)):
            return float(x), float(y)
    raise Refused(f"must be two numbers, as in [120, 40], not {shown(value)}.")
