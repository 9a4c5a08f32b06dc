"""Calls from `sys.setprofile`, on Python 3.11.

A thread has one profile function, so the program's own profiler displaces ours. Python also drops
one that a signal handler or the recursion limit raises in. A tick gives ours back to any thread
that has none.
"""

from __future__ import annotations

import dis
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any

from scriptdbg.core.uninterrupted import uninterrupted_entry
from scriptdbg.instruments.profiler.tree import Subject
from scriptdbg.languages.python.snapshots import outwards
from scriptdbg.languages.python.timing.brief import BATCH
from scriptdbg.languages.python.timing.hooks import CallHooks
from scriptdbg.languages.python.tracing import all_threads

_YIELD = dis.opmap["YIELD_VALUE"]
_GAP = (
    "Some of Python's calls were missed, and their time went to a caller. On 3.11 that happens "
    "while the program runs a profiler of its own, and for a moment after a RecursionError, an "
    "exception from a signal handler, or the start of a thread outside `threading`."
)

_Hook = Callable[[FrameType, str, Any], None]


class SetprofileHooks(CallHooks):
    TICK_SECONDS = 0.1
    _hook: _Hook | None = None
    _missed_in: int | None = None
    """The profiler's round, so that a reset clears it."""

    def install(self) -> None:
        self._hook, self._reviver = self._make_hook(), self._on_revival
        if threading.getprofile() is None:
            threading.setprofile(self._hook)
        all_threads.replace_profile({None}, self._hook)

    def remove(self) -> None:
        if (hook := self._hook) is not None:
            self.gap()
            self._hook = None
            if threading.getprofile() is hook:
                threading.setprofile(None)
            all_threads.replace_profile({id(hook), id(self._reviver)}, None)

    def tick(self) -> None:
        self.gap()
        all_threads.replace_profile({None}, self._reviver)

    def gap(self) -> str | None:
        if (hook := self._hook) is not None:
            # A thread that is just starting has none yet, and bears its starter's ident.
            hooked = [each for each in all_threads.profile_functions() if each[1] is not None]
            is_displaced = any(it not in (id(hook), id(self._reviver)) for _, it in hooked)
            if is_displaced or threading.main_thread().ident not in dict(hooked):
                self._missed_in = self._profiler.pace.round
        return _GAP if self._missed_in == self._profiler.pace.round else None

    @uninterrupted_entry
    def _on_revival(self, frame: FrameType, event: str, argument: Any) -> None:
        try:
            sys.setprofile(hook := self._hook)
            if hook is not None:
                callers = outwards(frame.f_back if event == "call" else frame)
                if any(self._table.function_of(each.f_code) for each in callers):
                    self._missed_in = self._profiler.pace.round
                self._profiler.local.recorder.lose_track()
                hook(frame, event, argument)
        except RecursionError:
            pass
        except BaseException as error:
            if not self._contain(error):
                raise

    def _make_hook(self) -> _Hook:
        """It spells out the recorder's usual cases, to save a call."""
        local, clock = self._profiler.local, self._profiler.clock
        known, timed_as, review = self._table.known, self._table.of, self._table.review

        @uninterrupted_entry
        def hook(frame: FrameType, event: str, argument: Any) -> None:
            if event != "call" and event != "return":  # Most are about built-in functions.
                return
            try:
                code = frame.f_code
                key = id(code)  # Outside the `try`, since a signal handler may raise after a call.
                try:
                    timed = known[key][0]
                except KeyError:
                    if self._hook is not hook:  # The program has put it back since we removed it.
                        sys.setprofile(self._hook)
                        return
                    timed = timed_as(code)
                if timed is None:
                    return
                if type(timed) is Subject:
                    recorder, now = local.recorder, clock()
                    function, node, below = top = recorder.top
                    if event == "call":
                        if recorder.takes_calls and timed in node.callees:
                            node.own += now - recorder.since
                            recorder.since = now
                            node = node.callees[timed]
                            node.calls = calls = node.calls + 1
                            recorder.top = (timed, node, top)
                            if not calls % BATCH:
                                review(node, now)
                        else:
                            recorder.enter(timed)
                    elif function is timed and recorder.takes_calls:
                        node.own += now - recorder.since
                        recorder.since = now
                        recorder.top = below
                    else:
                        recorder.leave(timed)
                elif event == "call":
                    timed.entered(frame)  # type: ignore[union-attr]
                elif code.co_code[frame.f_lasti] == _YIELD:
                    timed.yielded(frame, argument)  # type: ignore[union-attr]
                else:
                    timed.left()  # type: ignore[union-attr]
            except RecursionError:
                pass
            except BaseException as error:
                if not self._contain(error):
                    raise

        return hook
