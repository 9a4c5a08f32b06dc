"""The claims that scripts make through EngineDebugger."""

from __future__ import annotations

from dataclasses import dataclass

from scriptdbg.analysis.claims import Access, Claims
from scriptdbg.analysis.locks import Actor
from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.gdscript.program_hooks import ProgramHooks
from scriptdbg_vm import hooks
from scriptdbg_vm.engine.debugger import DEBUGGER
from scriptdbg_vm.runtime.context import Context


@dataclass(frozen=True, slots=True)
class _Borrowed:
    """A call into a mod that fails gives back its claims along with its mutexes."""

    claims: Claims
    actor: Actor
    resource: str
    access: Access

    def __call__(self, owner: Context) -> None:
        with self.actor.thread.shelter:
            self.claims.withdraw(self.actor, self.resource, self.access)


class ClaimingHooks(hooks.Hooks):
    def __init__(self, debugger: Debugger) -> None:
        self._claims = debugger.feature(Claims)

    def claimed(self, context: Context, resource: str, writes: bool) -> None:
        if (actor := _actor_of(context)) is None:
            return
        access = Access.WRITE if writes else Access.READ
        if context.borrowed is not None:
            context.borrowed.append(_Borrowed(self._claims, actor, resource, access))
        with actor.thread.shelter:
            reason = self._claims.claim(actor, resource, access)
        if reason is not None:
            actor.thread.stop_for(reason)

    def claim_released(self, context: Context, resource: str) -> None:
        if (actor := _actor_of(context)) is None:
            return
        if context.machine.singleton(DEBUGGER).first_claim_heard_by not in (None, self):
            self._claims.has_missed_some = True
        with actor.thread.shelter:
            access = self._claims.release(actor, resource)
        if access is not None and context.borrowed:
            borrowed = _Borrowed(self._claims, actor, resource, access)
            if borrowed in context.borrowed:
                context.borrowed.remove(borrowed)


def _actor_of(context: Context) -> Actor | None:
    """None for script that the debugger runs, whose claims are not the program's."""
    return context.hooks.actor if isinstance(context.hooks, ProgramHooks) else None
