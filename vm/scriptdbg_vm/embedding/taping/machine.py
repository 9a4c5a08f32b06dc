"""What a recorded mod and its replay do alike."""

from __future__ import annotations

from collections.abc import Callable as Function
from collections.abc import Sequence
from typing import NoReturn

from scriptdbg_vm.embedding.contexts import Visit, overrun_text
from scriptdbg_vm.embedding.errors import BudgetExceeded, ModError
from scriptdbg_vm.embedding.hosted import HostFunction, HostObject
from scriptdbg_vm.embedding.machine import ModMachine, Result
from scriptdbg_vm.embedding.taping import values as plain_values
from scriptdbg_vm.embedding.taping.turns import HostedScheduler
from scriptdbg_vm.embedding.taping.values import Plain
from scriptdbg_vm.hooks import Aborted, Diagnostic
from scriptdbg_vm.runtime.callables import Callable
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.values.errors import Value


class Loans:
    """The objects and functions that the host has been given, numbered in order.

    Only this keeps them alive for the host, so that none dies but at an entry of the journal.
    """

    def __init__(self) -> None:
        self.held: dict[int, Object | Callable] = {}
        self.count = 0

    def lend(self, values: Sequence[Value]) -> tuple[int, range]:
        """Give a checksum of values that go to the host, and the numbers of the loans in them."""
        first = self.count
        checksum = plain_values.checksum(plain_values.encode(values, self._add))
        return checksum, range(first, self.count)

    def _add(self, value: Object | Callable) -> Plain:
        if not value:
            return None
        if isinstance(value, HostObject):
            return [value.serial]
        if not isinstance(value, HostFunction):
            self.held[self.count] = value
            self.count += 1
        return [value.name if isinstance(value, Callable) else value.cls.native.name]

    def release(self, numbers: Sequence[int]) -> None:
        for number in numbers:
            self.held.pop(number, None)


class TapedVisit(Visit):
    def stop_for_budget(self, limit: int) -> NoReturn:
        text = overrun_text(limit)
        self.machine.failed = True
        self.errors.append(self._error(BudgetExceeded, text))
        self._tell_overrun(Diagnostic("script_error", text))
        raise Aborted(text)

    def _tell_overrun(self, diagnostic: Diagnostic) -> None:
        self.machine.chance.is_news(diagnostic.text)
        self.hooks.diagnosed(diagnostic)


class TapedMachine(ModMachine):
    turns: HostedScheduler
    loans: Loans

    def _attend(self, visit: Visit, verb: str, ticks: int, work: Function[[], Value]) -> Result:
        """It has been let in. When this returns, it refers to no value of the mod's."""
        self.turns.begin_visit(visit, ticks)
        result, outcome = None, Result()
        try:
            result = work()
        except Aborted:
            if self.turns.ending is not None:
                raise
            visit.give_back_locks()
        except ModError as error:  # Its traceback would keep the request's values alive.
            visit.errors.append(error.with_traceback(None))
        if visit.errors and verb not in ("frame", "unload"):
            visit.give_back_locks()
        elif verb in ("call", "get", "invoke", "callback"):
            outcome = self.hand_over(visit, result)
        return outcome

    def _release(self, visit: Visit, numbers: Sequence[int]) -> None:
        """As a visit begins. What dies is told in the next frame, as it is with no tape."""
        if numbers:
            self.make_current(None)
            self.loans.release(numbers)
            self.make_current(visit)
