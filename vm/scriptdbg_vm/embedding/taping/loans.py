"""What a recorded mod has lent its host. A handle holds only the number of a loan."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from scriptdbg_vm.embedding.handles import ObjectHandle, ScriptFunction
from scriptdbg_vm.embedding.taping.machine import Loans
from scriptdbg_vm.runtime.callables import Callable
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.values.objects import NULL_CALLABLE, NULL_OBJECT

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.taping.recorder import RecordedMachine

NOT_LENT = "the host used something that a debugger had got from the mod"


class HostLoans(Loans):
    def __init__(self) -> None:
        super().__init__()
        self.numbers: dict[int, dict[int, None]] = {}
        """By the `id` of what is lent."""
        self.is_loose = False
        self._given_up: deque[int] = deque()

    def tickets(self, numbers: range) -> dict[int, Ticket]:
        """By `id`. A value that is lent twice at once needs only one."""
        for number in numbers:
            self.numbers.setdefault(id(self.held[number]), {})[number] = None
        return {id(self.held[number]): Ticket(self, number) for number in numbers}

    def give_up(self, number: int) -> None:
        """On any thread, at any moment."""
        if self.is_loose:
            self.held.pop(number, None)
        else:
            self._given_up.append(number)

    def given_up(self) -> list[int]:
        return [self._given_up.popleft() for _ in range(len(self._given_up))]

    def release(self, numbers: Sequence[int]) -> None:
        for number in numbers:
            key = id(self.held.get(number))
            self.numbers.get(key, {}).pop(number, None)
            if not self.numbers.get(key):
                self.numbers.pop(key, None)
        super().release(numbers)


class Ticket:
    __slots__ = ("loans", "number")

    def __init__(self, loans: HostLoans, number: int) -> None:
        self.loans = loans
        self.number = number

    def __del__(self) -> None:
        self.loans.give_up(self.number)


class LentObject(ObjectHandle):
    def __init__(self, machine: RecordedMachine, ticket: Ticket) -> None:
        self._home = machine
        self.ticket = ticket

    @property
    def _object(self) -> Object:
        """It is null only for a finalizer of the host's, which died along with the ticket."""
        return cast(Object, self.ticket.loans.held.get(self.ticket.number, NULL_OBJECT))


class LentFunction(ScriptFunction):
    def __init__(self, machine: RecordedMachine, ticket: Ticket, name: str) -> None:
        self.machine = machine
        self.ticket = ticket
        self.__name__ = name

    @property
    def callable(self) -> Callable:
        return cast(Callable, self.ticket.loans.held.get(self.ticket.number, NULL_CALLABLE))
