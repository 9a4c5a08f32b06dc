"""A Python file's text, with no import: a parked thread may hold the import lock.

`bytes.decode` and `tokenize` import each codec at its first use.
"""

from __future__ import annotations

import _imp
import codecs
import encodings
import encodings.aliases
import os
import re
import sys
from functools import cache

_DECLARATION = re.compile(
    rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"
)
"""In the first line, or in the second after one with no code."""
_BUILT_IN = re.compile(r"(utf_8|latin_1|iso_8859_1|iso_latin_1|ascii)(?:_.*)?")


def decode(data: bytes) -> str:
    declared = _DECLARATION.match(data)
    try:
        text = _decode_as(declared[1].decode() if declared else "utf_8", data)
    except (LookupError, UnicodeError):
        text = data.decode(errors="replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _decode_as(encoding: str, data: bytes) -> str:
    name = encodings.normalize_encoding(encoding.lower()).replace(".", "_")
    name = encodings.aliases.aliases.get(name, name)
    if built_in := _BUILT_IN.fullmatch(name):
        return data.decode(built_in[1].replace("iso_latin", "latin"), "replace")
    if table := _table_of(name):
        return codecs.charmap_decode(data, "replace", table)[0]
    # The rest are East Asian, which need extension modules, or are the program's own.
    if f"encodings.{name}" not in sys.modules and _imp.lock_held():
        raise LookupError(encoding)
    return data.decode(encoding, "replace")


@cache
def _table_of(name: str) -> str | None:
    """The characters of a standard codec that has one for each byte."""

    def import_only_codecs(wanted: str, *_: object) -> object:
        if wanted != "codecs":
            raise ImportError(wanted)
        return codecs

    names = {"__import__": import_only_codecs, "__build_class__": __build_class__}
    module: dict[str, object] = {"__name__": name, "__builtins__": names | {"range": range}}
    try:
        with open(os.path.join(encodings.__path__[0], f"{name}.py"), "rb") as file:
            exec(file.read(), module)
    except (OSError, ImportError, NameError):
        return None
    return table if isinstance(table := module.get("decoding_table"), str) else None
