"""The action bar: run control, and the choice of a target."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Literal

import trio

from scriptdbg_editor.connection import connecting
from scriptdbg_editor.errors import ConnectError, ConnectionLost
from scriptdbg_editor.features.findings import headline_of, title_of
from scriptdbg_editor.features.stops import FAILURES, names_only_breakpoints
from scriptdbg_editor.session import Session
from scriptdbg_editor.web.panel import GRACE_SECONDS, Json, Panel, Refusal, View, command
from scriptdbg_protocol import events, replies, requests, tapes
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event, Request
from scriptdbg_protocol.targets import TargetRecord

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_LOOK_SECONDS = 1.0
_STEPS = {"over": requests.Next, "into": requests.Step, "out": requests.Out}
_STEP_BACK = "A step back"
_MOMENTS = ("seek", "start", "end")
"""A stop for one of these is about the whole run, and not about its thread."""


class Controls(Panel):
    NAME = "controls"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._targets: list[TargetRecord] = []
        self._stepper = ""
        self._journey = ""
        self._resuming = trio.StrictFIFOLock()

    def view(self) -> View:
        link, session = self.bench.link, self.bench.session
        state, text, stop = link.state, link.note, None
        if state == "connected" and session:
            stop = session.model.stop
            phase, text = self._phase(session)
        else:
            phase, session = state, None
            if state != "connecting" and (invitations := link.reception.invitations):
                awaited = f"for a program {' or '.join(each.summary for each in invitations)}"
                phase = "waiting" if state == "none" else state
                text = f"{text} · waiting {awaited}" if text else awaited
        hang = max(self.bench.findings.standing(), key=lambda each: each.certain, default=None)
        if hang and phase == "running":
            text = headline_of(hang).removeprefix(f"{title_of(hang)}: ")
        return View(
            {
                "state": phase,
                "text": text,
                "story": stop.text if stop and "\n" in stop.text else text,
                "hang": hang and {"title": title_of(hang), "certain": hang.certain},
                "finding": stop.finding_id if stop else hang and hang.finding_id,
                "failed": link.has_failed or bool(stop and stop.reason in FAILURES),
                "name": link.name,
                "pid": session and session.model.pid,
                "stop": stop and stop.stop,
                "reason": stop and stop.reason,
                "no_back": self.bench.tape.why_not_back(),
                "launches": link.program is not None,
                "ours": link.is_ours,
                "label": connecting.label_of(link.record) if link.record else None,
                "targets": [_choice(each) for each in self._targets if not self._is_joined(each)],
                "waits": [each.summary for each in link.reception.invitations],
            }
        )

    def _is_joined(self, record: TargetRecord) -> bool:
        link, session = self.bench.link, self.bench.session
        if link.state != "connected" or session is None:
            return False
        is_our_child = link.is_ours and record.via is None and record.pid == session.model.pid
        return is_our_child or record == link.record

    def _phase(self, session: Session) -> tuple[str, str]:
        model = session.model
        if self.bench.tape.is_travelling and model.tape:
            whither = self._journey or "To another moment"
            return "travelling", f"{whither} · passing frame {model.tape.frame:,} · F6 stops here"
        if model.stop and model.stop.reason in _MOMENTS:
            return "stopped", f"At {_why(model.stop)}"
        if model.stop and model.focus:
            who = f"Thread {model.focus.number} ({model.focus.name})"
            waiting = f" · {len(model.alerts)} more waiting" if model.alerts else ""
            lead = "" if model.stop.finding_id else f"{who}: "  # A finding names its threads.
            return "stopped", f"{lead}{_why(model.stop)}{waiting}"
        if not model.started:
            return "ready", "F5 starts the program"
        return "running", self._stepper and f"The step of thread {self._stepper} is under way"

    def hear(self, event: Event | Frame) -> None:
        if isinstance(event, events.DebugEnterThread):
            self._stepper = self._journey = ""

    def part(self) -> None:
        self._stepper = self._journey = ""

    async def run(self) -> None:
        while True:
            await self.bench.changes.until(lambda: self.bench.pages)
            with suppress(ConnectError):
                self._targets = connecting.running_targets()
            self.bench.changed(self)
            with trio.move_on_after(_LOOK_SECONDS):
                await self.bench.link.reception.roster.changes.wait()

    @command
    async def start(self) -> None:
        await self.bench.link.start()

    @command
    async def resume(self) -> None:
        """Apart from `start`, so that one press too many does not launch an ended program."""
        if self.bench.session:
            await self._resume(requests.Continue)

    @command
    async def pause(self) -> None:
        session = self.bench.require_session()
        if session.model.started:
            await session.ask(requests.Break())

    @command
    async def step(self, how: Literal["over", "into", "out"]) -> None:
        session = self.bench.require_session()
        if session.model.started:
            await self._resume(_STEPS[how])
        else:
            await self.bench.link.start(stop_on_entry=True)

    @command
    async def run_to(self, path: str, line: int, anchor: str | None = None) -> None:
        if self.bench.require_session().model.stop is None:
            raise Refusal("pause the program first")
        await self._resume(requests.RunTo, path=path, line=None if anchor else line, anchor=anchor)

    @command
    async def step_back(self, how: Literal["over", "into", "out"]) -> None:
        await self._go_back(_STEP_BACK, tapes.StepBack, kind=how)

    @command
    async def reverse_continue(self) -> None:
        await self._go_back("Back to the last stop", tapes.ReverseContinue)

    @command
    async def go_to_write(self, path: str, node: int | None = None) -> None:
        """Of a place in the chosen frame, or of a node's property. With no path, of the same place
        as last time."""
        if why := self.bench.tape.why_not_back():
            raise Refusal(why)
        call = await self.bench.stack.require_call()
        expression = path if node is None else f"instance_from_id({node}).{path}"
        whither = f"Back to the last write of {path}" if path else "Back to the write before"
        place = {"expression": expression, "tid": call.tid, "frame": call.level}
        await self._go_back(whither, tapes.GoToWrite, **place)

    async def travel(self, request: Request[replies.Ok], whither: str) -> None:
        """Return once the journey has begun."""
        session = self.bench.require_session()
        self._refuse_amid_evaluation(session)
        self._journey = whither
        await session.ask(request)
        await session.sync()

    @command
    async def restart(self) -> None:
        self.bench.link.launch(start=True)

    @command
    async def stop(self) -> None:
        if self.bench.link.state in ("connecting", "connected"):
            self.bench.link.stop()

    @command
    async def attach(self, target: str) -> None:
        self.bench.link.attach(target)

    async def _go_back(self, whither: str, way: type[requests.Resume], **fields: object) -> None:
        if why := self.bench.tape.why_not_back():
            raise Refusal(why)
        await self._resume(way, whither, **fields)
        await self.bench.tape.landing()  # So that a key that is held does not run ahead.

    def _refuse_amid_evaluation(self, session: Session) -> None:
        if self.bench.prompt.is_evaluating and session.model.stop:
            raise Refusal("an expression is still being evaluated; Escape at the prompt cancels it")

    async def _resume(
        self, way: type[requests.Resume], whither: str = "", /, **fields: object
    ) -> None:
        """A key that is pressed while a step is under way counts from where that step ends. It
        does not go past any other stop, which the user has yet to see."""
        session = self.bench.require_session()
        self._refuse_amid_evaluation(session)
        seen = session.model.stop
        async with self._resuming:
            with trio.move_on_after(GRACE_SECONDS):
                await session.until(lambda: session.model.stop)
            if self._journey == _STEP_BACK:  # It takes longer than a step forwards.
                await self.bench.tape.landing()
            stop = session.model.stop
            if stop is None or (stop is not seen and stop.reason != "step"):
                return
            if way is not requests.Continue and (focus := session.model.focus):
                self._stepper = f"{focus.number} ({focus.name})"
            self._journey = whither
            with suppress(ConnectionLost):  # The end may overtake the reply.
                await session.ask(way(stop=stop.stop, **fields))
                await session.until(lambda: session.model.stop is not stop)


def _choice(record: TargetRecord) -> Json:
    """Only a target of this machine has a pid to itself."""
    key = record.address if record.via else str(record.pid)
    return {"key": key, "name": record.name, "label": connecting.label_of(record)}


def _why(stop: events.DebugEnterThread) -> str:
    if stop.reason == "breakpoint" and stop.text.startswith("breakpoint"):
        return "breakpoint" if names_only_breakpoints(stop) else stop.text
    first = stop.text.partition("\n")[0]
    return f"watchpoint {first}" if stop.reason == "watch" else first or stop.reason
