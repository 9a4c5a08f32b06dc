"""The `Live` singleton: events, sections, graphs, a console and snapshots.

It passes each call to an `Outlet`, and keeps what a checkpoint must hold. A run that can be
replayed gets back only what depends on nothing but its scripts, since the rest depends on who
watches: its listeners hear only the scripts' events, and it has no graphs and no messages.
"""

from __future__ import annotations

import math
from collections.abc import Callable as Function
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from scriptdbg_vm.engine import outlet as outlets
from scriptdbg_vm.engine.outlet import Key, Outlet
from scriptdbg_vm.hooks import Aborted
from scriptdbg_vm.runtime.budget import STEPS_PER_LINE_OF_OUTPUT
from scriptdbg_vm.runtime.builtins import FUNCTIONS
from scriptdbg_vm.runtime.callables import BuiltinCallable
from scriptdbg_vm.runtime.context import Context, Trial
from scriptdbg_vm.runtime.core_classes import OBJECT
from scriptdbg_vm.runtime.coroutines import Coroutine
from scriptdbg_vm.runtime.frames import Place
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.ordering import Past
from scriptdbg_vm.values.calls import Call, Steps
from scriptdbg_vm.values.containers import Array, BaseArray, Dictionary, PackedVector2Array
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.geometry import Vector2
from scriptdbg_vm.values.objects import Callable
from scriptdbg_vm.values.text import to_text
from scriptdbg_vm.values.types import DICTIONARY, STRING, type_name

MAX_UNHEARD = 10_000
MAX_ITEMS = 1000
"""Of what a matcher or a completer gives."""
LISTENER, MATCHER = "set_listener", "set_matcher"

_CALLBACKS = {
    LISTENER: {"listener": 1},
    "set_command": {"handler": 1, "completer": 3},
    "set_default_command": {"handler": 1},
    MATCHER: {"matcher": 1},
    "set_taker": {"taker": 1},
}
"""Where each is among its method's arguments, which begin with a name, if only an empty one."""
_FOR_CLIENTS = ("set_command", "set_default_command", "set_taker")
_STR = BuiltinCallable(FUNCTIONS["str"])
_NO_CONSOLE = "there is no console until the host imports scriptdbg.live"


class Registration(NamedTuple):
    arguments: tuple[Value, ...]
    place: str
    past: Past


class CallbackFailed(Exception):
    def __init__(self, text: str, within: Place | None, registered_at: str) -> None:
        """`within` is None if the callback could not even start."""
        super().__init__(text)
        self.text = text
        self.within = within
        self.place = registered_at if within is None else within.where


class Live(Object):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.registrations: dict[Key, Registration] = {}
        self.listened: tuple[str, ...] = ()
        """The names that have listeners."""
        self.wants_frame = False
        """A script has emitted something for one of those."""
        self.keeps_events = machine.scheduler is not None
        """The run can be replayed, so it is not the outlet that calls listeners."""
        self._unheard: list[tuple[str, float]] = []
        self._pasts: dict[Context, Past] = {}
        """For a race detector: a listener comes after the threads that have emitted for it."""

    # The outlet

    def outlet(self) -> Outlet | None:
        """It is opened on first use, if the process has a supplier by then."""
        machine = self.machine
        if not machine.outlets and outlets.supplier is not None:
            machine.outlets.append(outlets.supplier.outlet_for(machine))
            self.retell()
        return machine.outlets[0] if machine.outlets else None

    def retell(self, former: Iterable[Key] = ()) -> None:
        """`former` is what was registered before a return to a checkpoint."""
        gone = (key for key in former if key not in self.registrations)
        for key in (*gone, *(key for key, _ in self.ordered())):
            self._update(key, "")

    def close(self) -> None:
        """A mod has gone, though a thread of its own may be finishing a statement."""
        self.machine.is_closed = True
        self.registrations.clear()
        for outlet in self.machine.outlets[:1]:
            outlet.close()

    def tell(self, context: Context, method: str, arguments: Sequence[Value]) -> None:
        if (outlet := self.outlet()) is not None:
            outlet.tell(context, method, arguments)

    def _report(self, text: str, place: str) -> None:
        if (outlet := self.outlet()) is not None:
            outlet.report(text, place)

    def _update(self, key: Key, place: str) -> None:
        """It takes no lock, so it looks again in case another thread has come between."""
        told: object = self
        while (outlet := self.outlet()) and (entry := self._entry(key)) is not told:
            outlet.update(key, entry and entry.arguments, entry.place if entry else place)
            told = entry

    # Registrations

    def _entry(self, key: Key) -> Registration | None:
        return None if self.machine.is_closed else self.registrations.get(key)

    def register(self, context: Context, method: str, arguments: tuple[Value, ...]) -> None:
        """The second argument removes the registration, if it is null, false or empty."""
        name, switch, place = arguments[0], arguments[1], place_of(context)
        if not isinstance(name, str):
            self._report(f"{method} takes a String first, not {type_name(name)}", place)
            return
        for role, index in _CALLBACKS.get(method, {}).items():
            if not isinstance(given := arguments[index], Callable | None):
                self._report(f"a {role} must be a Callable or null, not {type_name(given)}", place)
                return
        key = Key(method, name.strip() if method == "set_command" else str(name))
        is_removal = is_absent(switch) or switch is False or switch == ""
        if method == LISTENER and not is_removal:
            self.machine.chance.spoil("it used Live.set_listener")
        entry = None if is_removal else Registration(arguments, place, context.publish())
        self._store(key, entry, place)

    def _store(self, key: Key, entry: Registration | None, place: str) -> None:
        if entry is None:
            self.registrations.pop(key, None)
        else:
            self.registrations[key] = entry
        if key.method == LISTENER:  # It looks again, in case another thread has come between.
            while (names := self._listened_now()) != self.listened:
                self.listened = names
        self._update(key, place)

    def _listened_now(self) -> tuple[str, ...]:
        return tuple(key.name for key in self.registrations.copy() if key.method == LISTENER)

    def ordered(self) -> list[tuple[Key, Registration]]:
        """A matcher comes first, since it may be all that can read a pattern."""
        return sorted(self.registrations.copy().items(), key=lambda it: it[0].method != MATCHER)

    def expects_clients(self) -> bool:
        """Whether script may be called from outside, as a listener is for a built-in event."""
        is_listening = bool(self.listened) and not self.keeps_events
        return is_listening or any(key.method in _FOR_CLIENTS for key in self.registrations.copy())

    def call_back(self, context: Context, key: Key, role: str, args: Sequence[Value]) -> Value:
        """Gives what `_digest` makes of the result. Raises `CallbackFailed` for the first error,
        which is told to nobody else."""
        if (entry := self._entry(key)) is None:
            return None
        context.learn(entry.past)
        while key.method == LISTENER and self._pasts:
            context.learn(self._pasts.popitem()[1])
        if Key(MATCHER, "") not in self.registrations:
            args = [Array(it.items, STRING) if type(it) is Array else it for it in args]
        outer, trial = context.trial, Trial(len(context.frames))
        context.trial = trial
        try:
            result = context.call(entry.arguments[_CALLBACKS[key.method][role]], args)
            result = None if trial.error else context.run(_digest(key, role, result))
        except ScriptError as error:
            trial.error = error.text
        except Aborted:
            if key.method == LISTENER:  # It would spend a mod's budget in every frame.
                self._store(key, None, entry.place)
            raise
        finally:
            context.trial = outer
        if trial.error is not None:
            raise CallbackFailed(trial.error, trial.place, entry.place)
        return result

    # Events and frames

    def begin_frame(self) -> None:
        for outlet in self.machine.outlets[:1]:
            outlet.begin_frame()

    def end_frame(self, context: Context) -> None:
        self.wants_frame = False
        if self.keeps_events and self.machine.scheduler is None:  # A mod's recording has ended.
            self.keeps_events = False
            self.retell()
        for outlet in self.machine.outlets[:1]:
            outlet.end_frame()
        if self._unheard:
            self._deliver(context)

    def emit_event(self, context: Context, name: Value, value: Value) -> None:
        if is_heard := bool(self.listened) and self._is_heard(context, name, value):
            self._keep(context, str(name), float(value))
        if self.machine.chance.is_first_pass():
            self.tell(context, "emit", (name, value))
        if is_heard:  # Last, or a frame that ends just now could take it for done.
            self.wants_frame = True

    def _is_heard(self, context: Context, name: Value, value: Value) -> bool:
        is_sound = isinstance(name, str) and type(value) in (int, float, bool)
        if not (is_sound and math.isfinite(value)) or (self.keeps_events and context.is_aside):
            return False
        return any(_is_within(name, root) for root in self.listened)

    def _keep(self, context: Context, name: str, value: float) -> None:
        if not context.is_main and (past := context.publish()) is not None:
            self._pasts[context.origin] = past
        if len(self._unheard) == MAX_UNHEARD:
            text = f"listeners missed events: {MAX_UNHEARD:,} wait for a frame"
            self._report(text, place_of(context))
        elif self.keeps_events:
            self._unheard.append((name, value))

    def _deliver(self, context: Context) -> None:
        events, self._unheard = self._unheard, []
        for root in self.listened:
            for event in (each for each in events if _is_within(each[0], root)):
                try:
                    self.call_back(context, Key(LISTENER, root), "listener", event)
                except CallbackFailed as failure:
                    self._report(f"the listener to {root!r} failed: {failure.text}", failure.place)

    # Reading back

    def read_back(self, context: Context, method: str, arguments: Sequence[Value]) -> Value:
        """None, if it is refused or withheld."""
        context.charge(STEPS_PER_LINE_OF_OUTPUT)
        if not context.is_aside:
            if self.machine.scheduler is not None:
                return None
            self.machine.chance.spoil(f"it used Live.{method}")
        return (outlet := self.outlet()) and outlet.ask(context, method, arguments)

    def command(self, context: Context, method: str, line: Value) -> Value:
        """These know only the machine's own commands, so a replay needs nothing but an outlet."""
        context.charge(STEPS_PER_LINE_OF_OUTPUT + len(self.registrations))
        outlet = self.outlet()
        if not context.is_aside and not self.machine.chance.constant("console", bool(outlet)):
            outlet = None
        if outlet is None:
            return _NO_CONSOLE if method == "run_command" else None
        return outlet.ask(context, method, (line,))


def _digest(key: Key, role: str, result: Value) -> Steps:
    """An answer is text, as `str` has it. Only a matcher's values stay as they are."""
    if role in ("listener", "taker") or result is None or isinstance(result, Coroutine):
        return None
    if role == "matcher" and isinstance(result, BaseArray):
        return Array(result.items[:MAX_ITEMS])
    if role == "completer" and isinstance(result, BaseArray):
        return Array([*map(to_text, result.items[:MAX_ITEMS])])
    is_refusal = result is False and key.method == "set_default_command"
    return result if is_refusal else (yield Call(_STR, (result,)))


def is_callback(role: str, key: Sequence[object]) -> bool:
    """Whether what a tape says could name one."""
    match key:
        case [str(method), str()]:
            return role in _CALLBACKS.get(method, ())
    return False


def is_absent(callback: Value) -> bool:
    return callback is None or (isinstance(callback, Callable) and callback.is_null())


def place_of(context: Context) -> str:
    """There is no frame if a method of ours is itself a callback."""
    return context.frames[-1].place().where if context.frames else "a Callable"


def _is_within(name: str, root: str) -> bool:
    return name == root or name.startswith(f"{root}/")


def live_of(machine: Machine) -> Live:
    return machine.singleton(LIVE)


# No parameter has a type, because a wrong one must not end the calling function.
LIVE = NativeClass("Live", OBJECT, Live, singleton=True, replaceable=True)


def _define(signature: str, make: Function[[str], Function[..., Value]]) -> None:
    LIVE.methods.add(signature, make(signature.partition("(")[0]), context=True)


def _telling(method: str) -> Function[..., None]:
    return lambda context, live, *arguments: live.tell(context, method, arguments)


def _registering(method: str) -> Function[..., None]:
    return lambda context, live, *arguments: live.register(context, method, arguments)


def _registering_nameless(method: str) -> Function[..., None]:
    return lambda context, live, callback: live.register(context, method, ("", callback))


_define("begin(name) -> void", _telling)
_define('end(name = "") -> void', _telling)
_define("set_time(seconds) -> void", _telling)
_define('write(path, value, aggregate = "last") -> void', _telling)
_define("set_listener(name, listener) -> void", _registering)
_define("set_always_on(name, on = true) -> void", _registering)
_define('tie(name, text, channel = "events", verbosity = 1, color = "") -> void', _registering)
_define('set_command(pattern, handler, help = "", completer = null) -> void', _registering)
_define("set_default_command(handler) -> void", _registering_nameless)
_define("set_matcher(matcher) -> void", _registering_nameless)
_define("set_taker(name, taker) -> void", _registering)


@LIVE.methods.define("emit(name, value = 1.0) -> void", context=True)
def _emit(context: Context, live: Live, name: Value, value: Value) -> None:
    live.emit_event(context, name, value)


@LIVE.methods.define('say(text, channel = "game", verbosity = 1, color = "") -> void', context=True)
def _say(context: Context, live: Live, *arguments: Value) -> None:
    context.charge(STEPS_PER_LINE_OF_OUTPUT)
    if live.machine.chance.is_first_pass():
        live.tell(context, "say", arguments)


@LIVE.methods.define(
    'graph(name, span = "second", width = 1.0, height = 1.0) -> Dictionary', context=True
)
def _graph(context: Context, live: Live, *arguments: Value) -> Value:
    """`draw_polyline` needs two points, so a line with no values lies along the bottom."""
    lines = live.read_back(context, "graph", arguments) or {}
    width, height = (it if type(it) in (int, float) else 0.0 for it in arguments[2:])
    graph: dict[Hashable, Value] = {}
    for name in "min", "mean", "max":
        points = lines.get(name) or [(0.0, height), (width, height)]
        points = points * 2 if len(points) == 1 else points
        graph[name] = PackedVector2Array([Vector2(*each) for each in points])
    graph["bottom"], graph["top"] = lines.get("bottom", 0.0), lines.get("top", 1.0)
    return Dictionary(graph)


@LIVE.methods.define(
    'messages(count = 20, channel = "", verbosity = 9) -> Array[Dictionary]', context=True
)
def _messages(context: Context, live: Live, *arguments: Value) -> Value:
    return Array(live.read_back(context, "messages", arguments) or [], DICTIONARY)


@LIVE.methods.define("run_command(line) -> String", context=True)
def _run_command(context: Context, live: Live, line: Value) -> Value:
    return live.command(context, "run_command", line) or ""


@LIVE.methods.define("complete(line) -> Array[String]", context=True)
def _complete(context: Context, live: Live, line: Value) -> Value:
    return Array(live.command(context, "complete", line) or [], STRING)
