"""EngineDebugger and EngineProfiler. They behave alike whether or not a debugger is listening."""

from __future__ import annotations

import threading
from collections.abc import Callable as Function

from scriptdbg_vm.hooks import Hooks
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.core_classes import OBJECT, REF_COUNTED
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object, RefCounted
from scriptdbg_vm.values.calls import Steps
from scriptdbg_vm.values.errors import LoggedError, Value
from scriptdbg_vm.values.types import ARRAY


class EngineProfiler(RefCounted):
    """A script extends it with `_toggle`, `_add_frame` and `_tick`."""

    is_enabled = False

    def toggle(self, enable: bool, options: Value) -> Steps:
        self.is_enabled = enable
        yield from self.call_virtual("_toggle", enable, options)

    def tick(self, frame_time: float, physics_frame_time: float) -> Steps:
        # Physics has no time of its own here: it is all counted as processing.
        yield from self.call_virtual("_tick", frame_time, frame_time, 0.0, physics_frame_time)


class ContextLabel(RefCounted):
    """It does nothing. A debugger looks for one among the locals that are in scope."""

    text = ""


class _Register:
    """What is registered under each name, with a hook that hears of every change."""

    def __init__(self, kind: str, machine: Machine, hook: str) -> None:
        self._kind = kind
        self._machine = machine
        self._hook = hook  # By name, since a mod's hooks are replaced when a debugger comes.
        self._lock = threading.Lock()  # Keeps the hook's view in step with ours.
        self.entries: dict[str, Value] = {}

    def _changed(self, name: str, entry: Value) -> None:
        getattr(self._machine.hooks, self._hook)(name, entry)

    def retell(self, *, as_gone: bool) -> None:
        """For either side of a return to a checkpoint."""
        for name, entry in self.entries.items():
            self._changed(str(name), None if as_gone else entry)

    def get(self, name: str) -> Value:
        if (entry := self.entries.get(name)) is None:
            raise LoggedError(f"No {self._kind} is registered as '{name}'.")
        return entry

    def add(self, name: str, entry: Value) -> None:
        with self._lock:
            if entry is None:
                raise LoggedError(f"Cannot register null as a {self._kind}.")
            if name in self.entries:
                raise LoggedError(f"A {self._kind} is already registered as '{name}'.")
            self._changed(str(name), entry)
            self.entries[name] = entry

    def remove(self, name: str) -> None:
        with self._lock:
            self.get(name)
            self._changed(str(name), None)
            del self.entries[name]


class EngineDebugger(Object):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.captures = _Register("capture", machine, "capture_changed")
        self.profilers = _Register("profiler", machine, "profiler_changed")
        self.first_claim_heard_by: Hooks | None = None
        """Any other hooks have missed some claims."""

    def claim(self, context: Context, resource: str, *, writes: bool) -> None:
        hooks = self.machine.hooks
        name = _resource_name(resource)
        self.first_claim_heard_by = self.first_claim_heard_by or hooks
        hooks.claimed(context, name, writes)

    def expects_clients(self) -> bool:
        """Whether the script has code for a client to call."""
        return bool(self.captures.entries or self.profilers.entries)

    def unregister_profiler(self, name: str) -> Steps:
        profiler = self.profilers.get(name)
        self.profilers.remove(name)
        if profiler.is_enabled:
            yield from profiler.toggle(False, ARRAY.default())

    def is_profiling(self, name: str) -> bool:
        profiler = self.profilers.entries.get(name)
        return profiler is not None and profiler.is_enabled


def _resource_name(resource: str) -> str:
    if not resource:
        raise LoggedError("A claim needs the name of a resource, and this one is empty.")
    return str(resource)


_LABEL = NativeClass("ContextLabel", REF_COUNTED, ContextLabel, instantiable=False)
PROFILER = NativeClass("EngineProfiler", REF_COUNTED, EngineProfiler)
DEBUGGER = NativeClass("EngineDebugger", OBJECT, EngineDebugger, singleton=True)

_METHODS: dict[str, Function[..., Value]] = {
    # A seeded run is the same with a debugger and without.
    "is_active() -> bool": lambda it: it.machine.hooks.is_debugging or bool(it.machine.scheduler),
    "register_message_capture(name: StringName, callable: Callable) -> void": (
        lambda it, name, callable: it.captures.add(name, callable)
    ),
    "unregister_message_capture(name: StringName) -> void": (
        lambda it, name: it.captures.remove(name)
    ),
    "has_capture(name: StringName) -> bool": lambda it, name: name in it.captures.entries,
    "send_message(message: String, data: Array) -> void": (
        lambda it, message, data: it.machine.hooks.message_sent(str(message), data)
    ),
    "register_profiler(name: StringName, profiler: EngineProfiler) -> void": (
        lambda it, name, profiler: it.profilers.add(name, profiler)
    ),
    "unregister_profiler(name: StringName) -> void": EngineDebugger.unregister_profiler,
    "has_profiler(name: StringName) -> bool": lambda it, name: name in it.profilers.entries,
    "is_profiling(name: StringName) -> bool": EngineDebugger.is_profiling,
}
for _signature, _function in _METHODS.items():
    DEBUGGER.methods.add(_signature, _function)


@DEBUGGER.methods.define(
    "profiler_enable(name: StringName, enable: bool, arguments: Array = []) -> void"
)
def _profiler_enable(debugger: EngineDebugger, name: str, enable: bool, options: Value) -> Steps:
    yield from debugger.profilers.get(name).toggle(enable, options)


@DEBUGGER.methods.define("profiler_add_frame_data(name: StringName, data: Array) -> void")
def _profiler_add(debugger: EngineDebugger, name: str, data: Value) -> Steps:
    yield from debugger.profilers.get(name).call_virtual("_add_frame", data)


# Godot has none of the methods below.


@DEBUGGER.methods.define("label(text: String) -> RefCounted", context=True)
def _label(context: Context, debugger: EngineDebugger, text: str) -> ContextLabel:
    for frame in context.frames[-1:]:
        if not context.is_aside and frame.code.instructions[frame.pc].destination is None:
            advice = "Write: var _label = EngineDebugger.label(...)"
            raise LoggedError(f"A label lasts only while a local variable has it. {advice}")
    label = _LABEL.create(debugger.machine)
    label.text = str(text)
    return label


@DEBUGGER.methods.define("claim_read(resource: String) -> void", context=True)
def _claim_read(context: Context, debugger: EngineDebugger, resource: str) -> None:
    debugger.claim(context, resource, writes=False)


@DEBUGGER.methods.define("claim_write(resource: String) -> void", context=True)
def _claim_write(context: Context, debugger: EngineDebugger, resource: str) -> None:
    debugger.claim(context, resource, writes=True)


@DEBUGGER.methods.define("release_claim(resource: String) -> void", context=True)
def _release_claim(context: Context, debugger: EngineDebugger, resource: str) -> None:
    debugger.machine.hooks.claim_released(context, _resource_name(resource))
