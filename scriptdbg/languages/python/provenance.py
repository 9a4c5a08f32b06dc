"""Whether a file that was read some time after it was imported is the one that was.

Python keeps no text, and nothing of ours need have been watching the import. So this goes by what
is left of it: the file's times, the bytecode cache, and the code of the module's functions.
"""

from __future__ import annotations

import marshal
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import MAGIC_NUMBER, cache_from_source
from types import CodeType, FunctionType, ModuleType

from scriptdbg.languages.python import files
from scriptdbg.languages.python.files import File
from scriptdbg.languages.python.values import static

_START_TIME_FIELD = 19
"""In /proc/self/stat, after the name."""
_START_UP_SECONDS = 0.02
"""Python imports nothing of the program's so soon, and the system rounds its start down."""
_CACHE_HEADER_BYTES = 16


def _process_start() -> float:
    """Where the system will not say, the debugger's own start is the nearest known."""
    with suppress(OSError, ValueError, IndexError, AttributeError):
        with open("/proc/self/stat", "rb") as file:
            ticks = int(file.read().rpartition(b")")[2].split()[_START_TIME_FIELD])
        age = time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")
        return time.time() - age + _START_UP_SECONDS
    return time.time()


_STARTED = _process_start()


def is_older_than_process(path: str) -> bool:
    try:
        facts = os.stat(path)
    except OSError:
        return False
    return max(facts.st_mtime, facts.st_ctime) < _STARTED


def was_imported_as(file: File, codes: list[CodeType]) -> bool:
    """`codes` are all that a text compiles to, the module's first. With no evidence, it was not."""
    if not codes or _cached_code(file.path) != codes[0]:
        return False
    # Another process may have renewed the cache.
    ours = (code for code in _live_codes(file) if files.of(code).real_path == file.real_path)
    return set(codes).issuperset(ours)


def _cached_code(path: str) -> object:
    with suppress(OSError, ValueError, EOFError, TypeError, NotImplementedError):
        with open(cache_from_source(path), "rb") as cache:
            data = cache.read()
        if data.startswith(MAGIC_NUMBER):
            return marshal.loads(data[_CACHE_HEADER_BYTES:])
    return None


def _live_codes(file: File) -> Iterator[CodeType]:
    for module in sys.modules.copy().values():
        names = static.instance_dict(module) if issubclass(type(module), ModuleType) else {}
        if type(name := names.get("__file__")) is str and name == file.path:
            values = [*names.values()]
            yield from _codes_of(values)
            for cls in (each for each in values if issubclass(type(each), type)):
                yield from _codes_of([*static.class_dict(cls).values()])


def _codes_of(values: Iterable[object]) -> Iterator[CodeType]:
    return (each.__code__ for each in values if type(each) is FunctionType)
