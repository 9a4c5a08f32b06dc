"""A VM context and its frames, as the core sees them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, cast

from scriptdbg.core.errors import ScriptFailed
from scriptdbg.core.host import Host
from scriptdbg.core.language import Context, Frame, Location, Scope, StackCopy, Variable
from scriptdbg.core.leash import Leash
from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.gdscript import values
from scriptdbg.languages.gdscript.language import GDScript
from scriptdbg.languages.gdscript.places import location_at
from scriptdbg.languages.gdscript.thread_hooks import LeashedHooks
from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.compiler.snippets import compile_snippet, frame_within, known_snippet
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime import context as vm
from scriptdbg_vm.runtime import inspection
from scriptdbg_vm.runtime.aside import Aside, AsideFailed
from scriptdbg_vm.runtime.frames import Continuation
from scriptdbg_vm.runtime.objects import Object

_position_and_target = attrgetter("code", "pc", "target")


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
        return location_at(self.vm.code, self.vm.pc)

    def variables(self, scope: Scope) -> Sequence[Variable]:
        if scope is Scope.LOCAL:
            return values.plain_variables(self.vm.variables())
        if scope is Scope.MEMBER:
            instance = self.vm.instance
            if instance is None:
                return []
            # The engine's own properties are under `self`; here they would bury the script's.
            members = values.plain_variables(inspection.members(instance))
            return self._past_locals([Variable("self", instance), *members])
        owner = self.vm.code.owner
        autoloads = (Variable(*each) for each in owner.machine.autoloads.copy().items())
        return self._past_locals([*values.class_variables(owner), *autoloads])

    def self_value(self) -> object:
        return self.vm.instance

    def follow(self) -> None:
        self.vm.followed = True

    def _past_locals(self, variables: list[Variable]) -> list[Variable]:
        """Where a local has the same name, only `self` reaches the other."""
        taken = {each.name for each in self.vm.variables()}
        form = "" if self.vm.instance is None else "self.{}"
        return [
            each._replace(access=form.format(each.name)) if each.name in taken else each
            for each in variables
        ]


class ScriptContext(Context):
    copies_while_running = True
    thread: DebugThread
    """Set as soon as the context is registered."""
    host: Host | None = None
    """Set for a mod's, whose evaluations can call the program."""

    def __init__(self, language: GDScript, context: vm.Context) -> None:
        self.language: GDScript = language
        self.vm = context
        self.leash: Leash | None = None
        """That of the aside that is running beside it, if one is."""

    def trap(self) -> None:
        self.vm.trap = True

    def in_host(self) -> bool:
        return self.vm.in_host

    def top(self) -> Frame | None:
        # A slice, because the last frame of a native thread may go at any moment.
        return next((ScriptFrame(self, frame) for frame in self.vm.frames[-1:]), None)

    def whereabouts(self) -> Location | None:
        for code, pc, _ in [*map(_position_and_target, self.vm.frames[-1:])]:
            return location_at(code, pc)
        return None

    def copy_stack(self) -> StackCopy:
        """No running frame is held, since its call may be ending, and its variables with it."""
        running: list[Location] = []
        awaiting: list[Location] = []
        known: dict[tuple[Code, int], Location] = {}  # A deep stack repeats a few places.
        for code, pc, target in [*map(_position_and_target, self.vm.frames[::-1])]:
            if (where := known.get((code, pc))) is None:
                where = known[code, pc] = location_at(code, pc)
            running.append(where)
            if isinstance(target, Continuation) and (first := target.awaiter()):
                awaiting += (location_at(each.code, each.pc) for each in (first, *first.awaiters()))
        return StackCopy(tuple(running), tuple(awaiting))

    def frames(self) -> list[Frame]:
        running = self.vm.frames[::-1]
        awaiting = [awaiter for frame in running for awaiter in frame.awaiters()]
        return [
            *(ScriptFrame(self, frame) for frame in running),
            *(ScriptFrame(self, frame, awaiting=True) for frame in awaiting),
        ]

    def evaluate(self, frame: Frame | None, expression: str, leash: Leash) -> object:
        vm_frame = self.idle_frame() if frame is None else cast(ScriptFrame, frame).vm
        return self.run_snippet(vm_frame, expression, leash, shares_locks=True)

    def is_plainly_false(self, condition: str) -> bool:
        frame = self.vm.frames[-1]
        snippet = known_snippet(self.vm.machine, condition, frame)
        return snippet is not None and snippet.is_plainly_false(frame)

    def evaluate_as_capture(self, self_value: object, expression: str, leash: Leash) -> object:
        frame = self.idle_frame() if self_value is None else frame_within(cast(Object, self_value))
        return self.run_snippet(frame, expression, leash, shares_locks=False)

    def assign(self, frame: Frame | None, target: str, expression: str, leash: Leash) -> object:
        return self.evaluate(frame, f"{target} = {expression}", leash)

    def idle_frame(self) -> vm.Frame | None:
        """A game is nearly always paused between frames, and its variables are what is wanted."""
        tree = engine_of(self.vm.machine).tree
        return None if tree is None else frame_within(tree.current_scene or tree)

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
        aside = Aside(self.vm, self.vm.hooks, shares_locks=shares_locks)
        aside.hooks = self.leash_hooks(aside, leash)
        outer, self.leash = self.leash, leash
        try:
            return run(aside)
        except AsideFailed as failure:
            raise (failure.aborted and leash.failure) or ScriptFailed(failure.text) from None
        finally:
            self.leash = outer
            aside.retire()

    def leash_hooks(self, context: vm.Context, leash: Leash) -> LeashedHooks:
        context.trap = True
        segment = ScriptContext(self.language, context)
        return LeashedHooks(self.thread, segment, context.frames, leash, self.host)
