"""Hearing of a module's import, so that a program pays only for the languages that it uses."""

from __future__ import annotations

import sys

from scriptdbg.process import isolation

TYPE_CHECKING = False  # This file runs before isolation, and the program may have a `typing.py`.
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_waiting: dict[str, list[Callable[[], object]]] = {}


def when_imported(name: str, callback: Callable[[], object]) -> None:
    """Call back once: now if the module is there, or else on the thread that imports it."""
    _waiting.setdefault(name, []).append(callback)
    if sys.meta_path[0] is not _WATCHER:
        sys.meta_path[:] = [_WATCHER, *(each for each in sys.meta_path if each is not _WATCHER)]
    if name in sys.modules:
        _call_back(name)


def _call_back(name: str) -> None:
    callbacks = _waiting[name]
    while True:
        try:
            callback = callbacks.pop(0)  # Two threads may be here.
        except IndexError:
            return
        callback()


class _Watcher:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec: Any = isolation.find(name, path, skipping=self) if _waiting.get(name) else None
        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = _TellingLoader(spec)
        return spec  # type: ignore[no-any-return]


class _TellingLoader:
    """Puts the true loader back before the module can see it."""

    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        _call_back(self._spec.name)


_WATCHER = _Watcher()
