"""A mod whose host is a journal. Nothing of the real host's is named, imported or run.

A visit runs on the stack and under the hooks of its thread, so a debugger sees an ordinary program.
Each thread of the host's but main is a real one for as long as it is in a visit.
"""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable as Function
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, cast

from scriptdbg_vm.embedding.bridge import Bridge
from scriptdbg_vm.embedding.contexts import MAX_NESTING, ModContext, ModThread
from scriptdbg_vm.embedding.errors import ModError
from scriptdbg_vm.embedding.hosted import HostFunction, HostObject
from scriptdbg_vm.embedding.machine import Result, Settings
from scriptdbg_vm.embedding.taping import turns
from scriptdbg_vm.embedding.taping.journal import RETURNS, VISITS, Entry, Reader
from scriptdbg_vm.embedding.taping.machine import Loans, TapedMachine, TapedVisit
from scriptdbg_vm.embedding.taping.offer import Offer
from scriptdbg_vm.embedding.taping.usher import Usher
from scriptdbg_vm.embedding.taping.values import Plain, decode, no_value
from scriptdbg_vm.engine.live import is_callback
from scriptdbg_vm.engine.program import Options
from scriptdbg_vm.hooks import Aborted, Diagnostic, Hooks
from scriptdbg_vm.runtime.calls import MAX_DEPTH
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.coroutines import Awaiter, Coroutine
from scriptdbg_vm.runtime.frames import Target
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import FIRST_SERIAL_APART, Object
from scriptdbg_vm.seeded.runner import Runner
from scriptdbg_vm.tapes.fields import MAX_COUNT, Invalid
from scriptdbg_vm.tapes.tape import Tape
from scriptdbg_vm.values.errors import ScriptError, Value

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.mods import Mod


class PlayedMachine(TapedMachine):
    turns: Usher
    bridge: _PlayedBridge
    has_host = False

    def __init__(self, options: Options, tape: Tape, offer: Offer) -> None:
        """Raises `Invalid`."""
        self._tape, self._offer = tape, offer
        self.loans = Loans()
        self.wrappers: weakref.WeakValueDictionary[int, HostObject] = weakref.WeakValueDictionary()
        self.visitors: dict[int, tuple[Runner, _Visitor]] = {}
        self.visitors_threads: list[threading.Thread] = []
        self.on_frame: Function[[], None] = lambda: None
        """Called on main when a frame has ended, even one that a host function has run."""
        mod = cast("Mod", SimpleNamespace(name=offer.mod))
        settings = Settings(offer.api, None, print, options.stdout, options.stderr, main_thread=0)
        super().__init__(mod, tape.setup.folder, settings)
        self.hooks = options.hooks or Hooks()
        self._classes = {each.name: each for each in self.bridge.classes.values()}
        for name, plain in offer.constants.items():
            self._add_constant(name, *self.decode((plain,)))
        self._constant_wrappers = [*self.wrappers.values()]  # Compiled code refers to them.

    def _equip(self, classes: Mapping[type, NativeClass[HostObject]]) -> Bridge:
        self.journal = Reader(self, self._tape.seed, self._offer.calendar, self._tape)
        self.turns = Usher(self, self.journal, self._tape)
        return _PlayedBridge(self, classes)

    def lasting_state(self) -> list[tuple[object, tuple[str, ...]]]:
        return [
            (self, ("instance", "loans", "wrappers", "visitors")),
            (self.turns, (*turns.STATE, "is_over", "is_timed_out")),
            *((each, ("metadata", "connections", "era")) for each in self._constant_wrappers),
        ]

    def new_context(self, name: str, thread: Object | None = None) -> Context:
        return _PlayedThread(self, name, thread)

    @property
    def is_at_rest(self) -> bool:
        """No thread is in a visit or in a host function, which a checkpoint could not take up."""
        return not (self.turns.visiting or self.turns.outside)

    # Values

    def decode(self, plains: Sequence[Plain]) -> list[Value]:
        return decode(plains, self._find)

    def _find(self, plain: Plain) -> Value:
        match plain:
            case ["mod"]:
                return self.instance
            case ["loan", int(number)] if number in self.loans.held:
                return self.loans.held[number]
            case ["loan", int()]:
                raise Invalid("the host gives back something that it was never given")
            case ["function", int(number), str(name)]:
                return HostFunction(_AbsentFunction(number, name))
            case ["host", int(serial), str(name)] if name in self._classes:
                if not FIRST_SERIAL_APART <= serial <= MAX_COUNT:
                    raise no_value(plain)
                if not (wrapper := self.wrappers.get(serial)):
                    with self.apart():
                        wrapper = self.wrappers[serial] = self._classes[name].create(self)
                    wrapper.serial, wrapper.target = serial, None
                return wrapper
        raise no_value(plain)

    def hand_over(self, context: Context | None, result: Value) -> Result:
        if type(result) is not Coroutine:
            return self.result_for_host(context, result)
        if not result.add_awaiter(_AbsentAwaiter()):
            self.result_for_host(context, result.result)
        return Result()

    def result_for_host(self, context: Context | None, result: Value) -> Result:
        assert context is not None
        if (entry := self.journal.peek()).kind != "result":
            self.turns.end_before(context, entry, "gives the host a result")
        if self.loans.lend((result,))[0] != self.journal.read().fields[0]:
            self.journal.leave(f"{self._last_request()} gives the host another result")
        return Result()

    def _last_request(self) -> str:
        visit = self.current()
        return visit.request if isinstance(visit, _PlayedVisit) else "a function"

    # Visits

    def play(self, context: Context) -> None:
        """Make the visit that the journal has next. `context` is the thread's innermost."""
        entry = self.journal.peek()
        depth = context.nesting if isinstance(context, _PlayedVisit) else 0
        if not self._is_possible(entry, context.origin) or depth >= MAX_NESTING:
            self.turns.end_before(context, entry, "waits for the host")
        runner, visit = self.turns.current, _PlayedVisit(self, context.origin, depth + 1)
        visit.perform(partial(self._play, self.journal.read()), None)
        self.turns.check_running()
        self.turns.end_visit()
        runner.context = context
        if entry.kind == "frame":
            self.on_frame()

    def _is_possible(self, entry: Entry, origin: Context) -> bool:
        verb = entry.kind
        if verb not in VISITS or (verb == "load") != (self.journal.cursor.results == 0):
            return False
        values = entry.fields[5]
        if verb == "unload":
            return origin.is_main and not self.turns.visiting
        if verb == "frame":
            return origin.is_main and len(values) == 1
        if verb == "callback":
            return is_callback(entry.fields[4], values[:2])
        return origin.is_main if verb == "load" else verb != "set" or len(values) == 1

    def _play(self, entry: Entry, visit: _PlayedVisit) -> None:
        verb, (_, released, ticks, loan, name, plains) = entry
        visit.request = f"{verb} {name[:80]!r}" if name else f"a {verb}"
        try:
            subject = self.instance if loan is None else self._find(["loan", loan])
            values = self.decode(plains)
            if verb == "frame" and not (type(values[0]) is float and 0 <= values[0] < float("inf")):
                raise Invalid("a frame has no delta")
            if verb != "invoke" and not isinstance(subject, Object | None):
                raise Invalid("the host takes a function for an object")
        except Invalid as error:
            self.turns.leave(visit, str(error))
        self._release(visit, released)
        if verb in ("load", "frame", "unload"):
            subject = None
        self._attend(
            visit, verb, ticks, partial(self._carry_out, visit, verb, subject, name, values)
        )

    def start_visitor(self, number: int) -> Runner | None:
        if number not in self.visitors:
            if number != self.engine.threads.new_id():
                return None
            name = "a thread of the host's"
            self.visitors[number] = Runner(number, name, None), _Visitor(self, name)
        runner, origin = self.visitors[number]
        self.turns.greet(runner, origin)
        begun = threading.Event()
        thread = threading.Thread(
            target=self._visit_as, args=(runner, origin, begun), name=origin.name, daemon=True
        )
        self.visitors_threads = [*filter(threading.Thread.is_alive, self.visitors_threads), thread]
        thread.start()
        self.turns.carried_by(thread)
        begun.wait()
        return runner

    def _visit_as(self, runner: Runner, origin: _Visitor, begun: threading.Event) -> None:
        with suppress(Aborted):
            try:
                origin.begin()
                begun.set()
                self.turns.await_first_turn(origin)
                self.play(origin)
            finally:
                begun.set()
                origin.end()
            self.turns.step_out(origin)


class _Visitor(Context):
    """A thread of the host's. It outlasts each visit, with any mutex that it holds."""

    def end(self) -> None:
        self._stopped = True  # So that a debugger takes no mutex for abandoned.
        try:
            super().end()
        finally:
            self._stopped = False


class _Played(ModContext):
    """An error is printed, since no host will. It counts even on a second pass over it."""

    def _diagnose(self, diagnostic: Diagnostic) -> None:
        self.machine.failed |= diagnostic.ends_function
        self._tell(diagnostic)
        if diagnostic.ends_function or diagnostic.cause is not None:
            self._deliver(ModError(self.machine.mod, diagnostic.text))

    def _tell(self, diagnostic: Diagnostic) -> None:
        is_news = self.machine.chance.is_news(diagnostic.text)
        self._check_stopped()
        if is_news:
            Context._report(self, diagnostic)
        self.hooks.diagnosed(replace(diagnostic, is_repeat=not is_news))


class _PlayedThread(_Played, ModThread):
    pass


class _PlayedVisit(_Played, TapedVisit):
    def __init__(self, machine: PlayedMachine, origin: Context, nesting: int) -> None:
        super().__init__(machine, origin)
        self.nesting = nesting
        self.request = ""
        self.frames = origin.frames
        self.max_frames = MAX_DEPTH + len(origin.frames)

    def _take_hooks(self) -> None:
        self._hooks_from, self.hooks, self.trap = self.machine.hooks, self.origin.hooks, True

    def _return_hooks(self) -> None:
        self.origin.trap = True

    def _check_stopped(self) -> None:
        self.origin._check_stopped()

    def host(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return self.origin.host()

    def _tell_overrun(self, diagnostic: Diagnostic) -> None:
        self._tell(diagnostic)


class _PlayedBridge(Bridge):
    machine: PlayedMachine

    def glance(self, target: object, name: str) -> Value:
        return "<known only to the host>"

    def cross(
        self, context: Context, label: str, function: Function[..., object], args: Sequence[Value]
    ) -> Value:
        machine, usher, journal = self.machine, self.machine.turns, self.machine.journal
        if context.is_aside:
            raise ScriptError(f"The host's {label} cannot be reached: a tape has no host.")
        usher.check_running()
        if (entry := journal.peek()).kind != "ask" or entry.fields[0] != label:
            usher.end_before(context, entry, f"calls the host's {label}")
        if machine.loans.lend(args)[0] != journal.read().fields[1]:
            journal.leave(f"it calls the host's {label} with other arguments")
        context.call_host(partial(self._be_the_host, context))
        kind, (_, released, *outcome) = journal.read()
        try:
            value = machine.decode(outcome)[0] if kind == "answer" else None
        except Invalid as error:
            usher.leave(context, str(error))
        machine.loans.release(released)
        if kind == "fault":
            raise ScriptError(outcome[0], Exception(outcome[0]) if outcome[1] else None)
        return value

    def _be_the_host(self, context: Context) -> None:
        while self.machine.turns.stay_out(context).kind not in RETURNS:
            self.machine.play(context)


class _AbsentFunction:
    def __init__(self, number: int, name: str) -> None:
        self.number = number
        self.__name__ = name

    def __call__(self) -> None:
        """The journal answers in its place."""

    def __reduce__(self) -> tuple[object, ...]:
        """It may be a key, so a checkpoint must make it whole at once."""
        return _AbsentFunction, (self.number, self.__name__)

    def __eq__(self, other: object) -> bool:
        return type(other) is _AbsentFunction and other.number == self.number

    def __hash__(self) -> int:
        return self.number


class _AbsentAwaiter(Awaiter):
    __slots__ = ()

    def __init__(self) -> None:
        self.frame = None

    def start(self, context: Context, args: Sequence[Value], target: Target) -> None:
        cast(PlayedMachine, context.machine).result_for_host(context, args[0])
