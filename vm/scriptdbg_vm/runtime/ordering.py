"""What the VM tells a race detector of the order between threads.

A context has a `strand` only while races are being looked for, and an aside never has one. A `Past`
stands for all that one strand had done at some point. The VM carries it from where one thread lets
go to where another goes on, and knows nothing else of it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context

Past: TypeAlias = Any
"""None is the past in which nothing was done."""


class Strand(Protocol):
    """What runs in order: main, one start of a Thread, a task, or one element of a group task.

    Its methods run no script and do not wait, so they may be called under a lock.
    """

    def publish(self, other: Past = None) -> Past:
        """Give all that it has done and learnt, together with `other`."""

    def learn(self, past: Past) -> None:
        """What it does from now on comes after that."""

    def locked(self, mutex: Any) -> None: ...

    def unlocked(self, mutex: Any) -> None: ...

    def fork(self) -> Job:
        """It is about to start a Thread or add a task."""


class Job(Protocol):
    """A Thread's function, a task, or all the elements of a group task."""

    def begin(self, context: Context, part: str | None) -> None:
        """Give the context a new strand. `part` says which work it is, unless it is a Thread's."""

    def end(self, context: Context) -> None:
        """Take that strand away again."""

    def join(self, context: Context) -> None:
        """The context has seen that the job is done."""


class HostOrder(Protocol):
    """A mod's host has threads and locks of its own, which may order anything across a call."""

    def arrive(self, context: Context) -> None:
        """The host has called the mod, or one of its functions has returned to the mod."""

    def depart(self, context: Context) -> None:
        """Control is about to pass to the host."""
