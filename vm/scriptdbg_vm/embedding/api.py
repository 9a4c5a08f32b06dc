"""What a host offers its mods: global names, and the members of its classes that they may reach."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from scriptdbg_vm.engine.catalog import CLASSES
from scriptdbg_vm.engine.live import LIVE
from scriptdbg_vm.library import catalog
from scriptdbg_vm.runtime.builtins import FUNCTIONS
from scriptdbg_vm.runtime.machine import CORE_CLASSES
from scriptdbg_vm.syntax.lexer import KEYWORDS
from scriptdbg_vm.values.types import BUILTIN_TYPES, TYPE_NAMES

_TAKEN = frozenset(
    {
        *(*KEYWORDS, *FUNCTIONS, *catalog.CONSTANTS, *catalog.ENUMS, *BUILTIN_TYPES, *TYPE_NAMES),
        *(native.name for native in (*CORE_CLASSES, *CLASSES) if native is not LIVE),
    }
)
_NAME = re.compile(r"[^\W\d]\w*")


@dataclass(frozen=True)
class Exposure:
    name: str
    read: tuple[str, ...]
    write: tuple[str, ...]
    call: tuple[str, ...]


class Api:
    def __init__(self, names: Mapping[str, object]) -> None:
        if not isinstance(names, Mapping):
            raise TypeError(f"the api must map names to values, and is a {type(names).__name__}")
        self.names: dict[str, object] = {}
        self.exposures: dict[type, Exposure] = {}
        for name, value in names.items():
            self._check_global(name)
            self.names[name] = value

    def expose(
        self,
        cls: type,
        name: str | None,
        read: Iterable[str],
        write: Iterable[str],
        call: Iterable[str],
    ) -> None:
        if not isinstance(cls, type):
            raise TypeError(f"expose() takes a class, and got a {type(cls).__name__}")
        if cls in self.exposures:
            raise ValueError(f"{cls.__name__} is exposed already")
        exposure = Exposure(name or cls.__name__, _members(read), _members(write), _members(call))
        self._check_global(exposure.name)
        if both := {*exposure.call} & {*exposure.read, *exposure.write}:
            raise ValueError(f"{min(both)!r} cannot be both a method and an attribute")
        self.exposures[cls] = exposure

    def _check_global(self, name: str) -> None:
        _check_spelling(name)
        if name in _TAKEN:
            raise ValueError(f"{name!r} already means something in GDScript; choose another name")
        if name in self.names or any(name == each.name for each in self.exposures.values()):
            raise ValueError(f"the name {name!r} is given to mods twice")


def _members(names: Iterable[str]) -> tuple[str, ...]:
    listed = (names,) if isinstance(names, str) else tuple(names)
    for name in listed:
        _check_spelling(name)
    return listed


def _check_spelling(name: object) -> None:
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise ValueError(f"{name!r} is not a name that a script could write")
