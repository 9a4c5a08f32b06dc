"""Where a step goes when its Python frame returns, yields or awaits."""

from __future__ import annotations

import dis
import inspect
from itertools import takewhile
from types import FrameType

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.stepping import StepKind
from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.python.awaiters import awaiting_frames
from scriptdbg.languages.python.snapshots import SUSPENDABLE
from scriptdbg.languages.python.stack import PythonContext, PythonFrame

_AFTER_AWAIT = 3
"""In the argument of the RESUME that follows a yield."""
_RESUME = dis.opmap["RESUME"]


class Follower:
    def __init__(self, debugger: Debugger) -> None:
        self.consumer: FrameType | None = None
        """Who the stepped generator last yielded to. It may never ask for another value."""
        self._debugger = debugger

    def left(self, thread: DebugThread, context: PythonContext, frame: FrameType) -> None:
        with self._debugger.lock:
            step = self._debugger.machine.step
            if step is None or not isinstance(step.frame, PythonFrame):
                return
            if frame is step.frame.frame or frame is self.consumer:
                self.consumer = None
                thread.frame_returned(step.frame, _successor(context, frame))

    def yielded(self, thread: DebugThread, context: PythonContext, frame: FrameType) -> None:
        with self._debugger.lock:
            step, stepped = self._debugger.machine.step, PythonFrame(context, frame)
            if step is None or step.frame != stepped:
                return
            if _is_awaiting(frame):
                thread.frame_suspended(stepped)
            elif step.kind is StepKind.OVER:  # It stays in the generator, as in pdb.
                consumer = context.first_steppable(context.visible_from(frame)[1:])
                self.consumer = consumer.frame if consumer else None
            else:
                thread.frame_returned(stepped, _successor(context, frame))

    def resumed(self, thread: DebugThread, context: PythonContext, frame: FrameType) -> None:
        with self._debugger.lock:
            step, stepped = self._debugger.machine.step, PythonFrame(context, frame)
            if step is not None and step.frame == stepped:
                self.consumer = None
                thread.frame_resumed(stepped)


def _is_awaiting(frame: FrameType) -> bool:
    """Some versions report the frame at its yield, and some just after."""
    code = frame.f_code.co_code
    resume = frame.f_lasti if code[frame.f_lasti] == _RESUME else frame.f_lasti + 2
    return code[resume + 1] & _AFTER_AWAIT == _AFTER_AWAIT


def _successor(context: PythonContext, frame: FrameType) -> PythonFrame | None:
    callers = context.visible_from(frame)[1:]
    if not frame.f_code.co_flags & inspect.CO_COROUTINE:
        return context.first_steppable(callers)
    # Below the task's coroutines lie the event loop and whoever runs it, who is not waiting for us.
    in_task = [*takewhile(lambda each: each.f_code.co_flags & SUSPENDABLE, callers)]
    by_hand = callers[len(in_task) :][:1]
    return context.first_steppable([*in_task, *awaiting_frames(callers), *by_hand])
