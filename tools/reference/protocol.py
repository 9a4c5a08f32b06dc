"""The tables of docs/protocol.md, from the message definitions."""

from __future__ import annotations

import typing
from collections.abc import Callable, Iterator

from scriptdbg_protocol import (
    builds,
    console,
    diagrams,
    events,
    findings,
    measuring,
    profiling,
    replies,
    requests,
    snapshots,
    structs,
    tapes,
    tracing,
    watching,
)
from scriptdbg_protocol.message import Event, Message, Reply, Request
from scriptdbg_protocol.schema import Struct, field_specs
from tools.reference.markdown import heading, row, summary

_MODULES = (
    *(requests, replies, events, structs, findings, watching, tracing, tapes),
    *(measuring, profiling, console, snapshots, diagrams, builds),
)
_WIRE_TYPES = {
    int: "int",
    float: "float",
    str: "str",
    bool: "bool",
    bytes: "bin",
    typing.Any: "any",
}


def _requests() -> Iterator[str]:
    yield from heading("Request", "Fields", "Reply", "Meaning", "Python class")
    for kind in defined(Request):
        if issubclass(kind, Request) and "NAME" in vars(kind):
            reply = f"`{kind.reply_type().NAME}`"
            fields = _fields(kind, mark_optional=True)
            yield row(f"`{kind.NAME}`", fields, reply, summary(kind), _class(kind))


def _table(title: str, base: type[Struct]) -> Iterator[str]:
    yield from heading(title, "Fields", "Meaning", "Python class")
    for kind in defined(base):
        name = kind.NAME if issubclass(kind, Message) else kind.__name__
        yield row(f"`{name}`", _fields(kind, is_sent_by_clients(kind)), summary(kind), _class(kind))


def _class(kind: type[Struct]) -> str:
    return f"`{kind.__module__.removeprefix('scriptdbg_protocol.')}.{kind.__name__}`"


def defined(base: type[Struct]) -> list[type[Struct]]:
    """`Struct` stands for those that are no message."""
    return [
        each
        for module in _MODULES
        for each in vars(module).values()
        if isinstance(each, type) and each.__module__ == module.__name__
        if issubclass(each, base) and issubclass(each, Message) == (base is not Struct)
    ]


def is_sent_by_clients(kind: type[Struct]) -> bool:
    return kind in (structs.BreakpointOptions, structs.LineBreakpoint)


def _fields(kind: type[Struct], mark_optional: bool) -> str:
    """A target leaves out only what is null, where a client may leave out what has a default."""
    shown = []
    for name, annotation, required in field_specs(kind):
        default = getattr(kind, name, None)
        is_optional = not required and (mark_optional or default is None)
        suffix = f" = {str(default).lower()}" if is_optional and default is not None else ""
        shown.append(f"`{name}{'?' * is_optional}` {_wire_type(annotation)}{suffix}")
    return ", ".join(shown)


def _wire_type(annotation: typing.Any) -> str:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is tuple:
        return f"[{_wire_type(arguments[0])}]"
    if origin is typing.Literal:
        return " | ".join(arguments)
    return _WIRE_TYPES.get(annotation) or annotation.__name__


PARTS: dict[str, Callable[[], Iterator[str]]] = {
    "requests": _requests,
    "replies": lambda: _table("Reply", Reply),
    "events": lambda: _table("Event", Event),
    "structures": lambda: _table("Structure", Struct),
}
