"""A VM context and its frames, as the core sees them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, cast

from scriptdbg.core.errors import DebugError, ScriptFailed
from scriptdbg.core.language import Context, Frame, Location, Scope, Variable
from scriptdbg.core.leash import Leash
from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.gdscript import values
from scriptdbg.languages.gdscript.language import NAME, GDScript
from scriptdbg_vm import hooks
from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.compiler.snippets import compile_snippet
from scriptdbg_vm.runtime import context as vm
from scriptdbg_vm.runtime.aside import Aside, AsideFailed


class ScriptFrame(Frame):
    def __init__(self, context: ScriptContext, frame: vm.Frame, awaiting: bool = False) -> None:
        self.context = context
        self.awaiting = awaiting
        self.vm = frame

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ScriptFrame) and other.vm is self.vm

    def __hash__(self) -> int:
        return id(self.vm)

    def location(self) -> Location:
        code = self.vm.code
        return Location(code.qualified_name, str(code.script.path), self.vm.line, NAME)

    def variables(self, scope: Scope) -> Sequence[Variable]:
        if scope is Scope.LOCAL:
            return values.plain_variables(self.vm.variables())
        if scope is Scope.MEMBER:
            instance = self.vm.instance
            return (
                []
                if instance is None
                else [Variable("self", instance), *values.properties(instance)]
            )
        owner = self.vm.code.owner
        autoloads = owner.machine.autoloads.copy()
        return [*values.class_variables(owner), *map(Variable._make, autoloads.items())]

    def follow(self) -> None:
        self.vm.followed = True


class ScriptContext(Context):
    thread: DebugThread
    """Set as soon as the context is registered."""

    def __init__(self, language: GDScript, context: vm.Context) -> None:
        self.language: GDScript = language
        self.vm = context

    def trap(self) -> None:
        self.vm.trap = True

    def in_host(self) -> bool:
        return self.vm.in_host

    def top(self) -> Frame | None:
        # A slice, because the last frame of a native thread may go at any moment.
        return next((ScriptFrame(self, frame) for frame in self.vm.frames[-1:]), None)

    def frames(self) -> list[Frame]:
        running = self.vm.frames[::-1]
        awaiting = [awaiter for frame in running for awaiter in frame.awaiters()]
        return [
            *(ScriptFrame(self, frame) for frame in running),
            *(ScriptFrame(self, frame, awaiting=True) for frame in awaiting),
        ]

    def evaluate(self, frame: Frame | None, expression: str, leash: Leash) -> object:
        vm_frame = None if frame is None else cast(ScriptFrame, frame).vm
        return self.run_snippet(vm_frame, expression, leash, shares_locks=True)

    def assign(self, frame: Frame | None, target: str, expression: str, leash: Leash) -> object:
        self.evaluate(frame, f"{target} = {expression}", leash)
        return self.evaluate(frame, target, leash)

    def run_snippet(
        self, frame: vm.Frame | None, text: str, leash: Leash, *, shares_locks: bool
    ) -> object:
        try:
            snippet = compile_snippet(self.vm.machine, text, frame)
        except CompileFailed as failure:
            raise ScriptFailed(" ".join(error.message for error in failure.errors)) from None
        return self.run_aside(
            leash, lambda aside: snippet.run(aside, frame), shares_locks=shares_locks
        )

    def run_aside(self, leash: Leash, run: Callable[[Aside], Any], *, shares_locks: bool) -> Any:
        """Run script for the debugger, on the calling thread and on a stack of its own."""
        leashed = _LeashedHooks(leash, self.thread)
        aside = Aside(self.vm, leashed, shares_locks=shares_locks)
        aside.trap = True
        leashed.context = ScriptContext(self.language, aside)
        try:
            return run(aside)
        except AsideFailed as failure:
            raise leashed.interruption or ScriptFailed(failure.text) from None
        finally:
            leashed.context = None  # A cycle would keep the aside's objects alive.


class _LeashedHooks(hooks.ThreadHooks):
    """An aside's hooks. It passes over breakpoints, and answers only to its leash."""

    def __init__(self, leash: Leash, thread: DebugThread) -> None:
        self.interruption: DebugError | None = None
        self.context: ScriptContext | None = None
        self._leash = leash
        self._thread = thread

    def safepoint(self, at_breakpoint: bool) -> bool:
        self._obey(self._leash.check)
        return True

    def wait(self, wait: hooks.Wait) -> None:
        self._obey(lambda: self._leash.wait(wait.deadline, f"a {wait.kind}"))

    def wake(self) -> None:
        self._leash.wake()

    def printed(self, text: str) -> None:
        self._thread.report("print", text)

    def diagnosed(self, diagnostic: hooks.Diagnostic) -> None:
        self._thread.report(diagnostic.kind, diagnostic.text, self.context)

    def _obey(self, action: Callable[[], None]) -> None:
        try:
            action()
        except DebugError as error:
            self.interruption = error.with_traceback(None)
            raise hooks.Aborted(str(error)) from None
