"""Stopping and going on: the editor's run control, and the events that answer it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from scriptdbg_editor.dap.arguments import NotStopped
from scriptdbg_editor.dap.breakpoints import Breakpoints
from scriptdbg_editor.dap.editor import Editor
from scriptdbg_editor.model import Thread
from scriptdbg_editor.session import Session
from scriptdbg_protocol import events, requests

FAILURES = ("error", "exception", "deadlock")
_PLAIN_REASONS = ("breakpoint", "step", "entry")


class _Handover(NamedTuple):
    """A stop that the editor's own request brings about, on the way to what it asked for."""

    stop: int = 0
    quiet_reasons: tuple[str, ...] = ()
    keeps_stopped: bool = False
    """To the editor, the stop before it goes on."""
    others_run: bool = False


class Stops:
    """The methods that ask expect the target's events to be held back until they have returned."""

    def __init__(
        self, editor: Editor, session: Session, breakpoints: Breakpoints, forget: Callable[[], None]
    ) -> None:
        """`forget` is called when the frames and values that the editor knows are no more."""
        self.failures: dict[int, events.DebugEnterThread] = {}
        """The errors that threads are stopped at, by thread."""
        self._editor = editor
        self._session = session
        self._model = session.model
        self._breakpoints = breakpoints
        self._forget = forget
        self._told: events.DebugEnterThread | None = None
        """The last stop that the editor heard of, unless it has heard of its end."""
        self._latest_stop = 0
        self._handover = _Handover()
        self._lone_stepper: int | None = None

    async def resume(self) -> None:
        if (stop := self._model.stop) is not None:
            await self._session.ask(requests.Continue(stop=stop.stop))
            await self._session.until(lambda: self._model.stop is not stop)

    async def release(self, thread: Thread) -> bool:
        """Let one thread go on. Says whether that leaves none stopped."""
        if (stop := self._model.stop) is None:
            return True
        await self._session.ask(requests.Release(stop=stop.stop, tid=thread.tid))
        # This answer also comes after the events of the release.
        rows = (await self._session.ask(requests.GetThreads())).threads
        if self._model.stop not in (None, stop):
            others_run = any(row.released for row in rows)
            self._handover = _Handover(stop.stop + 1, ("focus",), True, others_run)
        return self._model.stop is None

    async def step(self, kind: type[requests.Stepping], thread: Thread, *, alone: bool) -> None:
        if (stop := self._model.stop) is None:
            raise NotStopped
        handover = _Handover()
        if self._model.focus is not thread:
            await self._session.ask(requests.Thread(tid=thread.tid, at_once=True))
            left = stop
            await self._session.until(lambda: self._model.stop not in (None, left))
            if (stop := self._model.stop) is None or stop.reason in FAILURES:
                return  # The user has yet to see that error, and a step would go past it.
            # The user saw it at its breakpoint, and wants one stop for one step.
            handover = _Handover(stop.stop, ("focus", "breakpoint", "step"))
        await self._session.ask(kind(stop=stop.stop, alone=alone))
        self._handover, self._lone_stepper = handover, thread.number if alone else None
        await self._session.until(lambda: self._model.stop is not stop)

    def tell_stop(self, stop: events.DebugEnterThread) -> None:
        self._latest_stop, is_handover = stop.stop, stop.stop == self._handover.stop
        if is_handover and stop.reason in self._handover.quiet_reasons:
            return
        number = self._model.number(stop.tid) or 0
        all_stop = self._model.settings.mode != "run"
        all_stop &= not (is_handover and self._handover.others_run)
        if all_stop:
            self._forget()
        self._told, self._lone_stepper = stop, None
        self.failures.pop(number, None)
        if stop.reason in FAILURES:
            self.failures[number] = stop
        hit = self._breakpoints.hit(stop.breakpoint_ids)
        reason = stop.reason if stop.reason in _PLAIN_REASONS else "pause"
        if hit and all(entry.file is None for entry in hit):
            reason = "function breakpoint"
        remark = _remark(stop)
        if remark and stop.reason not in FAILURES:
            self._editor.print("console", f"{remark}\n")
        self._editor.tell(
            "stopped",
            reason="exception" if stop.reason in FAILURES else reason,
            threadId=number,
            allThreadsStopped=all_stop,
            text=remark,
            hitBreakpointIds=[entry.id for entry in hit] or None,
        )

    def tell_focus_left(self) -> None:
        if not (self._handover.keeps_stopped and self._handover.stop == self._latest_stop + 1):
            self.tell_end_of_stop()

    def tell_end_of_stop(self) -> None:
        """Even between two stops that come at once: some editors resume a second stop unasked."""
        if self._told is None:
            return
        number = self._lone_stepper or self._model.number(self._told.tid)
        self._told = None
        self._forget()
        self.failures.clear()
        self._editor.tell("continued", threadId=number, allThreadsContinued=not self._lone_stepper)


def _remark(stop: events.DebugEnterThread) -> str | None:
    """What the target said, unless it only named the breakpoints, by ids that are not ours."""
    plain = ", ".join(f"breakpoint {each}" for each in stop.breakpoint_ids)
    is_news = stop.text != plain and stop.severity != 2  # A statement, which the editor shows.
    return stop.text if is_news and stop.text else None
