"""Calls from a recorded mod into its host."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Callable as Function
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from scriptdbg_vm.embedding.bridge import Bridge, cannot_pass, cannot_take, raised
from scriptdbg_vm.embedding.hosted import CONVERSION_ERRORS, HostFunction, HostObject
from scriptdbg_vm.embedding.taping.loans import NOT_LENT
from scriptdbg_vm.embedding.taping.values import Plain
from scriptdbg_vm.hooks import Aborted
from scriptdbg_vm.runtime.callables import Callable
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.values.errors import ScriptError, Value

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.taping.recorder import RecordedMachine


class RecordedBridge(Bridge):
    machine: RecordedMachine

    def __init__(
        self, machine: RecordedMachine, classes: Mapping[type, NativeClass[HostObject]]
    ) -> None:
        super().__init__(machine, classes)
        self._functions: weakref.WeakKeyDictionary[
            HostFunction, tuple[weakref.ref[HostFunction], int]
        ] = weakref.WeakKeyDictionary()
        self._numbers = itertools.count()

    def _new_wrapper(self, native: NativeClass[HostObject]) -> HostObject:
        """Numbered apart, since a look or a failed call makes one too."""
        with self.machine.apart():
            return super()._new_wrapper(native)

    def wrap_function(self, function: Function[..., object]) -> HostFunction:
        """Equal functions have one wrapper at a time, and so one number."""
        fresh = HostFunction(function)
        with self._lock:
            known, _ = self._functions.setdefault(fresh, (weakref.ref(fresh), next(self._numbers)))
            return known() or fresh

    def name(self, value: Object | Callable) -> Plain:
        """For the journal, of what comes from the host."""
        if isinstance(value, HostObject):
            return ["host", value.serial, value.cls.name]
        if isinstance(value, HostFunction):
            return ["function", self._functions[value][1], value.name]
        if value is self.machine.instance:
            return ["mod"]
        if numbers := self.machine.loans.numbers.get(id(value)):
            return ["loan", next(iter(numbers))]
        self.machine.abandon(NOT_LENT)
        return None

    def cross(
        self, context: Context, label: str, function: Function[..., object], args: Sequence[Value]
    ) -> Value:
        if not self.machine.is_taped(context):
            return super().cross(context, label, function, args)
        try:
            value, fault = self._record(context, label, function, args)
        except Aborted:
            raise
        except BaseException as error:
            self.machine.abandon(repr(error) if isinstance(error, Exception) else None)
            raise
        if fault is not None:
            raise ScriptError(fault.text, fault.cause)
        return value

    def _record(
        self, context: Context, label: str, function: Function[..., object], args: Sequence[Value]
    ) -> tuple[Value, ScriptError | None]:
        machine, turns = self.machine, self.machine.turns
        call: Function[[], object]
        value, fault = None, None
        try:
            call = partial(function, *self.to_python(args, machine.lend("ask", args, label)))
        except CONVERSION_ERRORS as error:
            call, fault = bool, cannot_pass(label, error)
        turns.step_out(context)
        machine.check_room()
        result, failure = cast(_Outcome, context.call_host(partial(_detached, call)))
        del call
        if failure is not None:
            fault = raised(label, failure)
        machine.at_door.add(context.origin)
        try:
            has_door = turns.knock(context)
            if fault is None:
                converted, failure = _detached(partial(self.to_script, (result,)))
                value = converted and converted[0]
                fault = None if failure is None else cannot_take(label, failure)
            if has_door:
                machine.come_back(context, value, fault)
        finally:
            machine.at_door.discard(context.origin)
        return value, fault


_Outcome = tuple[Any, Exception | None]


def _detached(function: Function[[], object]) -> _Outcome:
    """A frame that is kept, as by a traceback, keeps all of its callers: but not a generator's."""
    outcomes: list[_Outcome] = []

    def run(keep: Function[[_Outcome], None]) -> Iterator[None]:
        try:
            keep((function(), None))
        except Exception as error:
            keep((None, error))
        yield

    next(run(outcomes.append))
    return outcomes.pop()
