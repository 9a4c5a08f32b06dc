"""Everything that the threads of one program share."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, TypeVar, cast

from scriptdbg_vm.bytecode.probe import HeardNames, Probe
from scriptdbg_vm.compiler.snippets import Snippet
from scriptdbg_vm.hooks import Diagnostic, Hooks
from scriptdbg_vm.project.loader import Loader
from scriptdbg_vm.runtime.apart import Apart
from scriptdbg_vm.runtime.callables import Callable
from scriptdbg_vm.runtime.chance import Chance
from scriptdbg_vm.runtime.classes import GDSCRIPT, SCRIPT, NativeClassValue
from scriptdbg_vm.runtime.console import Console
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.core_classes import OBJECT, REF_COUNTED, WEAK_REF
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object, Registry
from scriptdbg_vm.runtime.ordering import HostOrder, Past
from scriptdbg_vm.runtime.resources import RESOURCE
from scriptdbg_vm.runtime.waiting import Waiters
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.calls import Call, Steps
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.random import Pcg32

if TYPE_CHECKING:
    from scriptdbg_vm.engine.outlet import Outlet
    from scriptdbg_vm.seeded.scheduler import Scheduler

CORE_CLASSES = (OBJECT, REF_COUNTED, RESOURCE, WEAK_REF, SCRIPT, GDSCRIPT)

_Instance = TypeVar("_Instance", bound=Object)


class _Current(threading.local):
    context: Context | None = None


class Machine:
    """One VM. `entry` is the script or the folder that decides where `res://` is."""

    is_confined = False
    """Its scripts are guests in another program: they keep to their folder, and off the process."""
    has_host = False
    """That program is this process, as it is not in the replay of a mod."""
    is_closed = False
    """A mod's is, once it has been torn down."""

    def __init__(
        self,
        entry: Path,
        *,
        classes: Iterable[NativeClass[Object]] = (),
        hooks: Hooks | None = None,
        stubs: Sequence[Path] = (),
        stdout: TextIO | None = None,
        stderr: TextIO | None = None,
    ) -> None:
        self.hooks = hooks or Hooks()
        self.probes: tuple[Probe, ...] = ()
        """Those that are attached to any of its code."""
        self.heard_names = HeardNames()
        self.host_order: HostOrder | None = None
        self.console = Console(stdout, stderr)
        self.outlets: list[Outlet] = []
        """The first is `Live`'s. It is a list so that two threads can open one with no lock."""
        self.chance = Chance()
        self.scheduler: Scheduler | None = None
        """Only a seeded run has one. It must be there before anything is compiled."""
        self.era = 0
        """Goes up with each return to a checkpoint, which leaves the old objects behind."""
        self.apart = Apart()
        self.objects = Registry(self.apart)
        self.failed = False
        """Whether a script error or a failed assertion was reported."""
        self.has_run_aside = False
        """Whether a debugger has run script in it."""
        self.autoloads: dict[str, Object] = {}
        self.snippets: dict[Hashable, Snippet] = {}
        """What a debugger has had compiled, so that a breakpoint's condition is compiled once."""
        self.idle = Waiters()
        """Woken by each deferred call."""
        self.main = Context(self, "main")
        self._current = _Current()
        self._deferred: deque[tuple[Call, Past]] = deque()
        self._lock = threading.RLock()  # Guards what is made on first use.
        self._singletons: dict[str, Object] = {}
        self._random: Pcg32 | None = None
        self.classes: dict[str, NativeClass[Object]] = {
            native.name: native for native in (*CORE_CLASSES, *classes)
        }
        with self.apart():
            self.class_values = {n: NativeClassValue(self, c) for n, c in self.classes.items()}
        self.host_names: dict[str, Builtin | Value] = {}
        """Global functions and values that a host has added. A script's own names hide them."""
        self.loader = Loader(self, entry, stubs)

    def new_context(self, name: str, thread: Object | None = None) -> Context:
        """For a thread that a script starts."""
        return Context(self, name, thread)

    def lasting_state(self) -> list[tuple[object, tuple[str, ...]]]:
        """What a subclass adds to a checkpoint: objects that stay, and attributes to put back."""
        return []

    def current(self) -> Context | None:
        """Return the context of the calling OS thread, if it is a script thread."""
        return self._current.context

    def is_on_main(self) -> bool:
        """Without threads, a Thread runs on main's OS thread, and is not main."""
        context = self._current.context
        return context is not None and context.is_main

    def make_current(self, context: Context | None) -> Context | None:
        """Return the context that was current."""
        previous, self._current.context = self._current.context, context
        return previous

    @property
    def random(self) -> Pcg32:
        """Seeded on first use, so that `chance` can be replaced before."""
        with self._lock:
            if self.scheduler is not None and self.apart.is_on:
                generator = self._random or Pcg32(self.chance.entropy())
                self.apart.borrow(generator)
                return generator
            if self._random is None:
                self._random = Pcg32(self.chance.entropy())
            return self._random

    def singleton(self, native: NativeClass[_Instance]) -> _Instance:
        if (found := self._singletons.get(native.name)) is not None:
            return found  # type: ignore[return-value]
        with self._lock:
            if native.name not in self._singletons:
                with self.apart():
                    self._singletons[native.name] = native.create(self)
            return cast(_Instance, self._singletons[native.name])

    def defer(self, callable: Value, args: Sequence[Value] = (), by: Context | None = None) -> None:
        """Queue a call for main. Any thread may do so."""
        past = None if by is None or by.strand is None or by.is_main else by.publish()
        self._deferred.append((Call(callable, tuple(args)), past))
        self.idle.wake()

    @property
    def has_deferred(self) -> bool:
        return bool(self._deferred)

    def flush_deferred(self, context: Context) -> None:
        """Make the queued calls, and those that they queue."""
        while self._deferred:
            context.run(_make_deferred_call(context, *self._deferred.popleft()))


def _make_deferred_call(context: Context, call: Call, past: Past) -> Steps:
    context.learn(past)
    callable = call.callable
    if isinstance(callable, Callable) and callable.is_orphaned():
        return
    try:
        yield call
    except ScriptError as error:
        text = f"Error calling deferred method '{callable.describe()}': {error.text}"
        context.diagnose(Diagnostic("error", text, error.cause))
