"""Signals, and the connections that an object keeps for them."""

from __future__ import annotations

import threading
import weakref
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final

from scriptdbg_vm.hooks import Diagnostic
from scriptdbg_vm.runtime.callables import Callable
from scriptdbg_vm.runtime.ordering import Past
from scriptdbg_vm.values import objects
from scriptdbg_vm.values.calls import Call, Steps
from scriptdbg_vm.values.errors import ScriptError, Value

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context
    from scriptdbg_vm.runtime.objects import Object

CONNECT_DEFERRED: Final = 1
CONNECT_PERSIST: Final = 2
CONNECT_ONE_SHOT: Final = 4
CONNECT_REFERENCE_COUNTED: Final = 8
CONNECT_APPEND_SOURCE_OBJECT: Final = 16

_lock = threading.Lock()  # Guards every object's connections. No script runs under it.


@dataclass(slots=True)
class Connection:
    callable: Callable
    flags: int
    past: Past
    """Whoever connected it had done this much."""
    count: int = 1

    def is_dead(self) -> bool:
        """Godot drops a connection when its receiver dies; we drop it at the next emission."""
        return self.callable.is_orphaned()


class Emitter:
    """The part of an object that keeps connections, each under its callable with nothing bound."""

    __slots__ = ("connections",)
    connections: dict[str, dict[Callable, Connection]] | None

    def declare_signal(self, name: str) -> dict[Callable, Connection]:
        with _lock:
            if self.connections is None:
                self.connections = {}
            return self.connections.setdefault(name, {})

    def connect(self, name: str, callable: Callable, flags: int = 0, past: Past = None) -> bool:
        """Return false if it is connected already."""
        connected = self.declare_signal(name)
        with _lock:
            existing = connected.get(callable.unbound)
            if existing is None:
                connected[callable.unbound] = Connection(callable, flags, past)
            elif flags & CONNECT_REFERENCE_COUNTED:
                existing.count += 1
            else:
                return False
        return True

    def disconnect(self, name: str, callable: Callable) -> bool:
        """Return false if it was not connected."""
        with _lock:
            connected = self._connected(name)
            existing = connected.get(callable.unbound)
            if existing is None:
                return False
            existing.count -= 1
            if not existing.count:
                del connected[callable.unbound]
        return True

    def is_connected(self, name: str, callable: Callable) -> bool:
        with _lock:
            existing = self._connected(name).get(callable.unbound)
        return existing is not None and not existing.is_dead()

    def list_connections(self, name: str) -> list[Connection]:
        with _lock:
            return [each for each in self._connected(name).values() if not each.is_dead()]

    def has_connections(self, name: str) -> bool:
        return bool(self.list_connections(name))

    def emit(self, context: Context, name: str, *args: Value) -> Steps:
        if self.connections is None:
            return
        for connection in self._take_snapshot(name):
            if connection.is_dead():  # An earlier handler may have freed its receiver.
                continue
            context.learn(connection.past)
            callable, flags = connection.callable, connection.flags
            passed = (*args, self) if flags & CONNECT_APPEND_SOURCE_OBJECT else args
            if flags & CONNECT_DEFERRED:
                context.machine.defer(callable, passed, context)
                continue
            try:
                yield Call(callable, passed)
            except ScriptError as error:
                heading = f"Error calling from signal '{name}' to callable '{callable.describe()}'"
                context.diagnose(Diagnostic("error", f"{heading}: {error.text}", error.cause))

    def _take_snapshot(self, name: str) -> list[Connection]:
        """Also drops one-shot connections, so that no second emission can reach them."""
        with _lock:
            connected = self._connected(name)
            snapshot = list(connected.values())
            for each in snapshot:
                if each.flags & CONNECT_ONE_SHOT or each.is_dead():
                    del connected[each.callable.unbound]
        return snapshot

    def _connected(self, name: str) -> dict[Callable, Connection]:
        return (self.connections or {}).get(name, {})


class Signal(objects.Signal):
    """A signal by name. It does not keep its object alive."""

    __slots__ = ("_reference", "name")

    def __init__(self, instance: Object, name: str) -> None:
        self._reference = weakref.ref(instance)
        self.name = str(name)

    @property
    def instance(self) -> Object | None:
        return self._reference() or None

    def is_null(self) -> bool:
        return False

    def describe(self) -> str:
        instance = self.instance
        return f"{'null' if instance is None else instance.cls.label}::[signal]{self.name}"

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is Signal
            and other._reference is self._reference
            and other.name == self.name
        )

    def __hash__(self) -> int:
        return hash((id(self._reference), self.name))
