"""One load of one mod. It is a VM of its own, so mods share no class, static or tree."""

from __future__ import annotations

import atexit
import threading
from collections.abc import Callable as Function
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO, TypeAlias

from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.embedding import watching
from scriptdbg_vm.embedding.api import Api
from scriptdbg_vm.embedding.bridge import Bridge, Hold
from scriptdbg_vm.embedding.contexts import ModContext, ModThread, Visit
from scriptdbg_vm.embedding.errors import BudgetExceeded, ModError
from scriptdbg_vm.embedding.futures import Futures
from scriptdbg_vm.embedding.handles import Limit, Request, reach
from scriptdbg_vm.embedding.hosted import (
    CONVERSION_ERRORS,
    HostObject,
    host_builtin,
    host_classes,
)
from scriptdbg_vm.engine.catalog import CLASSES
from scriptdbg_vm.engine.debugger import DEBUGGER
from scriptdbg_vm.engine.launch import Launch, UsageError, check_constructible, compile_launch
from scriptdbg_vm.engine.live import CallbackFailed, live_of
from scriptdbg_vm.engine.node_class import NODE
from scriptdbg_vm.engine.outlet import Key
from scriptdbg_vm.engine.roster import see_off
from scriptdbg_vm.engine.scene_tree import SCENE_TREE
from scriptdbg_vm.engine.staging import set_stage, strike_stage
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.hooks import Hooks
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.coroutines import Coroutine
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.values.containers import make_read_only
from scriptdbg_vm.values.errors import LoggedError, Value

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.mods import Mod

MAX_THREADS = 64

Work: TypeAlias = Function[[Visit], Value]


@dataclass(frozen=True)
class Settings:
    api: Api
    budget: int | None
    on_error: Function[[ModError], object]
    stdout: TextIO | None
    stderr: TextIO | None
    main_thread: int


class Result(NamedTuple):
    """What a call or a future gives the host."""

    value: Any = None
    failure: ModError | None = None


class Closed(ModError):
    """The call did not begin."""


class _Admits(Enum):
    ANY_THREAD = auto()
    ITS_OWN = auto()  # The teardown, and the threads that it joins, may call through the host.
    NOBODY = auto()


class _Caller(threading.local):
    origin: Context | None = None


class ModMachine(Machine):
    """Main starts it, runs its frames and closes it. Any thread may call it."""

    is_confined = has_host = True

    def __init__(self, mod: Mod, folder: Path, settings: Settings) -> None:
        classes = host_classes(settings.api.exposures)
        super().__init__(
            folder,
            classes=(*CLASSES, *classes.values()),
            stdout=settings.stdout,
            stderr=settings.stderr,
        )
        self.mod = mod
        self.settings = settings
        self.bridge = self._equip(classes)
        self.futures = Futures(self)
        self.engine = engine_of(self)
        self.engine.threads.limit = MAX_THREADS
        self.launch: Launch | None = None
        self.instance: Object | None = None
        self._first_scripts: list[Script] = []
        self._engine_debugger = self.singleton(DEBUGGER)
        self.live = live_of(self)
        self._caller = _Caller()
        # Guards admission, with the two below. A signal handler or a finalizer may call under it.
        self._door = threading.RLock()
        self._admits = _Admits.ANY_THREAD
        self._visits: set[Visit] = set()
        for name, value in settings.api.names.items():
            self._add_global(name, value)

    def _equip(self, classes: Mapping[type, NativeClass[HostObject]]) -> Bridge:
        """The engine is yet to be made, so `chance` may still be replaced."""
        return Bridge(self, classes)

    def _add_global(self, name: str, given: object) -> None:
        if callable(given) and self.bridge.wrap(given) is None:
            self.host_names[name] = host_builtin(name, given)
            return
        try:
            (value,) = self.bridge.to_script((given,))
        except CONVERSION_ERRORS as error:
            raise type(error)(f"cannot give {name!r} to mods: {error}") from None
        self._add_constant(name, value)

    def _add_constant(self, name: str, value: Value) -> None:
        make_read_only(value, deep=True)
        if isinstance(value, HostObject):
            self.autoloads[name] = value
        self.host_names[name] = value

    def new_context(self, name: str, thread: Object | None = None) -> Context:
        return ModThread(self, name, thread)

    def change_hooks(self, hooks: Hooks) -> None:
        """Tell them all that they have missed. It takes no lock, since a fork's child calls it."""
        self.hooks = hooks
        for script in self.loader.scripts():
            hooks.script_loaded(script)
        for prefix, capture in self._engine_debugger.captures.entries.copy().items():
            with suppress(LoggedError):  # The prefix is the debugger's own.
                hooks.capture_changed(str(prefix), capture)
        for name, profiler in self._engine_debugger.profilers.entries.copy().items():
            hooks.profiler_changed(str(name), profiler)
        for context in (*self._visits.copy(), *self.engine.threads.contexts()):
            context.trap = True
            context.hooks.wake()

    # Its life

    def start(self, file: Path) -> None:
        """Compile and run its start-up. If anything fails, close it and raise `ModError`."""
        watching.add(self)
        try:
            self.compile(file)
            self.call(Request("load"), ...)
        except BaseException as error:
            for late in self.close():
                error.add_note(f"Then: {late}")
            raise

    def compile(self, file: Path) -> Launch:
        try:
            if not file.resolve().is_relative_to(self.loader.root):
                raise UsageError(f"{file} is a link to a file outside the mod's folder.")
            launch = compile_launch(self, file)
            check_constructible(launch.main_class, str(file))
        except UsageError as error:
            raise ModError(self.mod, str(error)) from None
        except CompileFailed as failure:
            raise ModError(self.mod, f"The mod does not compile.\n{failure}") from None
        self.launch, self._first_scripts = launch, self.loader.scripts()
        return launch

    def _set_up(self, visit: Visit) -> None:
        launch = self.launch
        assert launch is not None
        visit.run(self.loader.initialize(visit, self._first_scripts))
        cls = launch.main_class
        has_place = cls.inherits(NODE) or cls.inherits(SCENE_TREE)
        _, self.instance = set_stage(visit, launch, as_scene=has_place)

    def run_frame(self, delta: float) -> list[ModError]:
        if self._admits is not _Admits.ANY_THREAD:
            return []
        try:
            return self._visit(Request("frame", args=(delta,)), self.settings.budget)[1]
        finally:
            self.futures.settle()

    def _frame(self, visit: Visit, delta: float) -> None:
        self.engine.frame_seconds = delta
        try:
            visit.collect_for(self.main)
            if tree := self.engine.tree:
                tree.run_frame(visit)
            self.live.end_frame(visit)
        finally:
            self.engine.in_physics_frame = False
            self.engine.frame += 1

    def close_if_idle(self) -> list[ModError] | None:
        """None: a call is still under way."""
        with self._door:
            if self._visits_of_the_host():
                return None
            self._admits = _Admits.ITS_OWN
        return self.close()

    def close(self) -> list[ModError]:
        """End the calls that are under way, then the tree, and then the threads."""
        with self._door:
            self._admits = _Admits.ITS_OWN
            visits = self._visits_of_the_host()
        self._stop(visits)
        try:
            return self._visit(Request("unload"), self.settings.budget)[1]
        finally:
            self._admits = _Admits.NOBODY
            stopped = self.engine.threads.close()
            for visit in self._visits.copy():
                visit.stop()
            see_off(stopped)
            self.live.close()
            watching.remove(self)
            self.futures.close()

    def _stop(self, visits: list[Visit]) -> None:
        for visit in visits:
            visit.stop()

    def _visits_of_the_host(self) -> list[Visit]:
        return [visit for visit in self._visits.copy() if not visit.is_on_mod_thread]

    def _tear_down(self, visit: Visit) -> None:
        self.engine.threads.begin_teardown()
        self.instance = None
        visit.collect_for(self.main)
        if tree := self.engine.tree:
            strike_stage(visit, tree)

    # Calls

    def call(self, request: Request, budget: Limit) -> Any:
        """Return the result as a Python value, or raise the first error."""
        steps = self.settings.budget if budget is ... else checked_budget(budget)
        try:
            result, errors = self._visit(request, steps, is_call=True)
            if errors:
                raise _as_one(errors)
            value, failure = result if type(result) is Result else self.hand_over(None, result)
            if failure is not None:
                raise failure
            if self._admits is _Admits.NOBODY:  # Another thread has closed it meanwhile.
                self.futures.close()
            return value
        finally:
            if self.futures.due:
                self.futures.settle()

    def call_back(self, key: Key, role: str, args: Sequence[object]) -> Any:
        """The host has come to something that the mod registered with `Live`."""
        return self.call(Request("callback", None, role, (*key, *args)), ...)

    def _call_back(self, visit: Visit, role: str, method: str, name: str, *args: Value) -> Value:
        try:
            return self.live.call_back(visit, Key(method, name), role, args)
        except CallbackFailed as failure:
            text, within = failure.text, failure.within
        # Not in the handler, whose traceback would keep the mod's values alive.
        raise ModError(self.mod, text, [within] if within else [])

    def hand_over(self, context: Context | None, result: Value) -> Result:
        if type(result) is Coroutine:
            return Result(self.futures.of(context, result))
        return self.result_for_host(context, result)

    def result_for_host(self, context: Context | None, result: Value) -> Result:
        return self._convert_result(result, self.bridge.hold)

    def _convert_result(self, result: Value, hold: Hold) -> Result:
        try:
            return Result(self.bridge.to_python((result,), hold)[0])
        except CONVERSION_ERRORS as error:
            return Result(None, ModError(self.mod, f"Cannot pass the result to the host: {error}."))

    def _serve(self, request: Request, visit: Visit) -> Value:
        verb, holder, name, args = request
        subject = None if holder is None else holder._instance(self)
        return self._carry_out(visit, verb, subject, name, self.bridge.to_script(args))

    def _carry_out(
        self, visit: Visit, verb: str, subject: Value, name: str, values: Sequence[Value]
    ) -> Value:
        if verb == "frame":
            return self._frame(visit, *values)
        if verb == "load":
            return self._set_up(visit)
        if verb == "unload":
            return self._tear_down(visit)
        if verb == "callback":
            return self._call_back(visit, name, *values)
        return reach(visit, verb, subject, name, values)

    def _new_visit(self, origin: Context) -> Visit:
        return Visit(self, origin)

    def _visit(
        self, request: Request, steps: int | None, *, is_call: bool = False
    ) -> tuple[Value, list[ModError]]:
        visit = self._new_visit(self._origin())
        try:
            self._admit(visit)
            result = visit.perform(partial(self._serve, request), steps)
        finally:
            self._visits.discard(visit)
        errors, visit.errors = visit.errors, []
        if visit.unlisted_errors:
            errors.append(ModError(self.mod, f"{visit.unlisted_errors:,} more errors followed."))
        if is_call and visit.was_stopped:
            errors.append(ModError(self.mod, "The mod was unloaded during the call."))
        if errors and is_call:
            visit.give_back_locks()
        return result, errors

    def _admit(self, visit: Visit) -> None:
        # Not `with`: from 3.14, a signal handler can raise just as that has taken the lock.
        try:
            self._door.acquire()
            if self._admits is not _Admits.ANY_THREAD and (
                self._admits is _Admits.NOBODY or not (visit.is_main or visit.is_on_mod_thread)
            ):
                raise Closed(self.mod, "The mod has been unloaded, or reloaded since.")
            self._visits.add(visit)
        finally:
            try:  # noqa: SIM105
                self._door.release()
            except RuntimeError:  # The handler ended the wait for it.
                pass

    def _origin(self) -> Context:
        """What stands for the calling thread in all of its calls."""
        if isinstance(current := self.current(), ModContext):
            return current.origin
        if threading.get_ident() == self.settings.main_thread:
            return self.main
        if self._caller.origin is None:
            self._caller.origin = Context(self, "a thread of the host's")
        return self._caller.origin


def checked_budget(budget: int | None) -> int | None:
    if budget is not None and (type(budget) is not int or budget < 1):
        raise ValueError(f"a budget must be a positive int or None, not {budget!r}")
    return budget


def _as_one(errors: list[ModError]) -> ModError:
    """An overrun outranks the rest, so that a host can count on seeing it."""
    chief = next((each for each in errors if isinstance(each, BudgetExceeded)), errors[0])
    for error in errors:
        if error is not chief:
            chief.add_note(f"Also: {error}")
    return chief


@atexit.register
def _stop_threads() -> None:
    """For a host that exits with mods loaded. Their script does not run again."""
    see_off([thread for each in watching.machines() for thread in each.engine.threads.close()])
