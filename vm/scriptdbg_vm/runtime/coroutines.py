"""`await`.

A frame that awaits leaves its stack, and its caller gets a Coroutine in place of a result. The
frame then belongs to what it waits for: a one-shot connection, or another Coroutine. Whichever
thread emits the signal or finishes that coroutine pushes the frame onto its own stack.

As in Godot, a suspended frame does not keep its `self` alive, and never resumes once that is gone.
"""

from __future__ import annotations

import threading
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING

from scriptdbg_vm.runtime import calls
from scriptdbg_vm.runtime.callables import Callable
from scriptdbg_vm.runtime.calls import PENDING
from scriptdbg_vm.runtime.core_classes import REF_COUNTED
from scriptdbg_vm.runtime.frames import Continuation, Frame, Target
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object, RefCounted
from scriptdbg_vm.runtime.ordering import Past
from scriptdbg_vm.runtime.signals import CONNECT_ONE_SHOT, Signal
from scriptdbg_vm.values import objects
from scriptdbg_vm.values.containers import Array
from scriptdbg_vm.values.errors import ScriptError, Value

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context
    from scriptdbg_vm.runtime.machine import Machine


class Awaiter(Callable):
    """Is called with the result that it waits for."""

    __slots__ = ("frame",)
    frame: Frame | None
    """The function that goes on then, unless it is the host that waits."""


class Coroutine(RefCounted):
    """The result, still to come, of a function that awaits."""

    __slots__ = ("_lock", "done", "past", "result", "waiting")

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._lock = threading.Lock()
        self.done = False
        self.result: Value = None
        self.past: Past = None
        self.waiting: Awaiter | None = None

    def add_awaiter(self, awaiter: Awaiter) -> bool:
        """Return false if it is too late: another thread has finished the function."""
        with self._lock:
            if not self.done:
                self.waiting = awaiter
            return not self.done

    def finish(self, result: Value) -> Awaiter | None:
        with self._lock:
            self.result, self.done = result, True
            waiting, self.waiting = self.waiting, None
        return waiting


_COROUTINE = NativeClass("GDScriptFunctionState", REF_COUNTED, Coroutine, instantiable=False)


class _Completion(Continuation):
    """The target of a frame that has awaited. `then` belongs to whoever resumed it last."""

    __slots__ = ("coroutine", "instance")

    def __init__(self, coroutine: Coroutine, instance: Object | None) -> None:
        self.then = None
        self.coroutine = coroutine
        self.instance = None if instance is None else weakref.ref(instance)

    def resume(self, context: Context, value: Value) -> Value:
        self.coroutine.past = context.publish()
        waiting = self.coroutine.finish(value)
        return None if waiting is None else waiting.start(context, (value,), self.then)

    def awaiter(self) -> Frame | None:
        waiting = self.coroutine.waiting
        return None if waiting is None else waiting.frame

    def suspended_instance(self) -> Object | None:
        return None if self.instance is None else self.instance() or None


class _Suspension(Awaiter):
    """A frame off its stack. Calling it resumes the frame, with the arguments as its value."""

    __slots__ = ("_completion", "_past", "_register")
    frame: Frame

    def __init__(self, frame: Frame, completion: _Completion, register: int, past: Past) -> None:
        self.frame = frame
        self._past = past
        self._completion = completion
        self._register = register

    @property
    def name(self) -> str:
        return self.frame.code.name

    def is_valid(self) -> bool:
        completion = self._completion
        return completion.instance is None or completion.suspended_instance() is not None

    def start(self, context: Context, args: Sequence[Value], target: Target) -> Value:
        frame, instance = self.frame, self._completion.suspended_instance()
        if not self.is_valid():
            return None
        if context.is_aside:
            # The function is the program's: a debugger may not abort it, or hide it from a step.
            context.machine.defer(self, args)
            return None
        if len(context.frames) >= context.max_frames:
            context.log("script_error", calls.STACK_OVERFLOW)
            return None
        context.learn(self._past)
        value = Array(list(args)) if len(args) > 1 else args[0] if args else None
        frame.registers[0] = instance
        frame.registers[self._register] = value
        frame.registers[frame.code.memo] = None
        self._completion.then = target
        context.frames.append(frame)
        for probe in context.machine.probes:
            probe.frame_resumed(context, frame)
        if watcher := getattr(frame, "watcher", None):
            watcher.resumed(context)
        if frame.followed:
            context.hooks.frame_resumed(frame)
        return PENDING


def last_awaiter(frame: Frame) -> Awaiter | None:
    """Return whoever waits for the frame's result, at the end of any chain of `await`s."""
    target = (frame, *frame.awaiters())[-1].target
    return target.coroutine.waiting if type(target) is _Completion else None


def await_value(context: Context, value: Value, register: int) -> None:
    """Have the top frame await a value, and get what comes of it in a register."""
    if isinstance(value, objects.Signal):
        _await_signal(context, value, register)
    elif type(value) is Coroutine and not value.done:
        _await_coroutine(context, value, register)
    elif type(value) is Coroutine:
        context.learn(value.past)
        context.frames[-1].registers[register] = value.result
    else:
        context.frames[-1].registers[register] = value


def _await_signal(context: Context, signal: objects.Signal, register: int) -> None:
    if not isinstance(signal, Signal) or (emitter := signal.instance) is None:
        raise ScriptError("Trying to await a signal of a null or freed object.")
    suspension, target, result = _suspend(context, register)
    emitter.connect(signal.name, suspension, CONNECT_ONE_SHOT)
    _return_to(context, target, result)


def _await_coroutine(context: Context, awaited: Coroutine, register: int) -> None:
    if awaited.waiting is not None:
        raise ScriptError("Another function is already awaiting this call.")
    suspension, target, result = _suspend(context, register)
    if not awaited.add_awaiter(suspension):
        context.learn(awaited.past)
        if suspension.start(context, (awaited.result,), _Return(target, result)) is PENDING:
            return
    _return_to(context, target, result)


def _suspend(context: Context, register: int) -> tuple[_Suspension, Target, Coroutine | None]:
    """Take the top frame off. Also return who is waiting for it on this stack, and what for."""
    frame = context.frames[-1]
    if frame.followed:
        context.hooks.frame_suspended(frame)
    if watcher := getattr(frame, "watcher", None):
        watcher.suspending()
    for probe in context.machine.probes:
        probe.frame_suspending(context, frame)
    context.frames.pop()
    if type(frame.target) is _Completion:
        completion, target, result = frame.target, frame.target.then, None
        completion.then = None
    else:
        target, result = frame.target, _COROUTINE.create(context.machine)
        frame.target = completion = _Completion(result, frame.registers[0])
    frame.registers[0] = None
    return _Suspension(frame, completion, register, context.publish()), target, result


def _return_to(context: Context, target: Target, result: Coroutine | None) -> None:
    if result is not None and type(target) is int:
        caller = context.frames[-1]
        if not caller.code.awaits_result_of(caller.pc):
            raise ScriptError('Trying to call an async function without "await".')
    calls.deliver(context, target, result)


class _Return(Continuation):
    """Puts off `_return_to` for a frame that could resume as soon as it was suspended."""

    __slots__ = ("_result", "_target")

    def __init__(self, target: Target, result: Coroutine | None) -> None:
        self.then = None
        self._target = target
        self._result = result

    def resume(self, context: Context, value: Value) -> Value:
        _return_to(context, self._target, self._result)
        return PENDING
