"""Objects: their members, their signals and their end.

An instance of a script is an instance of the Python class of its native base, with the script's
variables in `members`. A plain Object lives until it is freed. A RefCounted lives as long as Python
counts a reference to it, so whatever Godot holds weakly is held weakly here.
"""

from __future__ import annotations

import gc
import itertools
import threading
import weakref
from collections.abc import Callable as Function
from collections.abc import Sequence
from functools import partial
from types import GeneratorType
from typing import TYPE_CHECKING, Any, Final

from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.runtime import calls
from scriptdbg_vm.runtime.apart import Apart
from scriptdbg_vm.runtime.callables import Callable, FunctionCallable, MethodCallable
from scriptdbg_vm.runtime.frames import Target
from scriptdbg_vm.runtime.native import Class, NativeClass
from scriptdbg_vm.runtime.signals import Emitter, Signal
from scriptdbg_vm.runtime.symbols import Constant, Field, Property, SignalName, Symbol
from scriptdbg_vm.values import objects
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.calls import Call, Steps
from scriptdbg_vm.values.conversion import ConversionError, convert
from scriptdbg_vm.values.errors import LoggedError, ScriptError, Value
from scriptdbg_vm.values.names import StringName
from scriptdbg_vm.values.numbers import INT_MIN
from scriptdbg_vm.values.types import type_name

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context
    from scriptdbg_vm.runtime.machine import Machine

NOTIFICATION_PREDELETE: Final = 1
FIRST_SERIAL_APART: Final = 1 << 40


class Object(Emitter, objects.Object):
    __slots__ = (
        "__weakref__",
        "cls",
        "dying",
        "era",
        "freed",
        "machine",
        "members",
        "metadata",
        "serial",
        "shadow",
    )
    cls: Class
    freed: bool

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.members: list[Value] = []
        self.metadata: dict[str, Value] = {}
        self.freed = False
        self.dying = False
        """True from the moment that it is about to get NOTIFICATION_PREDELETE."""
        self.connections = None
        self.shadow: Any = None
        """What a race detector knows of it. Kept here, it goes when the object does."""
        self.era = machine.era
        self.serial = machine.objects.admit(self)

    @property
    def instance_id(self) -> int:
        return self.serial

    def is_a(self, object_class: object) -> bool:
        return object_class in self.cls.lineage

    def type_name(self) -> str:
        return self.cls.name

    def describe(self) -> str:
        return f"<{self.cls.native.name}#{self.instance_id}>"

    def to_string_method(self) -> Callable | None:
        return self.method("_to_string") if self.defines("_to_string") else None

    def find(self, name: str) -> Symbol | None:
        return self.cls.visible.get(name)

    def defines(self, name: str) -> bool:
        """Tell whether its script has this function."""
        return name in self.cls.functions

    def has_method(self, name: str) -> bool:
        return isinstance(self.find(name), (Code, Builtin))

    def method(self, name: str) -> Callable:
        return MethodCallable(self, name)

    def signal(self, name: str) -> Signal:
        return Signal(self, name)

    def invoke(self, context: Context, name: str, args: Sequence[Value], target: Target) -> Value:
        """Start a method."""
        method = self.find(name)
        if isinstance(method, Code) and name == "_ready":
            return calls.drive(context, self.run_ready(args), target)
        if isinstance(method, Code):
            return calls.enter(context, method, None if method.static else self, args, target)
        if isinstance(method, Builtin):
            is_heard = self.machine.probes and self.machine.heard_names[name]
            if is_heard and (afters := self._tell_probes(context, name, None)):
                start = partial(calls.call_builtin, context, method, self, args, target)
                return calls.observed(context, afters, start)
            return calls.call_builtin(context, method, self, args, target)
        if self.freed:
            raise ScriptError(f"Cannot call method '{name}' on a previously freed instance.")
        raise ScriptError(
            f"Invalid call. Nonexistent function '{name}' in base '{self.type_name()}'."
        )

    def read(self, context: Context, name: str, target: Target) -> Value:
        """Start reading `object.name`."""
        symbol = self.find(name)
        if self.machine.probes and self.machine.heard_names[name]:
            for after in self._tell_probes(context, name, False):
                after()  # A read of storage that is there cannot fail.
        match symbol:
            case Field(getter=None):
                return (symbol.owner.statics if symbol.static else self.members)[symbol.slot]
            case Field(getter=str(getter)):
                holder = symbol.owner if symbol.static else self
                return holder.invoke(context, getter, (), target)
            case Property():
                try:
                    return symbol.get(self)
                except LoggedError as error:
                    return calls.logged(context, error)
            case Constant():
                return symbol.value
            case SignalName():
                return self.signal(name)
            case None:
                return calls.drive(context, self._read_undeclared(name), target)
        return self.method(name)

    def _read_undeclared(self, name: str) -> Steps:
        value = yield from self.call_virtual("_get", StringName(name))
        if value is None:
            raise ScriptError(
                f"Invalid access to property or key '{name}' "
                f"on a base object of type '{type_name(self)}'."
            )
        return value

    def write(self, context: Context, name: str, value: Value, target: Target = None) -> Value:
        """Start `object.name = value`."""
        symbol = self.find(name)
        if not isinstance(symbol, (Field, Property)):
            return calls.drive(context, self._write_undeclared(name, value), target)
        try:
            value = convert(value, symbol.type)
        except ConversionError:
            raise self._bad_assignment(name, value) from None
        is_heard = self.machine.probes and self.machine.heard_names[name]
        afters = self._tell_probes(context, name, True) if is_heard else ()
        if isinstance(symbol, Property):
            if afters:
                start = partial(self._write_property, context, symbol, value, target)
                return calls.observed(context, afters, start)
            return self._write_property(context, symbol, value, target)
        if symbol.setter is not None:
            holder = symbol.owner if symbol.static else self
            return holder.invoke(context, symbol.setter, (value,), target)
        (symbol.owner.statics if symbol.static else self.members)[symbol.slot] = value
        for after in afters:
            after()
        return None

    def _tell_probes(
        self, context: Context, name: str, writes: bool | None
    ) -> tuple[Function[[], None], ...]:
        afters: tuple[Function[[], None], ...] = ()
        for probe in self.machine.probes:
            if after := probe.named(context, self, name, writes):
                afters += (after,)
        return afters

    def _write_property(
        self, context: Context, symbol: Property, value: Value, target: Target
    ) -> Value:
        if symbol.set is None:
            raise ScriptError(f"Cannot assign to the read-only property '{symbol.name}'.")
        try:
            result = symbol.set(context, self, None if value is objects.NULL_OBJECT else value)
        except LoggedError as error:
            return calls.logged(context, error)
        return calls.drive(context, result, target) if type(result) is GeneratorType else None

    def _write_undeclared(self, name: str, value: Value) -> Steps:
        if not (yield from self.call_virtual("_set", StringName(name), value)):
            raise self._bad_assignment(name, value)

    def _bad_assignment(self, name: str, value: Value) -> ScriptError:
        return ScriptError(
            f"Invalid assignment of property or key '{name}' with value of type "
            f"'{type_name(value)}' on a base object of type '{type_name(self)}'."
        )

    def get_property(self, context: Context, name: str) -> Steps:
        return (yield Call(_Access(self, name), ()))

    def set_property(self, context: Context, name: str, value: Value) -> Steps:
        yield Call(_Access(self, name), (value,))

    def call_virtual(self, name: str, *args: Value) -> Steps:
        """Call a function of its script, if there is one."""
        code = self.cls.functions.get(name)
        return None if code is None else (yield Call(FunctionCallable(code, self), args))

    def run_ready(self, args: Sequence[Value] = ()) -> Steps:
        """Any call of `_ready`, even a script's own, first runs the `@onready` initialisers."""
        for code in self._at_each_level("@implicit_ready"):
            yield Call(FunctionCallable(code, self), ())
        ready = self.find("_ready")
        if isinstance(ready, Code):
            return (yield Call(FunctionCallable(ready, self), tuple(args)))
        return None

    def notify(self, context: Context, what: int, reverse: bool = False) -> Steps:
        """Tell the native class, then each script from the base up, or the other way round."""
        handlers = self._at_each_level("_notification")
        if not reverse:
            yield from self.on_notification(context, what) or ()
        for code in reversed(handlers) if reverse else handlers:
            yield Call(FunctionCallable(code, self), (what,))
        if reverse:
            yield from self.on_notification(context, what) or ()

    def _at_each_level(self, name: str) -> list[Code]:
        if not self.defines(name):
            return []
        found = (cls.symbols.get(name) for cls in reversed(self.cls.ancestry))
        return [code for code in found if isinstance(code, Code)]

    def on_notification(self, context: Context, what: int) -> Steps | None:
        """For native classes to override."""
        return None

    def guard(self, context: Context, method: str) -> None:
        """For native classes to override: raise LoggedError if this thread may not call it."""

    def free(self, context: Context) -> Steps:
        if self.dying:
            return
        self.dying = True
        try:
            yield from self.notify(context, NOTIFICATION_PREDELETE, reverse=True)
        finally:
            self.freed = True
            self.members[:] = [field.type.default() for field in self.cls.fields]
            self.cls = _FREED  # It has no names, so no short cut needs to test `freed`.
            self.connections = None
            self.metadata.clear()
            self.machine.objects.forget(self)

    def __repr__(self) -> str:
        return "<Freed Object>" if self.freed else self.describe()


_FREED = NativeClass("previously freed", None, Object)


class RefCounted(Object):
    __slots__ = ()
    wants_predelete = False
    """Whether the native class needs to hear of its death."""

    @property
    def instance_id(self) -> int:
        self.machine.objects.remember(self)
        return INT_MIN + self.serial  # Godot marks these ids with the top bit.

    def __del__(self) -> None:
        """May run on any thread and under any lock, so it only queues the object."""
        cls = getattr(self, "cls", None)
        if cls and (self.wants_predelete or "_notification" in cls.functions) and not self.dying:
            is_foreign = self.era != self.machine.era or self.serial >= FIRST_SERIAL_APART
            # The collector marks what it finalizes first. Godot leaks a cycle, and tells nobody.
            if self.machine.scheduler is not None and (is_foreign or gc.is_finalized(self)):
                return  # No replay would see it die.
            context = self.machine.current() or self.machine.main
            context.dying.append(self)
            context.trap = True


class _Access(calls.Callable):
    """Reads a property, or writes its one argument to it."""

    __slots__ = ("_instance", "_name")

    def __init__(self, instance: Object, name: str) -> None:
        self._instance = instance
        self._name = name

    def start(self, context: Context, args: Sequence[Value], target: Target) -> Value:
        if args:
            return self._instance.write(context, self._name, args[0], target)
        return self._instance.read(context, self._name, target)


class Registry:
    """Finds objects by id, and keeps alive those that only `free` may end."""

    def __init__(self, apart: Apart) -> None:
        self._lock = threading.RLock()  # The garbage collector may end a `free` at any point.
        self._apart = apart
        self._serials = itertools.count(1)
        self._serials_apart = itertools.count(FIRST_SERIAL_APART)
        self._owned: dict[int, Object] = {}
        self._counted: weakref.WeakValueDictionary[int, Object] = weakref.WeakValueDictionary()
        self.knows_all = False
        """Whether every counted object can be found, as a checkpoint must find a leaked cycle."""
        self.sought: set[int] = set()
        """The serials of counted objects that a debugger will look for, after going back."""

    def admit(self, instance: Object) -> int:
        with self._lock:
            serial = next(self._serials_apart if self._apart.is_on else self._serials)
            if not isinstance(instance, RefCounted):
                self._owned[serial] = instance
            elif serial in self.sought or (self.knows_all and serial < FIRST_SERIAL_APART):
                self._counted[INT_MIN + serial] = instance
        return serial

    def remember(self, instance: RefCounted) -> None:
        """Make a RefCounted findable. Most never show their id, and are spared the cost."""
        with self._lock:
            self._counted[INT_MIN + instance.serial] = instance

    def forget(self, instance: Object) -> None:
        with self._lock:
            self._owned.pop(instance.serial, None)

    def owned(self) -> list[Object]:
        """List the objects that are not counted, nodes among them."""
        with self._lock:
            return list(self._owned.values())

    def find(self, instance_id: int) -> Object | None:
        with self._lock:
            found = (self._owned if instance_id > 0 else self._counted).get(instance_id)
        return None if found is None or found.freed else found
