"""What programs exchange with us: the wire's messages and the terminal's `--json` objects."""

from __future__ import annotations

import typing
from collections.abc import Iterable, Iterator

from scriptdbg_editor.terminal import reports
from scriptdbg_protocol.message import Message, Request
from scriptdbg_protocol.schema import Struct, field_specs
from tools.reference import protocol


def facts() -> Iterator[tuple[str, Iterable[str]]]:
    for kind in (*protocol.defined(Message), *protocol.defined(Struct)):
        if not issubclass(kind, Message) or "NAME" in vars(kind):
            yield f"{kind.__module__}.{kind.__name__}", _wire_facts(kind)
    for report in reports.Report.__subclasses__():
        yield f"json {report.TYPE}", _json_fields(report)


def _wire_facts(kind: type[Struct]) -> Iterator[str]:
    if issubclass(kind, Message):
        yield f"named {kind.NAME}"
    if issubclass(kind, Request):
        yield f"gives {kind.reply_type().NAME}"
    is_sent = issubclass(kind, Request) or protocol.is_sent_by_clients(kind)
    for name, annotation, required in field_specs(kind):
        yield from (f"{name}: {each}" for each in _forms(annotation))
        if required and is_sent:
            yield f"!{name}"
        elif is_sent:
            yield f"{name}={getattr(kind, name)!r}"
        elif required or getattr(kind, name) is not None:
            yield f"{name} always"


def _json_fields(struct: type[Struct], prefix: str = "") -> Iterator[str]:
    """The names of nested structures are in no output, so their fields are given by path."""
    for name, annotation, _ in field_specs(struct):
        item = typing.get_args(annotation)[0] if _is_list(annotation) else annotation
        if isinstance(item, type) and issubclass(item, Struct) and item is not struct:
            yield from _json_fields(item, f"{prefix}{name}{'[]' * _is_list(annotation)}.")
        else:
            yield from (f"{prefix}{name}: {each}" for each in _forms(annotation))


def _forms(annotation: typing.Any) -> list[str]:
    """One for each choice, so that a new choice withdraws nothing."""
    if _is_list(annotation):
        return [f"[{each}]" for each in _forms(typing.get_args(annotation)[0])]
    if typing.get_origin(annotation) is typing.Literal:
        return [repr(each) for each in typing.get_args(annotation)]
    return [annotation.__name__]


def _is_list(annotation: typing.Any) -> bool:
    return typing.get_origin(annotation) is tuple
