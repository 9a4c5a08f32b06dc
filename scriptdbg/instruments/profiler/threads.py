"""The recorders of the threads that live, and the trees of those that have ended."""

from __future__ import annotations

import _thread
import sys
from typing import TYPE_CHECKING, NamedTuple, cast

from scriptdbg.core import untraced
from scriptdbg.instruments.funnel import Funnel
from scriptdbg.instruments.profiler.recorder import Recorder
from scriptdbg.instruments.profiler.tree import MAX_NODES, Tree

if TYPE_CHECKING:
    from scriptdbg.instruments.profiler import Profiler

MAX_ENDED = 32
"""Threads that are kept apart after they end. Older ones are summed."""
MAX_NODES_IN_ALL = 100_000
"""In one copy, which must fit a message."""


class ThreadTree(NamedTuple):
    number: int
    name: str
    has_ended: bool
    tree: Tree


class _Stopgap:
    """A thread's recorder for a finalizer that runs while the true one is being made."""

    def __get__(self, local: Local, owner: object) -> Recorder:
        local.recorder = recorder = Recorder(local.profiler, is_deaf=True)
        return recorder


class Local(_thread._local):
    """Python makes it anew for each thread, and drops it as the thread ends."""

    __slots__ = ("profiler",)  # All threads share a slot.
    recorder = cast(Recorder, _Stopgap())
    spare: Recorder | None = None

    def __init__(self, profiler: Profiler) -> None:
        self.profiler = profiler
        self.recorder = recorder = profiler.threads.claim()
        self.farewell = _Farewell(profiler.threads, recorder)


class _Farewell:
    def __init__(self, threads: Threads, recorder: Recorder) -> None:
        self._threads = threads
        self._recorder = recorder
        self._ident = _thread.get_ident()
        self._is_finalizing = sys.is_finalizing  # By then this module's globals may be gone.

    def __del__(self) -> None:
        if not self._is_finalizing():
            # A tracer would use its own thread-local data, which Python by now would never free.
            untraced.begin()
            try:
                self._threads.retire(self._ident, self._recorder)
            finally:
                untraced.end()


class _Past:
    def __init__(self, round: int) -> None:
        self.round = round
        self.recent: dict[Recorder, ThreadTree] = {}
        self.summed = Tree()
        self.count = 0


class Threads:
    def __init__(self, profiler: Profiler) -> None:
        self._profiler = profiler
        self._live: dict[int, Recorder] = {}
        self._past = _Past(0)
        self._ending: Funnel[tuple[int, Recorder]] = Funnel(self._keep)

    def live(self) -> list[Recorder]:
        return [*self._live.copy().values()]

    def recorder_at(self, ident: int) -> Recorder:
        """The debugger may ask before the thread itself does."""
        return self._live.get(ident) or self._live.setdefault(ident, Recorder(self._profiler))

    def claim(self) -> Recorder:
        recorder = self.recorder_at(ident := _thread.get_ident())
        if recorder.is_claimed:  # By an ended thread, in code that ran after its farewell.
            self.retire(ident, recorder)
            recorder = self.recorder_at(ident)
        recorder.is_claimed = True
        return recorder

    def retire(self, ident: int, recorder: Recorder) -> None:
        """Its thread has no more events."""
        if self._live.get(ident) is not recorder:
            return
        if self._profiler.pace.reading.counted or self._profiler.pace.setting.is_on:
            pace = recorder.account(recorder.clock())
            recorder.set_pace(pace.moved_to(recorder.since)._replace(is_parked=True))
            if recorder.tree.nodes:
                self._ending.put((pace.round, recorder))
        self._live.pop(ident, None)

    def forget_ended(self, round: int) -> None:
        self._past = _Past(round)

    def _keep(self, ended: tuple[int, Recorder]) -> None:
        past, (round, recorder) = self._past, ended
        if round != past.round:
            return
        tree = recorder.copy_tree()
        past.recent[recorder] = ThreadTree(recorder.number, recorder.name or "thread", True, tree)
        if len(past.recent) > MAX_ENDED:
            past.summed.absorb(past.recent.pop(next(iter(past.recent))).tree)
            past.count += 1

    def copy(self) -> list[ThreadTree]:
        """Those that have anything to show, in order. Any thread may call it."""
        self._ending.drain()
        past, summed = self._past, Tree()
        summed.absorb(past.summed)  # In this order, a thread that moves on is never seen twice.
        count = past.count
        live = {
            each: ThreadTree(each.number, each.name or "thread", each.has_ended, each.copy_tree())
            for each in self.live()
        }
        self._ending.drain()  # One may have ended during the first.
        found = [each for each in (live | past.recent.copy()).values() if each.tree.nodes]
        by_thread: dict[object, list[ThreadTree]] = {}
        for each in sorted(found, key=lambda each: (not each.number, each.number, each.has_ended)):
            # A run that goes back starts its threads again, under the same numbers.
            by_thread.setdefault(each.number or id(each), []).append(each)
        if count:
            by_thread[None] = [ThreadTree(0, f"{count:,} ended threads", True, summed)]
        is_too_big = sum(len(each.tree.nodes) for each in found) > MAX_NODES_IN_ALL
        limit = MAX_NODES_IN_ALL // len(by_thread) if is_too_big else MAX_NODES
        return [_joined(parts, limit) for parts in by_thread.values()]


def _joined(parts: list[ThreadTree], limit: int) -> ThreadTree:
    if len(parts) == 1 and len(parts[0].tree.nodes) <= limit:
        return parts[0]
    tree = Tree(limit)
    for each in parts:
        tree.absorb(each.tree)
    return parts[0]._replace(tree=tree)
