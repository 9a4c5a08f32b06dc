"""How values print."""

import math
from collections.abc import Callable as Function
from collections.abc import Iterable, Iterator
from types import NoneType
from typing import TypeAlias

from scriptdbg_vm.values.calls import Call, Steps
from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.containers import MAX_DEPTH, BaseArray, Dictionary
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.geometry import FLOAT_VECTORS, INT_VECTORS, RECTS
from scriptdbg_vm.values.names import NodePath, StringName
from scriptdbg_vm.values.objects import NULL_OBJECT, Callable, Object

Describe: TypeAlias = Function[[Object], str]

ESCAPES = str.maketrans(
    {plain: "\\" + code for plain, code in zip("\\\a\b\f\n\r\t\v'\"", "\\abfnrtv'\"", strict=True)}
)
_QUOTE_PREFIXES = {str: "", StringName: "&", NodePath: "^"}


def fixed(number: float, decimals: int) -> str:
    """Write at most `decimals` decimals, with no trailing zero but one right after the point."""
    text = f"{number:.{decimals}f}"
    if "." not in text:
        return text
    text = text.rstrip("0")
    return text + "0" if text.endswith(".") else text


def float_text(number: float, decimals: int = 14) -> str:
    """Write a float with no exponent, giving up a decimal for each digit beyond the first."""
    if not math.isfinite(number) or number.is_integer():
        return f"{number + 0.0:.1f}"  # Adding zero drops the sign of -0.0.
    if abs(number) > 10:
        decimals -= math.floor(math.log10(abs(number)))
    return fixed(number, decimals if decimals >= 0 else 6)


def _parenthesised(parts: Iterable[str]) -> str:
    return f"({', '.join(parts)})"


SIMPLE_TEXT: dict[type, Function[[Value], str]] = {
    NoneType: lambda _: "<null>",
    bool: lambda flag: "true" if flag else "false",
    int: str,
    float: float_text,
    str: str,
    StringName: str,
    NodePath: lambda path: path.text,
    Color: lambda color: _parenthesised(fixed(channel, 4) for channel in color),
    **dict.fromkeys(FLOAT_VECTORS, lambda v: _parenthesised(float_text(c, 6) for c in v)),
    **dict.fromkeys(INT_VECTORS, lambda v: _parenthesised(map(str, v))),
    **dict.fromkeys(RECTS, lambda r: f"[P: {to_text(r.position)}, S: {to_text(r.size)}]"),
}
"""The writers for the types that can hold no object."""


def describe_natively(instance: Object) -> str:
    if instance.freed and instance is not NULL_OBJECT:
        return "<Freed Object>"
    return instance.describe()


def to_text(value: Value, describe: Describe = describe_natively) -> str:
    """Return what `print` shows for a value."""
    write = SIMPLE_TEXT.get(type(value))
    if write is not None:
        return write(value)
    if isinstance(value, (BaseArray, Dictionary)):
        return "".join(pieces(value, describe))
    text: str = describe(value) if isinstance(value, Object) else value.describe()
    return text


def quoted(value: Value, describe: Describe = describe_natively) -> str:
    """Return what `print` shows for a value inside a container."""
    prefix = _QUOTE_PREFIXES.get(type(value))
    text = to_text(value, describe)
    return text if prefix is None else f'{prefix}"{text.translate(ESCAPES)}"'


def pieces(
    value: Value, describe: Describe, limit: int | None = None, enclosing: tuple[object, ...] = ()
) -> Iterator[str]:
    """Write `quoted(value)` bit by bit, reading at most `limit` items of a container or string."""
    if not isinstance(value, (BaseArray, Dictionary)):
        yield quoted(type(value)(value[:limit]) if isinstance(value, str) else value, describe)
    elif len(enclosing) > MAX_DEPTH or value in enclosing:
        yield "[...]" if isinstance(value, BaseArray) else "{ ... }"
    elif isinstance(value, BaseArray):
        yield "["
        for index, item in enumerate(value.items[:limit]):
            yield ", " if index else ""
            yield from pieces(item, describe, limit, (*enclosing, value))
        yield "]"
    else:
        yield "{ "
        for index, (key, item) in enumerate(value.pairs(0, limit)):
            yield ", " if index else ""
            yield from pieces(key, describe, limit, (*enclosing, value))
            yield ": "
            yield from pieces(item, describe, limit, (*enclosing, value))
        yield " }"


def scripted(render: Function[[Describe], str], then: Function[[str], Value] = str) -> Value:
    """Return `then(render(...))`, with each object shown by its `_to_string`.

    Rendering cannot call script, so a first pass only notes the objects that have that method.
    Usually there are none and its text stands. Otherwise the result is a generator, which calls
    them in order and renders again.
    """
    methods: list[tuple[Object, Callable]] = []

    def note(instance: Object) -> str:
        if instance and (method := instance.to_string_method()) is not None:
            methods.append((instance, method))
        return describe_natively(instance)

    text = render(note)
    return _render_again(methods, render, then) if methods else then(text)


def _render_again(
    methods: list[tuple[Object, Callable]],
    render: Function[[Describe], str],
    then: Function[[str], Value],
) -> Steps:
    texts: dict[int, list[str]] = {}
    for instance, method in methods:
        text = yield Call(method, ())
        if isinstance(text, str):
            texts.setdefault(id(instance), []).append(text)

    def recall(instance: Object) -> str:
        waiting = texts.get(id(instance))
        return waiting.pop(0) if waiting else describe_natively(instance)

    return then(render(recall))


def join_texts(
    separator: str, values: Iterable[Value], then: Function[[str], Value] = str
) -> Value:
    """Join the printed forms of some values, as `scripted` does."""
    return scripted(lambda describe: separator.join([to_text(v, describe) for v in values]), then)
