"""Ways to name a value that hold however often the run goes back.

Every object, container and frame is then a new one. But an object has the same serial each time,
and a call begins at the same point. A container is known only by the way that leads to it.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from scriptdbg.languages.gdscript import values
from scriptdbg_vm.bytecode.code import Local
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.probes.accesses import ABSENT, element_of, value_of
from scriptdbg_vm.probes.effects import CONTAINERS
from scriptdbg_vm.runtime.frames import Frame
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.objects import FIRST_SERIAL_APART, Object
from scriptdbg_vm.runtime.symbols import Field, Property
from scriptdbg_vm.values import access
from scriptdbg_vm.values.containers import from_key
from scriptdbg_vm.values.errors import LoggedError, ScriptError, Value

NAME_CHARACTERS = 60


class Double:
    """Like a weak reference, but to whichever object now plays the part of this one."""

    def __init__(self, instance: Object) -> None:
        self._machine = instance.machine
        self._reference = weakref.ref(instance)
        self._id = instance.instance_id
        self._is_of_the_run = instance.serial < FIRST_SERIAL_APART
        instance.machine.objects.sought.add(instance.serial)

    def __call__(self) -> Object | None:
        found = self._reference()
        if self._is_of_the_run and (found is None or found.era != self._machine.era):
            found = self._machine.objects.find(self._id)
            if found is None or not hasattr(found, "cls"):  # It may be half made.
                return None
            self._reference = weakref.ref(found)
        return None if found is None or found.freed else found


class VariableRoot:
    """A member, a static or a native property."""

    def __init__(self, holder: Object, symbol: Field | Property) -> None:
        self.symbol = symbol
        if isinstance(symbol, Field) and symbol.static:
            holder = symbol.owner
            self.name, self.owner = f"{holder.global_name or holder.name}.{symbol.name}", ""
        else:
            self.name, self.owner = symbol.name, values.brief(holder, NAME_CHARACTERS)
        self.holder: Callable[[], Object | None] = Double(holder) if self.owner else lambda: holder

    def value(self) -> Value:
        holder = self.holder()
        try:
            return ABSENT if holder is None else value_of(holder, self.symbol)
        except (LoggedError, ScriptError):
            return ABSENT


class LocalRoot:
    """A local of one call."""

    def __init__(self, machine: Machine, frame: Frame, local: Local) -> None:
        self.code, self.local, self.born = frame.code, local, frame.born
        self.name, self.owner = local.name, f"{frame.code.qualified_name}()"
        self._machine = machine

    def is_in(self, frame: Frame) -> bool:
        return frame.code is self.code and getattr(frame, "born", None) == self.born

    def frame(self) -> Frame | None:
        """None while the call is suspended, unless it awaits something that runs."""
        return next(filter(self.is_in, frames_of(self._machine)), None)

    def value(self) -> Value:
        frame, local = self.frame(), self.local
        if frame is None or not local.start <= max(frame.pc, 0) < local.end:
            return ABSENT
        return frame.registers[local.register]


class Step(NamedTuple):
    """To an element of a container, or to a part of a value type."""

    key: Callable[[], Any]
    text: str

    @classmethod
    def to_element(cls, key: Hashable) -> Step:
        shown = from_key(key)
        shown = str(shown) if isinstance(shown, str) else shown
        return cls(lasting(key), f"[{values.brief(shown, NAME_CHARACTERS)}]")

    @classmethod
    def to_part(cls, name: str) -> Step:
        return cls(lasting(name), f".{name}")

    def taken_from(self, value: Value) -> Value:
        if type(value) in CONTAINERS:
            try:
                return element_of(value, self.key())
            except TypeError:  # An array is where a dictionary was.
                return ABSENT
        try:
            is_value_type = isinstance(value, tuple | str)
            return access.get_index(value, self.key()) if is_value_type else ABSENT
        except ScriptError:
            return ABSENT


@dataclass(frozen=True)
class Route:
    """It passes through no object, since one would be a better root."""

    root: VariableRoot | LocalRoot
    steps: tuple[Step, ...] = ()

    def __str__(self) -> str:
        path = self.root.name + "".join(step.text for step in self.steps)
        return f"{path} of {self.root.owner}" if self.root.owner else path

    def then(self, *steps: Step) -> Route:
        return Route(self.root, (*self.steps, *steps))

    def values(self) -> list[Value]:
        """The root's, and then what each step leads to. Any may be ABSENT. It runs no script."""
        found = [self.root.value()]
        for step in self.steps:
            found.append(step.taken_from(found[-1]))
        return found

    def value(self) -> Value:
        return self.values()[-1]


def lasting(key: Hashable) -> Callable[[], Any]:
    return Double(key) if isinstance(key, Object) else lambda: key


def frames_of(machine: Machine) -> Iterator[Frame]:
    """Those of every thread, outermost first, with the frames that await them."""
    for context in machine.main, *engine_of(machine).threads.contexts():
        for frame in context.frames[:]:
            yield from (*frame.awaiters()[::-1], frame)
