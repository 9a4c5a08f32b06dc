"""Reports, and whatever a capture carries, as data that strict JSON can hold."""

from __future__ import annotations

import math

from scriptdbg_protocol.schema import Struct

_MAX_DEPTH = 200  # msgpack nests deeper than Python recurses.


def plain(value: object, depth: int = 0) -> object:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if depth > _MAX_DEPTH:
        return "…"
    if isinstance(value, Struct):
        value = vars(value)
    if isinstance(value, dict):
        return {str(key): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | bytes):
        return [plain(item, depth + 1) for item in value]
    return str(value)
