"""Stopping and going on: the editor's run control, and the events that answer it.

The target has a focus, and an editor has only threads that are stopped or not. So the focus moves
in silence wherever that changes nothing of what the editor believes.
"""

from __future__ import annotations

from collections.abc import Callable

from scriptdbg_editor.dap.arguments import NotStopped
from scriptdbg_editor.dap.breakpoints import Breakpoints
from scriptdbg_editor.dap.editor import Editor
from scriptdbg_editor.features.findings import headline_of, title_of
from scriptdbg_editor.features.stops import FAILURES, names_only_breakpoints
from scriptdbg_editor.model import Thread
from scriptdbg_editor.session import Session
from scriptdbg_protocol import events, requests

_REASONS = {
    "breakpoint": "breakpoint",
    "step": "step",
    "entry": "entry",
    "watch": "data breakpoint",
    "start": "entry",
    "seek": "goto",
    "write": "goto",
    **dict.fromkeys(FAILURES, "exception"),
}
_DESCRIPTIONS = {
    "start": "Paused at the start",
    "seek": "Paused at {}",
    "write": "Paused on write",
    "end": "Paused at the end",
}
_ADVICE = {
    "seek": ": main is between frames, so it has no stack; a step goes to a statement",
    "end": ": you can go back from here, and continuing ends the program",
}
_BREAKPOINT_STATEMENT = 2  # A severity.


class Stops:
    """The methods that ask expect the target's events to be held back until they have returned."""

    def __init__(
        self, editor: Editor, session: Session, breakpoints: Breakpoints, forget: Callable[[], None]
    ) -> None:
        """`forget` is called when the frames and values that the editor knows are no more."""
        self.failures: dict[int, events.DebugEnterThread] = {}
        """The errors that threads are stopped at, by thread."""
        self.told: int | None = None
        """The thread of the last stop that the editor heard of, unless it has heard of its end."""
        self._editor = editor
        self._session = session
        self._model = session.model
        self._breakpoints = breakpoints
        self._forget = forget
        self._released: set[int] = set()
        """The threads that the editor knows to run during the stop."""
        self._absorbed = 0
        """A stop that the editor's step stands for."""

    async def resume(self) -> None:
        if (stop := self._model.stop) is not None:
            await self._session.ask(requests.Continue(stop=stop.stop))
            await self._session.until(lambda: self._model.stop is not stop)

    async def release(self, thread: Thread) -> bool:
        """Let one thread go on. Says whether that leaves none stopped."""
        if (stop := self._model.stop) is None:
            return True
        await self._session.ask(requests.Release(stop=stop.stop, tid=thread.tid))
        await self._session.sync()
        if self._model.stop is stop:  # The focus has not moved, so no event will say this.
            self._released.add(thread.number)
        return self._model.stop is None

    async def step(self, kind: Callable[..., requests.Resume], thread: Thread) -> None:
        if (stop := self._model.stop) is None or thread.number in self._released:
            raise NotStopped
        absorbed = 0
        if self._model.focus is not thread:
            await self._session.ask(requests.Thread(tid=thread.tid, at_once=True))
            await self._session.sync()
            if (stop := self._model.stop) is None or self._model.focus is not thread:
                raise NotStopped  # Or rather, it has stopped again.
            if stop.reason in FAILURES:
                return  # The user has yet to see that error, and a step would go past it.
            absorbed = stop.stop  # The user saw it at its breakpoint, and wants one stop a step.
        await self._session.ask(kind(stop=stop.stop))
        self._absorbed = absorbed
        await self._session.until(lambda: self._model.stop is not stop)

    async def go_back(self, kind: Callable[..., requests.Resume]) -> None:
        if (stop := self._model.stop) is None:
            raise NotStopped
        await self._session.ask(kind(stop=stop.stop))
        await self._session.until(lambda: self._model.stop is not stop)

    def tell_stop(self, stop: events.DebugEnterThread) -> None:
        number = self._model.number(stop.tid) or 0
        released = set(self._model.numbers(stop.released))
        if stop.reason in FAILURES:
            self.failures[number] = stop
        is_stopped = self.told is not None
        for each in sorted(released - self._released) if is_stopped else ():
            self._editor.tell("continued", threadId=each, allThreadsContinued=False)
        parks_any = bool(self._released.intersection(self._model.threads) - released)
        is_silent = stop.reason == "focus" or stop.stop == self._absorbed
        if is_stopped and is_silent and not parks_any:
            self._released = released
            return
        if not released:
            self.tell_end_of_stop()
        self.told, self._released = number, released
        self._announce(stop, number, not released and self._model.settings.mode != "run")

    def tell_end_of_stop(self) -> None:
        """Even between two stops that come at once: some editors resume a second stop unasked."""
        if self.told is not None:
            self._editor.tell("continued", threadId=self.told, allThreadsContinued=True)
        self.told, self._released = None, set()
        self._forget()

    def _announce(self, stop: events.DebugEnterThread, number: int, all_stop: bool) -> None:
        hit, remark = self._breakpoints.hit(stop.breakpoint_ids), _remark(stop)
        reason = _REASONS.get(stop.reason, "pause")
        description = "Paused" if reason == "pause" else None
        if stop.reason in _DESCRIPTIONS:
            description = _DESCRIPTIONS[stop.reason].format(stop.text)
        if finding := self._model.findings.get(stop.finding_id or 0):  # The console has it all.
            description = f"Paused on {title_of(finding).lower()}"
            remark = headline_of(finding)
        elif remark and stop.reason not in FAILURES:
            self._editor.print("console", f"{remark}{_ADVICE.get(stop.reason, '')}\n")
        if hit and all(entry.file is None for entry in hit):
            reason = "function breakpoint"
        watched = self._breakpoints.data.hit([stop.watchpoint_id])
        ids = [entry.id for entry in hit] + [entry.id for entry in watched]
        self._editor.tell(
            "stopped",
            reason=reason,
            description=description,
            threadId=number,
            allThreadsStopped=all_stop,
            text=remark,
            hitBreakpointIds=ids or None,
        )


def _remark(stop: events.DebugEnterThread) -> str | None:
    """What the target said, unless it only named the breakpoints, by ids that are not ours."""
    is_plain = names_only_breakpoints(stop) or stop.severity == _BREAKPOINT_STATEMENT
    return None if is_plain else stop.text or None
