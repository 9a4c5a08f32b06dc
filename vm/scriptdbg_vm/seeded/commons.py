"""What the copies of one machine share, and names for it that hold in another process."""

from __future__ import annotations

import io
import pickle
import sys
from collections.abc import Hashable, Iterable, Iterator, Sequence
from enum import Enum
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from scriptdbg_vm.runtime.builtins import METHODS
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import Class, NativeClass
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.runtime.symbols import Constant
from scriptdbg_vm.seeded.copying import NULLS, SHARED_CLASSES
from scriptdbg_vm.seeded.strategies import Course
from scriptdbg_vm.tapes.tape import digest
from scriptdbg_vm.values.builtins import Builtin, Table
from scriptdbg_vm.values.containers import BaseArray, Dictionary
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.types import Type

_Named = Iterator[tuple[Hashable, object]]
_SELF_NAMING = (Type, Enum, type)
"""Pickle can find or make the like of these by itself."""


class Names(NamedTuple):
    """Shared things, on their way to another machine that runs the same program."""

    scripts: tuple[tuple[str, str], ...]
    """The path and the stamp of each that was loaded, in order."""
    data: bytes


class Commons:
    """Only main uses it. `roles` are the other objects that stay, in an order that is fixed."""

    def __init__(self, machine: Machine, roles: Sequence[object]) -> None:
        self._machine = machine
        self._roles = roles
        self._constants: dict[Script, list[Value]] = {}
        self._stamps: dict[Script, str] = {}
        self._things: dict[Hashable, object] = {}
        self._things_are_for = 0

    def constants(self) -> Iterator[Value]:
        """The containers that are part of the scripts."""
        for script in self._machine.loader.scripts():
            yield from self._constants_of(script)

    def name(self, shared: list[object]) -> Names:
        """Raises `pickle.PicklingError` if one has no name."""
        stream = io.BytesIO()
        names = {id(thing): name for name, thing in reversed(self._directory().items())}
        _Namer(stream, names).dump(shared)
        scripts = self._machine.loader.scripts()
        return Names(tuple((str(it.path), self._stamp(it)) for it in scripts), stream.getvalue())

    def find(self, names: Names) -> list[object]:
        """It compiles the scripts that the other machine had loaded, and runs none.

        Raises an `Exception` of any kind if this machine's are not the same."""
        loader = self._machine.loader
        loaded = {str(script.path): script for script in loader.scripts()}
        for path, stamp in names.scripts:
            if self._stamp(loaded.get(path) or loader.compile(Path(path))) != stamp:
                raise ValueError(f"{path} is not the script that was run")
        shared: list[object] = _Finder(io.BytesIO(names.data), self._directory()).load()
        return shared

    def _constants_of(self, script: Script) -> list[Value]:
        if script not in self._constants:
            symbols = (each for cls in script.classes for _, each in sorted(cls.symbols.items()))
            declared = [each.value for each in symbols if isinstance(each, Constant)]
            used = [each for code in script.codes for each in code.template]
            self._constants[script] = _containers_within([*declared, *used])
        return self._constants[script]

    def _stamp(self, script: Script) -> str:
        """Code also depends on the project, and on what the scripts that it names declare."""
        if script not in self._stamps:
            settings = self._machine.loader.project.settings.text
            shape = [
                (len(code.template), [each.opcode.name for each in code.instructions])
                for code in script.codes
            ]
            self._stamps[script] = digest(repr((script.source.text, settings, shape)))
        return self._stamps[script]

    def _directory(self) -> dict[Hashable, object]:
        scripts = self._machine.loader.scripts()
        if self._things_are_for != len(scripts):
            self._things = dict(_of_the_vm())
            self._things.update(self._of_the_machine())
            for script in scripts:
                self._things.update(self._of_script(script))
            self._things_are_for = len(scripts)
        return self._things

    def _of_the_machine(self) -> _Named:
        machine, scheduler = self._machine, self._machine.scheduler
        assert scheduler is not None
        courses = (each for each in vars(scheduler.strategy).values() if isinstance(each, Course))
        yield from _each("role", [machine.hooks, machine.apart, *self._roles, *courses])
        for name, cls in machine.classes.items():
            yield from _of_class(("native", name), cls)
        yield from ((("class value", name), it) for name, it in machine.class_values.items())
        offered = machine.host_names.items()
        yield from ((("host", name), it) for name, it in offered if isinstance(it, Builtin))

    def _of_script(self, script: Script) -> _Named:
        path = str(script.path)
        yield path, script
        yield from _each((path, "code"), script.codes)
        yield from _each((path, "constant"), self._constants_of(script))
        for name, cls in _each((path, "class"), script.classes):
            assert isinstance(cls, Class)
            yield from _of_class(name, cls)


def _containers_within(values: Iterable[Value]) -> list[Value]:
    found: dict[int, Value] = {}
    pending = list(values)
    for each in pending:
        if isinstance(each, (BaseArray, Dictionary)) and id(each) not in found:
            found[id(each)] = each
            pending += each.items if isinstance(each, BaseArray) else chain(*each.pairs())
    return list(found.values())


def _each(name: Hashable, things: Iterable[object]) -> _Named:
    return (((name, index), thing) for index, thing in enumerate(things))


def _of_class(name: Hashable, cls: Class) -> _Named:
    yield name, cls
    yield from (((name, "symbol", key), each) for key, each in cls.symbols.items())
    if isinstance(cls, NativeClass):
        yield from _of_table(name, cls.methods)


def _of_table(name: Hashable, table: Table) -> _Named:
    return (((name, "method", key), each) for key, each in table.items())


def _of_the_vm() -> _Named:
    yield from _each("null", NULLS)
    for cls, table in METHODS.items():
        yield from _of_table(cls.__name__, table)
    for module in [each for each in sys.modules.copy() if each.startswith("scriptdbg_vm.")]:
        for key, it in vars(sys.modules[module]).copy().items():
            if isinstance(it, Class):
                yield from _of_class((module, key), it)
            elif isinstance(it, Table):
                yield from _of_table((module, key), it)
            elif isinstance(it, SHARED_CLASSES) and not isinstance(it, type):
                yield (module, key), it


class _Namer(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, names: dict[int, Hashable]) -> None:
        super().__init__(stream)
        self._names = names

    def persistent_id(self, it: object) -> Hashable:
        return self._names.get(id(it))

    def reducer_override(self, it: object) -> Any:
        """Only what has no state may be left to pickle, or the other machine would get a copy."""
        if isinstance(it, _SELF_NAMING) or callable(it):
            return NotImplemented
        raise pickle.PicklingError(f"{it!r} has no name")


class _Finder(pickle.Unpickler):
    def __init__(self, stream: io.BytesIO, things: dict[Hashable, object]) -> None:
        super().__init__(stream)
        self._things = things

    def persistent_load(self, name: Hashable) -> object:
        return self._things[name]
