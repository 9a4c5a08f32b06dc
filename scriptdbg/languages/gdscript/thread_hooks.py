"""What the hooks of every context share, and the hooks of script that the debugger runs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

from scriptdbg.analysis.locks import LockGraph
from scriptdbg.core.errors import DebugError
from scriptdbg.core.host import Host
from scriptdbg.core.leash import Leash
from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.gdscript.waits import UNKNOWN, ScriptLock, ScriptWaiting
from scriptdbg_vm import hooks
from scriptdbg_vm.engine.locks import Mutex
from scriptdbg_vm.runtime.context import Context, Frame

if TYPE_CHECKING:
    from scriptdbg.languages.gdscript.stack import ScriptContext


class ReportingHooks(hooks.ThreadHooks):
    def __init__(
        self, thread: DebugThread, context: ScriptContext, frames: Sequence[Frame]
    ) -> None:
        self.thread = thread
        self.number = thread.number
        self.has_ended = False
        self._context = context
        self._frames = frames
        self._graph = thread.debugger.feature(LockGraph)
        self.actor = self._graph.actor(thread)

    def printed(self, text: str) -> None:
        self.thread.report("print", text)

    def diagnosed(self, diagnostic: hooks.Diagnostic) -> None:
        kind = "warning" if diagnostic.kind == "warning" else "error"
        if not diagnostic.is_repeat:
            self.thread.report(kind, diagnostic.text, self._context)

    def mutex_releasing(self, mutex: object) -> None:
        if record := mutex.record:  # type: ignore[attr-defined]
            record.hold = None

    def _waiting(self, wait: hooks.Wait) -> ScriptWaiting:
        return ScriptWaiting(wait, self._graph, self.thread, self._context.vm.machine, _threads_of)


class EndedHooks(hooks.ThreadHooks):
    """All that an ended context keeps of the debugger: enough to name it as a lock's holder."""

    has_ended = True

    def __init__(self, number: int) -> None:
        super().__init__()  # Whoever saw it among the waiters may yet wake it.
        self.number = number


def _threads_of(contexts: Iterable[Context]) -> list[tuple[int, bool]]:
    """A context that began before the debugger did, and has not noticed it yet, has no number."""
    known = ReportingHooks, EndedHooks
    return [
        (it.number, it.has_ended) if isinstance(it, known) else (UNKNOWN, False)
        for it in (each.origin.hooks for each in contexts)
    ]


class LeashedHooks(ReportingHooks):
    """They pass over breakpoints, and answer only to their leash."""

    def __init__(
        self,
        thread: DebugThread,
        context: ScriptContext,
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
        """The graph does not hear of it: a leash ends it, so it is no deadlock."""
        with self._waiting(wait) as for_the_core:
            _obey(partial(self._leash.wait, for_the_core))

    def mutex_taken(self, mutex: object, may_wait: bool) -> None:
        """An evaluation may leave it locked, as its thread's. Its order is not the program's."""
        owner = self._context.vm.owner
        if not owner.is_aside:
            actor = owner.hooks.actor if isinstance(owner.hooks, ReportingHooks) else self.actor
            actor.took(ScriptLock.of(cast(Mutex, mutex), self._graph), None, may_wait=False)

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
