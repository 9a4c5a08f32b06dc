"""The action bar: run control, and the choice of a target."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

import trio

from scriptdbg_editor import connecting
from scriptdbg_editor.errors import ConnectError, ConnectionLost
from scriptdbg_editor.session import Session
from scriptdbg_editor.web.panel import GRACE_SECONDS, Json, Panel, Refusal, View, command
from scriptdbg_protocol import events, requests

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_LOOK_SECONDS = 1.0
_STEPS = {"over": requests.Next, "into": requests.Step, "out": requests.Out}
_FAILURES = ("error", "exception", "deadlock")


class Controls(Panel):
    NAME = "controls"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._targets: list[Json] = []
        self._resuming = trio.StrictFIFOLock()

    def view(self) -> View:
        link, session = self.bench.link, self.bench.session
        state, text, stop = link.state, link.note, None
        name = os.path.basename(link.program.path) if link.program else ""
        if state == "connected" and session:
            stop, name = session.model.stop, session.model.name
            phase, text = self._phase(session)
        else:
            phase, session = state, None
        return View(
            {
                "state": phase,
                "text": text,
                "failed": state in ("lost", "failed") or bool(stop and stop.reason in _FAILURES),
                "name": name,
                "pid": session and session.model.pid,
                "stop": stop and stop.stop,
                "launches": link.program is not None,
                "ours": link.is_ours,
                "skipping": bool(session and session.model.settings.skip_breakpoints),
                "targets": self._targets,
            }
        )

    def _phase(self, session: Session) -> tuple[str, str]:
        model = session.model
        if model.stop and model.focus:
            who = f"Thread {model.focus.number} ({model.focus.name})"
            waiting = f" · {len(model.alerts)} more waiting" if model.alerts else ""
            return "stopped", f"{who}: {_why(model.stop)}{waiting}"
        return ("running", "") if model.started else ("ready", "F5 starts the program")

    async def run(self) -> None:
        while True:
            await self.bench.changes.until(lambda: self.bench.pages)
            with suppress(ConnectError):
                found = connecting.running_targets()
                self._targets = [{"pid": each.pid, "name": each.name} for each in found]
            self.bench.changed(self)
            await trio.sleep(_LOOK_SECONDS)

    @command
    async def go(self) -> None:
        """Launch, start or continue, whichever is next."""
        link, session = self.bench.link, self.bench.session
        if link.state == "connecting":
            link.start_when_ready()
        elif session is None:
            link.launch(start=True)
        elif not session.model.started:
            await session.start()
        else:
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
            await session.start(stop_on_entry=True)

    @command
    async def run_to(self, path: str, line: int) -> None:
        if self.bench.require_session().model.stop is None:
            raise Refusal("pause the program first")
        await self._resume(requests.RunTo, path=path, line=line)

    @command
    async def restart(self) -> None:
        self.bench.link.launch(start=True)

    @command
    async def stop(self) -> None:
        if self.bench.link.state in ("connecting", "connected"):
            self.bench.link.stop()

    @command
    async def attach(self, pid: int) -> None:
        self.bench.link.attach(str(pid))

    @command
    async def skip_breakpoints(self, skip: bool) -> None:
        await self.bench.require_session().ask(requests.SetSkipBreakpoints(skip=skip))

    async def _resume(self, kind: type[requests.Resume], **fields: object) -> None:
        """A key that is pressed while a step is under way counts from where that step ends. It
        does not go past any other stop, which the user has yet to see."""
        session = self.bench.require_session()
        seen = session.model.stop
        async with self._resuming:
            with trio.move_on_after(GRACE_SECONDS):
                await session.until(lambda: session.model.stop)
            stop = session.model.stop
            if stop is None or (stop is not seen and stop.reason != "step"):
                return
            with suppress(ConnectionLost):  # The end may overtake the reply.
                await session.ask(kind(stop=stop.stop, **fields))
                await session.until(lambda: session.model.stop is not stop)


def _why(stop: events.DebugEnterThread) -> str:
    if stop.reason == "breakpoint" and stop.text.startswith("breakpoint"):
        is_plain = not stop.text.replace("breakpoint", "").strip("0123456789, ")
        return "breakpoint" if is_plain else stop.text  # The page shows no ids.
    return stop.text or stop.reason
