"""Running script for a debugger, beside a thread's own stack."""

from __future__ import annotations

from collections.abc import Callable as Function

from scriptdbg_vm.hooks import Aborted, Diagnostic, ThreadHooks
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.frames import Target
from scriptdbg_vm.values.errors import Value


class AsideFailed(Exception):
    """An aside was unwound by a script error, or else `aborted` by one of its hooks."""

    def __init__(self, text: str, *, aborted: bool) -> None:
        super().__init__(text)
        self.text = text
        self.aborted = aborted


class _Failure(Aborted):
    """Carries a script error past the frames that would survive it."""


class Aside(Context):
    """A stack of its own on the calling OS thread, whose errors are not the program's.

    One that `shares_locks` owns its origin's mutexes, and what it locks stays locked unless it
    fails. Any other gives back its mutexes whenever a call ends.
    """

    is_aside = True

    def __init__(self, origin: Context, hooks: ThreadHooks, *, shares_locks: bool) -> None:
        super().__init__(origin.machine, origin.name, origin.thread)
        self.hooks = hooks
        self.origin = origin.origin
        self.owner = origin.owner if shares_locks else self
        self.borrowed = []

    def execute(self, start: Function[[Target], Value]) -> Value:
        if self._reentries:
            return super().execute(start)
        self.machine.has_run_aside = True
        try:
            with self.machine.apart():
                result = super().execute(start)
            if self.owner is not self:
                self.borrowed = []
            return result
        except Aborted as error:
            text = str(error) or "The call was aborted."
            aborted = not isinstance(error, _Failure)
        finally:
            self.give_back_locks()
        raise AsideFailed(text, aborted=aborted)

    def retire(self) -> None:
        """Whoever saw it among the waiters may yet ask for its origin, or wake it."""
        self.hooks, self.owner = self.origin.hooks, self.origin.owner

    def _diagnose(self, diagnostic: Diagnostic) -> None:
        if diagnostic.ends_function:
            raise _Failure(diagnostic.text)
        super()._diagnose(diagnostic)
