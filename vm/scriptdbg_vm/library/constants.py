"""The global constants and enums."""

import math
import re

from scriptdbg_vm.library.keys import KEY_CODES
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.numbers import INT_MAX, INT_MIN
from scriptdbg_vm.values.types import TYPE_NAMES

ERROR_TEXTS = {
    "OK": "OK",
    "FAILED": "Failed",
    "ERR_UNAVAILABLE": "Unavailable",
    "ERR_UNCONFIGURED": "Unconfigured",
    "ERR_UNAUTHORIZED": "Unauthorized",
    "ERR_PARAMETER_RANGE_ERROR": "Parameter out of range",
    "ERR_OUT_OF_MEMORY": "Out of memory",
    "ERR_FILE_NOT_FOUND": "File not found",
    "ERR_FILE_BAD_DRIVE": "File: Bad drive",
    "ERR_FILE_BAD_PATH": "File: Bad path",
    "ERR_FILE_NO_PERMISSION": "File: Permission denied",
    "ERR_FILE_ALREADY_IN_USE": "File already in use",
    "ERR_FILE_CANT_OPEN": "Can't open file",
    "ERR_FILE_CANT_WRITE": "Can't write file",
    "ERR_FILE_CANT_READ": "Can't read file",
    "ERR_FILE_UNRECOGNIZED": "File unrecognized",
    "ERR_FILE_CORRUPT": "File corrupt",
    "ERR_FILE_MISSING_DEPENDENCIES": "Missing dependencies for file",
    "ERR_FILE_EOF": "End of file",
    "ERR_CANT_OPEN": "Can't open",
    "ERR_CANT_CREATE": "Can't create",
    "ERR_QUERY_FAILED": "Query failed",
    "ERR_ALREADY_IN_USE": "Already in use",
    "ERR_LOCKED": "Locked",
    "ERR_TIMEOUT": "Timeout",
    "ERR_CANT_CONNECT": "Can't connect",
    "ERR_CANT_RESOLVE": "Can't resolve",
    "ERR_CONNECTION_ERROR": "Connection error",
    "ERR_CANT_ACQUIRE_RESOURCE": "Can't acquire resource",
    "ERR_CANT_FORK": "Can't fork",
    "ERR_INVALID_DATA": "Invalid data",
    "ERR_INVALID_PARAMETER": "Invalid parameter",
    "ERR_ALREADY_EXISTS": "Already exists",
    "ERR_DOES_NOT_EXIST": "Does not exist",
    "ERR_DATABASE_CANT_READ": "Can't read database",
    "ERR_DATABASE_CANT_WRITE": "Can't write database",
    "ERR_COMPILATION_FAILED": "Compilation failed",
    "ERR_METHOD_NOT_FOUND": "Method not found",
    "ERR_LINK_FAILED": "Link failed",
    "ERR_SCRIPT_FAILED": "Script failed",
    "ERR_CYCLIC_LINK": "Cyclic link detected",
    "ERR_INVALID_DECLARATION": "Invalid declaration",
    "ERR_DUPLICATE_SYMBOL": "Duplicate symbol",
    "ERR_PARSE_ERROR": "Parse error",
    "ERR_BUSY": "Busy",
    "ERR_SKIP": "Skip",
    "ERR_HELP": "Help",
    "ERR_BUG": "Bug",
    "ERR_PRINTER_ON_FIRE": "Printer on fire",
}
"""The error codes, in order from zero."""


def _numbered(*names: str) -> dict[str, int]:
    return {name: number for number, name in enumerate(names)}


def _type_constant(type_name: str) -> str:
    return "TYPE_" + re.sub("(?<=[a-z0-9])(?=[A-Z][a-z])", "_", type_name).upper()


ERRORS = _numbered(*ERROR_TEXTS)

ENUMS = {
    "Error": ERRORS,
    "Variant.Type": _numbered(*map(_type_constant, TYPE_NAMES), "TYPE_MAX"),
    "Side": _numbered("SIDE_LEFT", "SIDE_TOP", "SIDE_RIGHT", "SIDE_BOTTOM"),
    "Corner": _numbered(
        "CORNER_TOP_LEFT", "CORNER_TOP_RIGHT", "CORNER_BOTTOM_RIGHT", "CORNER_BOTTOM_LEFT"
    ),
    "Orientation": _numbered("HORIZONTAL", "VERTICAL"),
    "ClockDirection": _numbered("CLOCKWISE", "COUNTERCLOCKWISE"),
    "HorizontalAlignment": _numbered(
        *(f"HORIZONTAL_ALIGNMENT_{side}" for side in ("LEFT", "CENTER", "RIGHT", "FILL"))
    ),
    "Key": KEY_CODES,
}

CONSTANTS: dict[str, Value] = {
    "PI": math.pi,
    "TAU": math.tau,
    "INF": math.inf,
    "NAN": math.nan,
    "INT64_MIN": INT_MIN,
    "INT64_MAX": INT_MAX,
    **{f"INT{bits}_MIN": -(1 << bits - 1) for bits in (8, 16, 32)},
    **{f"INT{bits}_MAX": (1 << bits - 1) - 1 for bits in (8, 16, 32)},
    **{f"UINT{bits}_MAX": (1 << bits) - 1 for bits in (8, 16, 32)},
    **{name: number for members in ENUMS.values() for name, number in members.items()},
}
