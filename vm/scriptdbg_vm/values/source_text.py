"""`var_to_str`: values written as the source text that would make them."""

import math
from functools import cmp_to_key

from scriptdbg_vm.values.containers import (
    MAX_DEPTH,
    Array,
    BaseArray,
    Dictionary,
    PackedFloat64Array,
)
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.names import NodePath, StringName
from scriptdbg_vm.values.numbers import float32
from scriptdbg_vm.values.objects import Callable, Object, Signal
from scriptdbg_vm.values.operators import less
from scriptdbg_vm.values.text import ESCAPES, quoted
from scriptdbg_vm.values.types import ARRAY, DICTIONARY, type_of

_MULTILINE_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"'})


def var_to_str(value: Value, enclosing: tuple[object, ...] = ()) -> str:
    match value:
        case None:
            return "null"
        case float():
            text = _number(value)
            return text + ".0" if text.lstrip("-").isdigit() else text
        case str() if type(value) is not StringName:
            return f'"{value.translate(_MULTILINE_ESCAPES)}"'
        case NodePath():
            return f'NodePath("{value.text.translate(ESCAPES)}")'
        case Object():
            return f"Object({value.type_name()})" if value else "null"
        case Callable() | Signal():
            return f"{type_of(value)}()"
        case Array() | Dictionary():
            return _container(value, enclosing)
        case tuple() | BaseArray():
            return f"{type_of(value)}({_flattened(value)})"
    return quoted(value)


def _number(number: float) -> str:
    return repr(number + 0.0).removesuffix(".0").replace("-inf", "inf_neg")


def _flattened(value: Value) -> str:
    """Write the components of a vector or of a packed array as one flat list."""
    if type(value) is PackedFloat64Array:
        return ", ".join(map(_number, value.items.copy()))
    if isinstance(value, (tuple, BaseArray)):
        return ", ".join(map(_flattened, value if isinstance(value, tuple) else value.items.copy()))
    if type(value) is not float:
        return var_to_str(value)
    roundings = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return _number(next((x for x in roundings if float32(x) == value), math.nan))


def sorted_pairs(dictionary: Dictionary) -> list[tuple[Value, Value]]:
    """Order entries by the type of their key, then by the key."""

    def rank(key: Value) -> int:
        return type_of("" if isinstance(key, str) else key).code

    def compare(a: tuple[Value, Value], b: tuple[Value, Value]) -> int:
        return rank(a[0]) - rank(b[0]) or -less(a[0], b[0])

    return sorted(dictionary.pairs(), key=cmp_to_key(compare))


def _container(value: Array | Dictionary, enclosing: tuple[object, ...]) -> str:
    cut = len(enclosing) > MAX_DEPTH or value in enclosing
    enclosing += (value,)
    if isinstance(value, Array):
        items = [] if cut else value.items.copy()
        text = f"[{', '.join([var_to_str(item, enclosing) for item in items])}]"
    else:
        pairs = [] if cut else sorted_pairs(value)
        lines = [f"{var_to_str(k, enclosing)}: {var_to_str(v, enclosing)}" for k, v in pairs]
        text = "{\n" + ",\n".join(lines) + "\n}" if lines else "{}"
    return text if type_of(value) in (ARRAY, DICTIONARY) else f"{type_of(value)}({text})"
