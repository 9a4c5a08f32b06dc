"""Checkpoints: the whole state of a seeded run, between two frames.

Main then has no script on its stack. `resuming.py` says where the other threads may be.
"""

from __future__ import annotations

import hashlib
import threading
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scriptdbg_vm.engine.debugger import DEBUGGER
from scriptdbg_vm.engine.live import live_of
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.seeded import copying
from scriptdbg_vm.seeded.commons import Commons, Names
from scriptdbg_vm.seeded.copying import Copy, Fillings, State, Uncopyable
from scriptdbg_vm.seeded.resuming import can_be_taken_up
from scriptdbg_vm.values.containers import PackedArray

MAX_BYTES = 64 << 20
MAX_COUNT = 1024
FIRST_SPACING = 20_000
"""Work from one checkpoint to the next: about a sixth of a second of replay."""
POINTS_PER_FRAME = 30
"""What a frame costs the engine, with no script in it."""
_POINTS_PER_BYTE = 0.1
"""Spacing grows with the heap, so that copying stays a small part of the run."""

_OF_MACHINE = ("failed", "autoloads", "idle", "_deferred", "_singletons", "_random")
_OF_SCHEDULER = (
    *("strategy", "clock", "point", "statements", "current", "runners", "ready", "_by_context"),
    *("_asks_at", "_slice_ends", "_ticks_at"),
)

Lasting = Sequence[tuple[object, Sequence[str]]]
"""Objects that stay, since others hold them, and the attributes that are put back in each."""


@dataclass(frozen=True, slots=True)
class Checkpoint:
    point: int
    frames: int | None
    """How many had ended. None is the very start, before any script."""
    left: str | None
    """How a replay had left its tape by then."""
    heap_bytes: int
    packed: bytes
    shared: list[object] | Names

    @property
    def work(self) -> int:
        return _work(self.point, self.frames or 0)

    @property
    def size(self) -> int:
        shared = self.shared
        if isinstance(shared, Names):
            return len(self.packed) + len(shared.data) + 256 * len(shared.scripts)
        return len(self.packed) + 8 * len(shared)


def _work(point: int, frames: int) -> int:
    return point + POINTS_PER_FRAME * frames


class Copier:
    """Takes one machine's checkpoints, and puts them back. Only main uses it."""

    def __init__(self, machine: Machine, lasting: Lasting) -> None:
        """`lasting` is the main loop's own state."""
        self._machine = machine
        self._lasting = lasting
        roles = [each for each, _ in (*_fixed_anchors(machine), *lasting)]
        self._commons = Commons(machine, roles)

    def take(self, frames: int | None) -> Checkpoint:
        """Raises `Uncopyable`."""
        machine, scheduler = self._machine, self._machine.scheduler
        assert scheduler is not None
        others = [each for each in scheduler.runners.values() if each is not scheduler.current]
        if machine.main.dying or not all(map(can_be_taken_up, others)):
            raise Uncopyable("a thread is in the middle of a built-in", was_slow=False)
        constants = list(self._commons.constants())
        anchors = [
            *_anchors(machine),
            *(_some_of(each, *names) for each, names in self._lasting),
            *(_some_of(each, "items") for each in constants if isinstance(each, PackedArray)),
        ]
        data, shared = copying.copy(anchors, [*map(id, constants)])
        packed = zlib.compress(data, 1)
        return Checkpoint(scheduler.point, frames, scheduler.take.left, len(data), packed, shared)

    def export(self, checkpoint: Checkpoint) -> Checkpoint:
        """For another process that runs the same program. Raises `pickle.PicklingError`."""
        assert isinstance(checkpoint.shared, list)
        return replace(checkpoint, shared=self._commons.name(checkpoint.shared))

    def load(self, checkpoint: Checkpoint) -> Fillings:
        """It changes nothing that a script could see, so it may fail, with any `Exception`."""
        shared = checkpoint.shared
        if isinstance(shared, Names):
            shared = self._commons.find(shared)
        return copying.load(Copy(zlib.decompress(checkpoint.packed), shared))

    def put_back(self, loaded: Fillings) -> list[object]:
        """Call it once every other thread has ended. They are not started again here.

        It gives the objects that it has filled."""
        machine = self._machine
        scheduler, debugger = machine.scheduler, machine.singleton(DEBUGGER)
        assert scheduler is not None
        for register in debugger.captures, debugger.profilers:
            register.retell(as_gone=True)
        live = live_of(machine)
        former = [*live.registrations]
        machine.era += 1
        for script in machine.loader.scripts():  # Some may have been loaded since.
            for cls in script.classes:
                cls.reset_statics()
                cls.metadata, cls.connections = {}, None
        copying.fill(loaded, machine.era)
        for runner in scheduler.runners.values():
            runner.is_restored = runner is not scheduler.current
        scheduler.clock.not_before, scheduler.due = 0.0, 0
        for register in debugger.captures, debugger.profilers:
            register.retell(as_gone=False)
        live.retell(former)
        return [each for each, _ in loaded if isinstance(each, Object)]


def fingerprint(machine: Machine) -> bytes:
    """Of all that a script could change. It is good only for comparing within one stop."""
    anchors = _anchors(machine)
    for _, state in anchors:
        state.pop("_singletons", None)  # Looking at one may be what makes it.
    return hashlib.sha256(copying.copy(anchors, leniently=True).data).digest()


def _anchors(machine: Machine) -> Fillings:
    """The objects that stay, and what is put back in each."""
    classes = (cls for script in machine.loader.scripts() for cls in script.classes)
    changed = (cls for cls in classes if cls.statics or cls.metadata or cls.connections)
    return [
        *_fixed_anchors(machine),
        *(_some_of(cls, "statics", "metadata", "connections") for cls in changed),
    ]


def _fixed_anchors(machine: Machine) -> Fillings:
    scheduler, engine, debugger = machine.scheduler, engine_of(machine), machine.singleton(DEBUGGER)
    assert scheduler is not None
    main = copying.state_of(machine.main)
    if not machine.main.frames:
        del main["frames"]  # Its hooks hold that very list.
    return [
        _some_of(machine, *_OF_MACHINE),
        _some_of(machine.objects, "_serials", "_owned", "_counted"),
        _some_of(machine.loader, "_ready", "_claims", "_waiters"),
        _some_of(scheduler, *_OF_SCHEDULER),
        _some_of(scheduler.take, "cursor"),
        *((each, copying.state_of(each)) for each in (engine, debugger, live_of(machine))),
        (machine.main, main),
        *(_some_of(each, *names) for each, names in machine.lasting_state()),
    ]


def _some_of(instance: object, *names: str) -> tuple[object, State]:
    return instance, {name: getattr(instance, name) for name in names}


class Checkpoints:
    """The start, and the first of each equal stretch of work. Stretches double in length whenever
    the checkpoints take too much memory, so those that are left are still evenly spread.

    Any thread may use it, except that `is_due`, `put_off` and `rewound` are main's."""

    def __init__(self, start: Checkpoint) -> None:
        self._lock = threading.Lock()  # For changes. A reader takes `_kept` whole.
        self._kept = [start]
        self._spacing = FIRST_SPACING
        self._not_before = 0
        self._surveyed = 0

    def __len__(self) -> int:
        return len(self._kept)

    @property
    def size(self) -> int:
        return sum(each.size for each in self._kept)

    @property
    def indexed(self) -> int:
        """The frame up to which there are as many as there will be."""
        return max(self._surveyed, self._kept[-1].frames or 0)

    def note_indexed(self, frames: int) -> None:
        self._surveyed = frames

    def before(self, point: int) -> Checkpoint:
        """The latest from which a run can reach this point."""
        return next((it for it in reversed(self._kept) if it.point <= point), self._kept[0])

    def before_frame(self, frames: int) -> Checkpoint:
        return next(it for it in reversed(self._kept) if it.frames is None or it.frames <= frames)

    def is_due(self, point: int, frames: int) -> bool:
        work = _work(point, frames)
        if work < self._not_before:
            return False
        if (last := self.before(point)).frames is not None:
            next_stretch = (last.work // self._spacing + 1) * self._spacing
            self._not_before = max(next_stretch, last.work + _cost_of(last))
        return work >= self._not_before

    def put_off(self, point: int, frames: int) -> None:
        """One was due, and copying failed, which may have been slow."""
        self._not_before = _work(point, frames) + max(self._spacing // 8, _cost_of(self._kept[-1]))

    def rewound(self) -> None:
        self._not_before = 0

    def add(self, checkpoint: Checkpoint) -> None:
        if checkpoint.size > MAX_BYTES // 2:
            self._not_before = checkpoint.work + _cost_of(checkpoint)
            return
        with self._lock:
            start, *others = self._kept
            others = self._spread(sorted([*others, checkpoint], key=lambda each: each.point))
            while len(others) > MAX_COUNT or sum(each.size for each in others) > MAX_BYTES:
                self._spacing *= 2
                others = self._spread(others)
            self._kept = [start, *others]

    def _spread(self, checkpoints: list[Checkpoint]) -> list[Checkpoint]:
        firsts = {each.work // self._spacing: each for each in reversed(checkpoints)}
        return [*reversed(firsts.values())]

    def discard(self, checkpoint: Checkpoint) -> None:
        with self._lock:
            self._kept = [each for each in self._kept if each is not checkpoint]

    def forget_from(self, point: int) -> None:
        with self._lock:
            self._kept = [self._kept[0], *(each for each in self._kept[1:] if each.point < point)]


def _cost_of(checkpoint: Checkpoint) -> int:
    return int(checkpoint.heap_bytes * _POINTS_PER_BYTE)
