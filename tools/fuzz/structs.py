"""Samples of the protocol's structures, made from their annotations."""

from __future__ import annotations

import typing
from typing import Any, Literal

from scriptdbg_protocol.schema import Struct, field_specs

_PLAIN = {bool: True, int: 1, float: 0.5, str: "text", bytes: b"\x01", Any: [1, "two"]}
_DEPTH = 3
"""Of lists, since a structure may hold its own kind."""


def sample_of(annotation: Any, depth: int = 0) -> Any:
    """As it is on the wire, with every field."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Literal:
        return arguments[0]
    if origin is tuple:
        return [sample_of(arguments[0], depth + 1)] if depth < _DEPTH else []
    if isinstance(annotation, type) and issubclass(annotation, Struct):
        return {each.name: sample_of(each.annotation, depth) for each in field_specs(annotation)}
    return _PLAIN.get(annotation) or annotation()
