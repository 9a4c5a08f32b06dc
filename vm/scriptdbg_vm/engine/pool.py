"""WorkerThreadPool.

A single task is a group of one element that gets no index. A task is queued once for each worker
that may share it, and a worker that takes such a share claims elements until none is left.

Workers start on demand and then stay. One that waits for another task does not count against the
pool's size, so tasks can wait on each other to any depth.
"""

from __future__ import annotations

import itertools
import threading
from collections import deque
from dataclasses import dataclass, field
from functools import partial

from scriptdbg_vm.engine.roster import CannotStart
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.hooks import Wait
from scriptdbg_vm.library.catalog import CONSTANTS
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.core_classes import OBJECT
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.ordering import Job
from scriptdbg_vm.runtime.waiting import Waiters
from scriptdbg_vm.values.errors import LoggedError, Value
from scriptdbg_vm.values.objects import NULL_CALLABLE, Callable

# Scripts are written for players' machines, and may need that many tasks to run at once.
_LEAST_SIZE = 8
_NO_TASK = -1


@dataclass(eq=False, slots=True)
class _Task:
    function: Callable
    is_group: bool
    elements: int
    job: Job | None
    is_serial: bool = False
    """It has one share, so each element comes after the last."""
    id: int = _NO_TASK
    claimed: int = 0
    processed: int = 0
    completed: bool = False
    runners: tuple[Context, ...] = ()
    waiters: Waiters = field(default_factory=Waiters)

    def holders(self) -> tuple[Context, ...]:
        return self.runners

    def is_seen_done(self, context: Context) -> bool:
        is_done = self.completed
        if is_done and self.job:
            self.job.join(context)
        return is_done

    def count_processed(self, context: Context) -> int:
        """Only the full count tells which elements are done."""
        count = self.processed
        if count == self.elements and self.job:
            self.job.join(context)
        return count


class WorkerThreadPool(Object):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._roster = engine_of(machine).threads
        self._size = max(_LEAST_SIZE, machine.chance.processors())
        self._idle_waiters = Waiters()
        self._lock = threading.Lock()  # Guards all below, and every task's progress.
        self._ids = itertools.count(1)
        self._worker_numbers = itertools.count(1)
        self._tasks: dict[int, _Task] = {}  # Until they are waited for.
        self._urgent: deque[_Task] = deque()
        self._ordinary: deque[_Task] = deque()
        self._workers: dict[Context, _Task | None] = {}  # With what each runs.
        self._waiting_workers = 0
        engine_of(machine).pool = self

    # Adding work

    def add_task(self, context: Context, function: Callable, urgent: bool, description: str) -> int:
        return self._add(_Task(function, False, 1, context.fork()), 1, urgent, description)

    def add_group_task(
        self,
        context: Context,
        function: Callable,
        elements: int,
        shares: int,
        urgent: bool,
        description: str,
    ) -> int:
        if elements < 0:
            raise LoggedError(f"A group task cannot have {elements} elements.", _NO_TASK)
        shares = min(elements, shares if 0 < shares < self._size else self._size)
        task = _Task(function, True, elements, context.fork(), is_serial=shares == 1)
        return self._add(task, shares, urgent, description)

    def _add(self, task: _Task, shares: int, urgent: bool, description: str) -> int:
        task.completed = task.elements == 0
        if not task.completed:
            name = description or task.function.describe()
            self._roster.add_job(task, f'Pool task "{name}"', task.function)
        with self._lock:
            task.id = next(self._ids)
            self._tasks[task.id] = task
            (self._urgent if urgent else self._ordinary).extend([task] * shares)
        self._idle_waiters.wake()
        self._grow(task.id)
        return task.id

    def _grow(self, result: Value) -> None:
        """Starts the workers that the queue calls for. `result` is the caller's, for an error."""
        while worker := self._new_worker():
            work, retire = partial(self._work, worker), partial(self._retire, worker)
            try:
                self._roster.start(worker, self._roster.new_id(), work, retire)
            except CannotStart as reason:
                retire()
                raise LoggedError(f"Cannot start a pool worker: {reason}.", result) from None

    def _new_worker(self) -> Context | None:
        with self._lock:
            idle = sum(task is None for task in self._workers.values())
            working = len(self._workers) - self._waiting_workers
            full = self._roster.enabled and working >= self._size
            if full or idle >= len(self._urgent) + len(self._ordinary):
                return None
            number = next(self._worker_numbers) if self._roster.enabled else len(self._workers) + 1
            worker = self.machine.new_context(f"pool {number}")
            self._workers[worker] = None
            return worker

    # Doing it

    def _work(self, worker: Context) -> None:
        take = partial(self._take_share, worker)
        stays = self._roster.enabled
        if worker.frames:  # A checkpoint has put it back in the middle of an element.
            self._run_share(worker)
        while take() or (stays and worker.wait(Wait("idle"), take, self._idle_waiters)):
            self._run_share(worker)

    def _retire(self, worker: Context) -> None:
        with self._lock:
            del self._workers[worker]

    def _take_share(self, worker: Context) -> bool:
        with self._lock:
            while queue := self._urgent or self._ordinary:
                task = queue.popleft()
                if task.claimed < task.elements:
                    self._workers[worker] = task
                    task.runners += (worker,)
                    return True
            return False

    def _run_share(self, worker: Context) -> None:
        task = self._task_of(worker)
        assert task is not None
        try:
            if worker.frames:
                worker.resume()
                task.processed += 1
            while (index := self._claim(task)) is not None:
                _run_element(worker, task, index)
                with self._lock:
                    task.processed += 1
        finally:
            self._leave(worker, task)
        worker.collect()

    def _claim(self, task: _Task) -> int | None:
        with self._lock:
            if task.claimed == task.elements:
                return None
            task.claimed += 1
            return task.claimed - 1

    def _leave(self, worker: Context, task: _Task) -> None:
        with self._lock:
            self._workers[worker] = None
            task.runners = tuple(runner for runner in task.runners if runner is not worker)
            if task.runners:
                return
            task.claimed = task.elements  # Already so, unless the worker was aborted.
            function, task.function = task.function, NULL_CALLABLE
            self._roster.remove_job(task)
            task.completed = True
        del function  # Its bound arguments must not die under the lock.
        task.waiters.wake()

    # Asking about it

    def workers(self) -> list[Context]:
        """For a debugger, so it takes no lock."""
        return list(self._workers.copy())

    def queued(self) -> list[str]:
        """Likewise: the functions of the tasks that no worker has begun."""
        tasks = [it for it in self._tasks.copy().values() if not (it.runners or it.completed)]
        return [getattr(it.function, "name", "null") for it in tasks]  # One may have ended since.

    def _task_of(self, context: Context) -> _Task | None:
        with self._lock:
            return self._workers.get(context.origin)

    def caller_id(self, context: Context, *, is_group: bool) -> int:
        task = self._task_of(context)
        return task.id if task is not None and task.is_group == is_group else _NO_TASK

    def task(self, task_id: int, *, is_group: bool, default: Value) -> _Task:
        with self._lock:
            task = self._tasks.get(task_id)
        if task is None or task.is_group != is_group:
            kind = "group" if is_group else "task"
            text = f"Invalid {kind} ID {task_id}. An ID is forgotten once it has been waited for."
            raise LoggedError(text, default)
        return task

    def wait_for(self, context: Context, task: _Task) -> Value:
        lent = self._task_of(context) is not None
        with self._lock:
            self._waiting_workers += lent
        return self._join(context, task, lent)

    def _join(self, context: Context, task: _Task, lent: bool) -> Value:
        again = partial(self._join, context, task, lent)
        try:
            self._grow(None)
            wait = Wait("join", task.id, holders=task.holders, again=again)
            self._roster.block(context, wait, partial(task.is_seen_done, context), task.waiters)
        finally:
            with self._lock:
                self._waiting_workers -= lent
        with self._lock:
            self._tasks.pop(task.id, None)
        return None if task.is_group else CONSTANTS["OK"]


def _run_element(worker: Context, task: _Task, index: int) -> None:
    args = (index,) if task.is_group else ()
    if task.job is None:
        worker.call(task.function, args)
        return
    part = f"element {index} of group task {task.id}" if task.is_group else f"task {task.id}"
    task.job.begin(worker, part)
    if task.is_serial:
        task.job.join(worker)
    try:
        worker.call(task.function, args)
    finally:
        task.job.end(worker)


POOL = NativeClass("WorkerThreadPool", OBJECT, WorkerThreadPool, singleton=True)
POOL.methods.add(
    'add_task(action: Callable, high_priority: bool = false, description: String = "") -> int',
    lambda context, pool, *args: pool.add_task(context, *args),
    context=True,
)
POOL.methods.add(
    "add_group_task(action: Callable, elements: int, tasks_needed: int = -1, "
    'high_priority: bool = false, description: String = "") -> int',
    lambda context, pool, *args: pool.add_group_task(context, *args),
    context=True,
)
POOL.methods.add(
    "is_task_completed(task_id: int) -> bool",
    lambda context, pool, id: pool.task(id, is_group=False, default=False).is_seen_done(context),
    context=True,
)
POOL.methods.add(
    "is_group_task_completed(group_id: int) -> bool",
    lambda context, pool, id: pool.task(id, is_group=True, default=False).is_seen_done(context),
    context=True,
)
POOL.methods.add(
    "get_group_processed_element_count(group_id: int) -> int",
    lambda context, pool, id: pool.task(id, is_group=True, default=0).count_processed(context),
    context=True,
)
POOL.methods.add(
    "get_caller_task_id() -> int",
    lambda context, pool: pool.caller_id(context, is_group=False),
    context=True,
)
POOL.methods.add(
    "get_caller_group_id() -> int",
    lambda context, pool: pool.caller_id(context, is_group=True),
    context=True,
)


@POOL.methods.define("wait_for_task_completion(task_id: int) -> int", context=True)
def _wait_for_task(context: Context, pool: WorkerThreadPool, task_id: int) -> Value:
    task = pool.task(task_id, is_group=False, default=CONSTANTS["ERR_INVALID_PARAMETER"])
    if context.origin in task.runners:
        return CONSTANTS["ERR_BUSY"]
    return pool.wait_for(context, task)


@POOL.methods.define("wait_for_group_task_completion(group_id: int) -> void", context=True)
def _wait_for_group(context: Context, pool: WorkerThreadPool, group_id: int) -> None:
    pool.wait_for(context, pool.task(group_id, is_group=True, default=None))
