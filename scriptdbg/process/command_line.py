"""What Python's command line says about the program, even before that has begun."""

from __future__ import annotations

import _thread
import os
import sys
from _frozen_importlib_external import PathFinder

_NOT_FILES = ("", "-", "-c", "-m")


def name() -> str:
    """What to call the target: its file's name, or its module's."""
    if module := _module_to_run():
        return module
    spec = getattr(sys.modules.get("__main__"), "__spec__", None)
    if spec is not None and spec.name != "__main__":
        return str(spec.name).removesuffix(".__main__")
    first = _first_argument()
    return "python" if first in _NOT_FILES else os.path.basename(os.path.abspath(first))


def file() -> str | None:
    """The source of `__main__`, if it has one."""
    first, found = _first_argument(), getattr(sys.modules.get("__main__"), "__file__", None)
    if module := _module_to_run():
        found = _file_of(module.split("."), [front_folder() or "", *sys.path])
    elif found is None and first not in _NOT_FILES:
        found = os.path.join(first, "__main__.py") if os.path.isdir(first) else first
    if not isinstance(found, str) or found.endswith(".pyc") or _is_zip(found):
        return None
    return os.path.abspath(found) if os.path.isfile(found) else None


def is_module() -> bool:
    spec = getattr(sys.modules.get("__main__"), "__spec__", None)
    return spec is not None or _module_to_run() is not None


def front_folder() -> str | None:
    """What Python is about to put at the front of `sys.path`."""
    first = _first_argument()
    if first in _NOT_FILES:
        return None if sys.flags.safe_path else ""
    if os.path.isdir(first) or _is_zip(first):
        return os.path.abspath(first)
    return None if sys.flags.safe_path else os.path.dirname(os.path.realpath(first))


def is_multiprocessing_helper(kind: str) -> bool:
    """Whether this Python is its `resource_tracker`, say, which runs none of the program."""
    return any(f"from multiprocessing.{kind} import main" in each for each in sys.orig_argv)


def is_subinterpreter() -> bool:
    return not getattr(_thread, "_is_main_interpreter", lambda: True)()


def _first_argument() -> str:
    return next(iter(getattr(sys, "argv", ())), "")


def _module_to_run() -> str | None:
    """What followed `-m`, until Python has found it."""
    if _first_argument() != "-m" or len(sys.orig_argv) <= len(sys.argv):
        return None
    word = sys.orig_argv[-len(sys.argv)]
    return word.partition("m")[2] if word.startswith("-") else word


def _file_of(parts: list[str], path: list[str]) -> str | None:
    """Without running the packages on the way."""
    spec = PathFinder.find_spec(parts[0], path)
    if spec is None or spec.submodule_search_locations is None:
        return spec.origin if spec is not None and len(parts) == 1 else None
    return _file_of(parts[1:] or ["__main__"], list(spec.submodule_search_locations))


def _is_zip(path: str) -> bool:
    import zipimport  # It is frozen into Python, so the program cannot shadow it.

    try:
        zipimport.zipimporter(path)
    except ImportError:
        return False
    return True
