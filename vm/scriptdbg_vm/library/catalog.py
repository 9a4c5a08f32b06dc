"""The whole library, as the compiler and the interpreter look things up in it.

The tables for value types are keyed by Python class, which is a `Type`'s `cls`.
"""

from scriptdbg_vm.library import (
    arrays,
    colors,
    dictionaries,
    functions,
    maths,
    names,
    packed_arrays,
    rects,
    string_forms,
    strings,
    vectors,
)
from scriptdbg_vm.library.constants import CONSTANTS, ENUMS
from scriptdbg_vm.library.constructors import CONSTRUCTORS, find_constructor
from scriptdbg_vm.library.functions import range_of
from scriptdbg_vm.values.builtins import Table
from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.names import NodePath, StringName

__all__ = [
    "CONSTANTS",
    "CONSTRUCTORS",
    "ENUMS",
    "FUNCTIONS",
    "METHODS",
    "TYPE_CONSTANTS",
    "find_constructor",
    "range_of",
]


def _merged(first: Table, second: Table) -> Table:
    table = Table()
    table.update(first | second)
    return table


_STRING_METHODS = _merged(strings.METHODS, string_forms.METHODS)

FUNCTIONS = _merged(functions.FUNCTIONS, maths.FUNCTIONS)

METHODS: dict[type, Table] = {
    str: _STRING_METHODS,
    StringName: names.string_name_methods(_STRING_METHODS),
    NodePath: names.NODE_PATH_METHODS,
    Color: colors.METHODS,
    Array: arrays.METHODS,
    Dictionary: dictionaries.METHODS,
    **packed_arrays.METHODS,
    **vectors.METHODS,
    **rects.METHODS,
}

TYPE_CONSTANTS: dict[type, dict[str, Value]] = {Color: colors.CONSTANTS, **vectors.CONSTANTS}
