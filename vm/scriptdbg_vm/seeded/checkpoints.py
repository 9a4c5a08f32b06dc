"""Checkpoints: the whole state of a seeded run, between two frames.

Main then has no script on its stack. Each other thread's script frames are objects, and are copied
with the heap. Its Python stack is not, so it must be resting where that can be rebuilt.
"""

from __future__ import annotations

import hashlib
import zlib
from dataclasses import dataclass

from scriptdbg_vm.bytecode.probe import Site
from scriptdbg_vm.engine.debugger import DEBUGGER
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.probes.wrappers import call_of
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.seeded import copying
from scriptdbg_vm.seeded.copying import Copy, State, Uncopyable
from scriptdbg_vm.seeded.runner import Rest, Runner

MAX_BYTES = 64 << 20
MAX_COUNT = 1024
FIRST_SPACING = 30_000
"""Points from one checkpoint to the next: about a fifth of a second of replay."""
POINTS_PER_FRAME = 30
"""What a frame costs the engine, with no script in it."""
_POINTS_PER_BYTE = 0.25
"""Spacing grows with the heap, so that copying stays a small part of the run."""

_WAITING_CALLS = {
    "mutex": {"lock"},
    "semaphore": {"wait"},
    "join": {"wait_to_finish"},
    "delay": {"delay_msec", "delay_usec"},
}
_OF_MACHINE = ("failed", "autoloads", "idle", "_deferred", "_singletons", "_random")
_OF_SCHEDULER = (
    *("strategy", "clock", "point", "statements", "current", "runners", "ready", "_by_context"),
    *("_asks_at", "_slice_ends", "_ticks_at"),
)


@dataclass(frozen=True, slots=True)
class Checkpoint:
    point: int
    frames: int | None
    """How many had ended. None is the very start, before any script."""
    size: int
    _packed: bytes
    _shared: list[object]

    @property
    def work(self) -> int:
        return self.point + POINTS_PER_FRAME * (self.frames or 0)

    @classmethod
    def of(cls, machine: Machine, frames: int | None, extra: tuple[object, State]) -> Checkpoint:
        """Call it on main. `extra` is the main loop, and its state. Raises `Uncopyable`."""
        scheduler = machine.scheduler
        assert scheduler is not None
        others = [each for each in scheduler.runners.values() if each is not scheduler.current]
        if machine.main.dying or not all(map(_can_be_taken_up, others)):
            raise Uncopyable("a thread is in the middle of a statement", was_slow=False)
        data, shared = copying.copy([*_anchors(machine), extra])
        return cls(scheduler.point, frames, len(data), zlib.compress(data, 1), shared)

    def restore(self, machine: Machine) -> list[object]:
        """Call it on main, once every other thread has ended. They are not started again here.

        It gives the objects that it has made."""
        scheduler, debugger = machine.scheduler, machine.singleton(DEBUGGER)
        assert scheduler is not None
        for register in debugger.captures, debugger.profilers:
            register.retell(as_gone=True)
        machine.era += 1
        for script in machine.loader.scripts():  # Some may have been loaded since.
            for cls in script.classes:
                cls.reset_statics()
        copies = copying.put_back(Copy(zlib.decompress(self._packed), self._shared), machine.era)
        for runner in scheduler.runners.values():
            runner.is_restored = runner is not scheduler.current
        scheduler.clock.not_before, scheduler.due = 0.0, 0
        for register in debugger.captures, debugger.profilers:
            register.retell(as_gone=False)
        return copies


def fingerprint(machine: Machine) -> bytes:
    """Of all that a script could change. It is good only for comparing within one stop."""
    anchors = _anchors(machine)
    for _, state in anchors:
        state.pop("_singletons", None)  # Looking at one may be what makes it.
    return hashlib.sha256(copying.copy(anchors, leniently=True).data).digest()


def _anchors(machine: Machine) -> list[tuple[object, State]]:
    """The objects that stay, since others hold them, and what is put back in each."""
    scheduler, engine, debugger = machine.scheduler, engine_of(machine), machine.singleton(DEBUGGER)
    assert scheduler is not None
    classes = (cls for script in machine.loader.scripts() for cls in script.classes)
    main = copying.state_of(machine.main)
    if not machine.main.frames:
        del main["frames"]  # Its hooks hold that very list.
    return [
        _some_of(machine, *_OF_MACHINE),
        _some_of(machine.objects, "_serials", "_owned", "_counted"),
        _some_of(machine.loader, "_ready", "_claims", "_waiters"),
        _some_of(scheduler, *_OF_SCHEDULER),
        _some_of(scheduler.take, "cursor"),
        *(_some_of(cls, "statics") for cls in classes if cls.statics),
        *((each, copying.state_of(each)) for each in (engine, debugger)),
        (machine.main, main),
    ]


def _some_of(instance: object, *names: str) -> tuple[object, State]:
    return instance, {name: getattr(instance, name) for name in names}


def _can_be_taken_up(runner: Runner) -> bool:
    context, wait = runner.context, runner.wait
    if context is None or context.dying or context.depth > 1:
        return False
    if not context.frames:
        return runner.rest is Rest.UNSTARTED or (wait is not None and wait.kind == "idle")
    if wait is None:
        return runner.rest is Rest.STATEMENT
    _, name, _ = call_of(Site(context.frames[-1].code, context.frames[-1].pc)) or (None, "", ())
    return name in _WAITING_CALLS.get(wait.kind, ())


class Checkpoints:
    """Spread over the run, and thinned out whenever they take too much memory."""

    def __init__(self, start: Checkpoint) -> None:
        self._kept = [start]
        self._spacing = FIRST_SPACING
        self._not_before = 0

    def __len__(self) -> int:
        return len(self._kept)

    @property
    def bytes(self) -> int:
        return sum(len(each._packed) + 8 * len(each._shared) for each in self._kept)

    def before(self, point: int) -> Checkpoint:
        """The latest from which a run can reach this point."""
        return next((it for it in reversed(self._kept) if it.point <= point), self._kept[0])

    def before_frame(self, frames: int) -> Checkpoint:
        return next(it for it in reversed(self._kept) if it.frames is None or it.frames <= frames)

    def is_due(self, point: int, frames: int) -> bool:
        work = point + POINTS_PER_FRAME * frames
        if work < self._not_before:
            return False
        last = self.before(point)
        self._not_before = last.work + max(self._spacing, int(last.size * _POINTS_PER_BYTE))
        return work >= self._not_before

    def put_off(self, point: int, frames: int) -> None:
        """One was due, and copying failed, which may have been slow."""
        self._not_before = point + POINTS_PER_FRAME * frames + self._spacing // 8

    def rewound(self) -> None:
        self._not_before = 0

    def add(self, checkpoint: Checkpoint) -> None:
        kept = sorted([*self._kept, checkpoint], key=lambda each: each.point)
        self._kept = kept
        while len(self._kept) > 1 and (len(self._kept) > MAX_COUNT or self.bytes > MAX_BYTES):
            self._kept, self._spacing = self._kept[::2], 2 * self._spacing

    def forget_from(self, point: int) -> None:
        self._kept = [self._kept[0], *(each for each in self._kept[1:] if each.point < point)]
