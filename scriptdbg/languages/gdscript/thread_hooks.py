"""What the hooks of every context share, and the hooks of script that the debugger runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from scriptdbg.core.errors import DebugError
from scriptdbg.core.host import Host
from scriptdbg.core.language import Context
from scriptdbg.core.leash import Leash
from scriptdbg.core.thread import DebugThread
from scriptdbg.core.wait import Wait
from scriptdbg.languages.gdscript.waits import describe_wait, name_of
from scriptdbg_vm import hooks
from scriptdbg_vm.runtime.context import Frame


class ReportingHooks(hooks.ThreadHooks):
    def __init__(self, thread: DebugThread, context: Context, frames: Sequence[Frame]) -> None:
        self.thread = thread
        self.has_ended = False
        self._context = context
        self._frames = frames

    def printed(self, text: str) -> None:
        self.thread.report("print", text)

    def diagnosed(self, diagnostic: hooks.Diagnostic) -> None:
        kind = "warning" if diagnostic.kind == "warning" else "error"
        self.thread.report(kind, diagnostic.text, self._context)

    def _for_the_core(self, wait: hooks.Wait) -> Wait:
        def holders() -> list[ReportingHooks]:
            return [
                their_hooks
                for holder in wait.holders()
                if isinstance(their_hooks := holder.origin.hooks, ReportingHooks)
            ]

        found: list[str | None] = []

        def name() -> str | None:
            if not found:  # The search is slow, and a list of threads asks again and again.
                found.append(name_of(wait.resource, self._frames))
            return found[0]

        def describe() -> str:
            names = [f"thread {it.thread.number}{' (ended)' * it.has_ended}" for it in holders()]
            return describe_wait(wait, name, names)

        def numbers() -> tuple[int, ...]:
            return tuple([each.thread.number for each in holders()])

        return Wait(describe, numbers, wait.deadline, is_join=wait.kind == "join")


class LeashedHooks(ReportingHooks):
    """They pass over breakpoints, and answer only to their leash."""

    def __init__(
        self,
        thread: DebugThread,
        context: Context,
        frames: Sequence[Frame],
        leash: Leash,
        host: Host | None,
    ) -> None:
        super().__init__(thread, context, frames)
        self._leash = leash
        self._host = host

    def safepoint(self, at_breakpoint: bool) -> bool:
        _obey(self._leash.check)
        return True

    def wait(self, wait: hooks.Wait) -> None:
        _obey(lambda: self._leash.wait(self._for_the_core(wait)))

    def wake(self) -> None:
        self._leash.wake()

    def call_host(self, function: Callable[[], object]) -> object:
        assert self._host is not None
        return _obey(partial(self._host.run_leashed, function, self._leash))


def _obey(action: Callable[[], object]) -> object:
    try:
        return action()
    except DebugError as error:
        raise hooks.Aborted(str(error)) from None
