"""What scripts have registered with `Live`, as the instruments call it."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, cast

from scriptdbg.core.errors import DebugError
from scriptdbg.instruments.callbacks import Bound, Callback, Failed
from scriptdbg.languages.gdscript.plain import from_plain
from scriptdbg_vm.embedding.errors import ModError
from scriptdbg_vm.embedding.machine import ModMachine
from scriptdbg_vm.engine.live import CallbackFailed, live_of
from scriptdbg_vm.engine.outlet import Key
from scriptdbg_vm.runtime.budget import Budget
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.values.containers import BaseArray
from scriptdbg_vm.values.errors import Value

if TYPE_CHECKING:
    from scriptdbg.languages.gdscript.captures import CapturingHooks


class _Matched:
    """A value that a matcher has made, on its way to the handler."""

    def __init__(self, value: Value) -> None:
        self.value = value


def _call(context: Context, key: Key, role: str, arguments: Sequence[Any]) -> Any:
    values = [it.value if isinstance(it, _Matched) else from_plain(it) for it in arguments]
    result = live_of(context.machine).call_back(context, key, role, values)
    if not isinstance(result, BaseArray):
        return result
    return [*map(_Matched, result.items)] if role == "matcher" else result.items


class ScriptCallback(Callback):
    def __init__(self, machine: Machine, key: Key, place: str, owner: Hashable, role: str) -> None:
        self.place = place
        self.owner = owner
        self._machine = machine
        self._key = key
        self._role = role

    def call(self, bound: Bound | None, *arguments: Any) -> Any:
        machine = self._machine
        try:
            if bound is not None:
                hooks = cast("CapturingHooks", machine.hooks)
                return hooks.run_aside(bound.leash, lambda aside: self._on_aside(aside, arguments))
            if isinstance(machine, ModMachine) and self._role != "listener":
                return machine.call_back(self._key, self._role, arguments)
            return _call(machine.current() or machine.main, self._key, self._role, arguments)
        except CallbackFailed as failure:
            raise Failed(failure.text, failure.place) from None
        except ModError as error:
            places = (each.where for each in error.stack)
            raise Failed(error.message, next(places, self.place)) from None
        except DebugError as error:
            raise Failed(str(error), self.place) from None

    def _on_aside(self, aside: Context, arguments: Sequence[Any]) -> Any:
        if isinstance(self._machine, ModMachine) and (steps := self._machine.settings.budget):
            aside.budget = Budget(steps)
        return _call(aside, self._key, self._role, arguments)


class _FailedWithin(Failed):
    def __str__(self) -> str:
        """The script gets this text, and a path depends on where the program was started."""
        return self.text


class OwnCallback(Callback):
    """For a script's own `run_command` or `complete`. It runs on the stack that asks."""

    def __init__(self, context: Context, key: Key, place: str, role: str) -> None:
        self.place = place
        self._context = context
        self._key = key
        self._role = role

    def call(self, bound: Bound | None, *arguments: Any) -> Any:
        try:
            return _call(self._context, self._key, self._role, arguments)
        except CallbackFailed as failure:
            raise _FailedWithin(failure.text, failure.place) from None
