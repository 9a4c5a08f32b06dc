"""How a tracked lock is taken and released. Two rules give these methods their odd shape.

- Python runs signal handlers and finalizers, and switches threads, after calls and as functions
  begin. So there is no call from the taking of a free lock to our return, nor from our entry to
  its release: nothing can leak the lock there, or ask for it again. The real lock is taken by a
  step of an iterator, which is no call, and each method trims its own frame from a traceback.
- A finalizer may take a lock after this module's globals have been cleared. With the books closed,
  the methods use only their closures and the builtins.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

from scriptdbg.core.uninterrupted import uninterrupted_entry
from scriptdbg.languages.python import files
from scriptdbg.languages.python.feeds.locks.lockers import BOOKS

Method = Callable[..., Any]


def hide_callees(error: BaseException) -> None:
    """If its traceback begins in our code, cut that up to the program's own, such as a handler."""
    traceback = error.__traceback__
    if traceback is not None and files.of(traceback.tb_frame.f_code).is_hidden:
        while traceback is not None and not files.of(traceback.tb_frame.f_code).is_own:
            traceback = traceback.tb_next
        error.__traceback__ = traceback


def _is_timed(arguments: tuple[Any, ...], options: dict[str, Any]) -> bool | None:
    """Of an `acquire`. None if it never waits, or the real lock must make sense of these."""
    given = dict(zip(("blocking", "timeout"), arguments, strict=False)) | options
    if len(given) != len(arguments) + len(options):
        return None
    blocking, timeout = given.pop("blocking", True), given.pop("timeout", -1)
    if given or type(blocking) not in (bool, int) or type(timeout) not in (int, float):
        return None
    if blocking != 1 or not (timeout == -1 or timeout > 0):
        return None
    return bool(timeout != -1)


def taking(doubt: str | None) -> Method:
    """Makes `__enter__` and `acquire`, of which neither may call the other."""
    books, partial, call = BOOKS, functools.partial, operator.call

    @uninterrupted_entry
    def acquire(self: Any, /, *arguments: Any, **options: Any) -> bool:
        node, got, hold, is_timed = self.__scriptdbg_node__, False, None, None
        try:
            locker: Any = books.is_open and (books.here.locker or books.enrol())
            if locker and not locker.is_looking and not locker.shelter.depth:
                is_timed = _is_timed(arguments, options) if arguments or options else False
                hold, held = locker.reach_for(node, doubt)
                # One that hangs is a deadlock, and must not be told as an order that did not.
                owes_order = hold and held and is_timed is False
                if owes_order and node.hold is None:
                    owes_order = False
                    locker.graph.nested(held, hold)
            if is_timed is False:
                for got in node.attempts:  # noqa: B007
                    break
            if not got:
                attempt = map(call, [partial(node.real.acquire, *arguments, **options)])
                if is_timed is None or (is_timed and not node.is_taken()):
                    (got,) = attempt
                else:
                    outer, wait = locker.wait, locker.wait_for(node, is_timed, bool(doubt))
                    try:
                        locker.wait = wait
                        locker.actor.begin_wait(wait)
                        (got,) = attempt
                    finally:
                        locker.wait, wait.has_ended = outer, True
                        if locker.graph.wait_listeners:
                            locker.actor.end_wait()
                        locker.actor.waiting = None
                    if got and owes_order:
                        locker.graph.nested(held, hold)
            if got and hold is not None and not node.depth:
                node.hold, hold.actor.holds = hold, held + (hold,)  # noqa: RUF005
            if got and node.ownership:
                node.depth += 1
            return got
        except BaseException as error:
            if got:
                node.real.release()
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
            if error.__traceback__ and books.is_open:
                hide_callees(error)
            raise

    return acquire


def releasing(*, is_exit: bool) -> Method:
    """Makes `__exit__` and `release`."""
    books = BOOKS

    @uninterrupted_entry
    def release(self: Any, /, *arguments: Any) -> None:
        try:
            node = self.__scriptdbg_node__
            if arguments and not is_exit:
                node.real.release(*arguments)  # It raises.
            if node.ownership:
                for is_owner in node.ownership:
                    if is_owner:
                        node.depth -= 1
                        if not node.depth:
                            node.hold = None
                    break
            elif (hold := node.hold) is not None:
                node.hold, locker = None, books.here.locker
                if locker is None or locker.actor is not hold.actor:
                    node.is_signal = True
            node.real.release()
        except BaseException as error:
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
            raise

    return release


def for_conditions() -> dict[str, Method]:
    """How a Condition gives up an RLock, however often it was taken, and takes it back."""
    books, partial, call = BOOKS, functools.partial, operator.call

    @uninterrupted_entry
    def _release_save(self: Any) -> Any:
        try:
            node = self.__scriptdbg_node__
            for is_owner in node.ownership:
                if is_owner:
                    if (locker := books.here.locker) is not None:
                        locker.given_up = node.hold
                    node.hold, node.depth = None, 0
                break
            return node.real._release_save()
        except BaseException as error:
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
            raise

    @uninterrupted_entry
    def _acquire_restore(self: Any, state: Any) -> None:
        node, hold, wait, attempt = self.__scriptdbg_node__, None, None, None
        locker: Any = books.is_open and books.here.locker
        try:
            try:
                attempt = map(call, [partial(node.real._acquire_restore, state)])
                if locker and not locker.shelter.depth:
                    hold, held = locker.reach_again(node)
                    if node.depth:
                        wait = locker.wait = locker.wait_for(node, is_timed=False)
                        locker.actor.begin_wait(wait)
            finally:  # Whatever a signal handler raises, the caller expects to have the lock.
                if attempt is None:
                    node.real._acquire_restore(state)
                else:
                    (_,) = attempt
                node.depth = state[0]
                if hold is not None:
                    node.hold, hold.actor.holds = hold, held + (hold,)  # noqa: RUF005
                if wait is not None:
                    locker.wait, wait.has_ended = None, True
                    locker.actor.end_wait()
        except BaseException as error:
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
            if error.__traceback__ and books.is_open:
                hide_callees(error)
            raise

    return {"_release_save": _release_save, "_acquire_restore": _acquire_restore}
