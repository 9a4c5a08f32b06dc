"""The tape strip: where the run is and what was held in each frame, and the ways to another."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import trio

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.features.tapes import as_caution, frame_meant
from scriptdbg_editor.session import Session
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.input_lanes import InputLanes
from scriptdbg_editor.web.panel import GRACE_SECONDS, Json, Panel, Refusal, View, command
from scriptdbg_protocol import events, tapes
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_PERIOD_SECONDS = 0.2
_LONGEST_PERIOD_SECONDS = 1.0
_MOST_SHARE = 0.02
_COLUMNS = 1000


class Tape(Panel):
    """What it shows stays until the next program connects."""

    NAME = "tape"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.state: tapes.TapeState | None = None
        self.is_travelling = False
        """From a journey's start to the stop that ends it. Meanwhile no panel reads the target."""
        self.journeys = 0
        self._frame = 0
        """The playhead, which a journey moves only as it ends."""
        self._actions: tuple[str, ...] = ()
        self._input = InputLanes()
        self._lanes: list[Json] = []
        self._news = 0

    @property
    def is_replaying(self) -> bool:
        """Whether the game's input comes from the tape, and not from the user."""
        state = self.state
        return state is not None and (state.kind == "tape" or state.frame < state.frames)

    def view(self) -> View:
        state = self.state
        if state is None:
            return View({"kind": None, "why": self.why_not_back()})
        # A replay's own warning names the reasons why its tape is inexact.
        inexact = [it for it in state.inexact if not any(it in each for each in state.warnings)]
        caution = [as_caution("; ".join(inexact))] if inexact else []
        fields = {
            "kind": state.kind,
            "why": None if self.bench.recorder.can_reopen() else self.why_not_back(),
            "frame": self._frame,
            "frames": state.frames,
            "indexed": state.indexed,
            "passing": state.frame if self.is_travelling else None,
            "seed": state.seed,
            "cautions": [safe(each) for each in (*state.warnings, *caution)],
            "lanes": self._lanes,
        }
        return View(fields)

    def why_not_back(self) -> str | None:
        session = self.bench.session
        if session and session.model.tape:
            return None
        if self.bench.recorder.is_python():
            return "Python's own threads cannot be recorded or run backwards."
        if session is None:
            return "No program is being debugged."
        if self.bench.link.is_ours:
            return "A free run cannot go back. Record restarts it seeded."
        return "A free run cannot go back. Start the program with --seed or --record."

    async def greet(self, session: Session) -> None:
        self.state, self._frame = None, 0
        self._forget_input()
        if session.model.tape:
            self._take(session.model.tape)
            self.is_travelling = session.model.tape.travelling

    async def follow(self, session: Session) -> None:
        model = session.model
        await self.bench.whenever(
            lambda: (model.stop and model.stop.stop, self.is_travelling, self._input),
            partial(self._keep_reading, session),
        )

    def hear(self, event: Event | Frame) -> None:
        if isinstance(event, tapes.TapeChanged):
            self._news += 1
            if self.state and self.state.inexact != event.state.inexact:
                self._forget_input()  # A change to a live run, or its undoing, drops what followed.
            if event.state.travelling and not self.is_travelling:
                self.is_travelling, self.journeys = True, self.journeys + 1
            self._take(event.state)
        elif isinstance(event, events.DebugEnterThread):
            self.is_travelling = False

    def part(self) -> None:
        self.is_travelling = False

    async def landing(self) -> None:
        await self.bench.changes.until(lambda: not self.is_travelling)

    @command
    async def seek(self, to: str) -> None:
        """It answers once the journey is over."""
        await self.bench.recorder.reopen()
        if why := self.why_not_back():
            raise Refusal(why)
        session = self.bench.require_session()
        frame = await frame_meant(session, to.strip().replace(",", ""))
        await self.bench.controls.travel(tapes.Seek(frame=frame), f"To frame {frame:,}")
        await self.landing()

    @command
    async def held(self, frame: int) -> list[str]:
        return [self._name(bit) for bit in self._input.held_in(frame)]

    def _take(self, state: tapes.TapeState) -> None:
        self.state = state
        if not state.travelling:
            self._frame = state.frame

    def _forget_input(self) -> None:
        self._input, self._lanes = InputLanes(), []

    def _name(self, bit: int) -> str:
        return safe(self._actions[bit]) if bit < len(self._actions) else f"action {bit + 1}"

    async def _keep_reading(self, session: Session) -> None:
        if session.model.tape is None:
            await trio.sleep(GRACE_SECONDS)  # A run of steps goes first.
        while not self.is_travelling:
            await self.bench.changes.until(lambda: self.bench.pages)
            await self.bench.give_way()
            began = trio.current_time()
            try:
                has_more = await self._read(session)
            except RequestError:
                has_more = False  # It is Python, which may yet load a mod.
            if not has_more:
                cost = trio.current_time() - began
                is_still = self.state is None or session.model.stop is not None
                pause = _LONGEST_PERIOD_SECONDS if is_still else cost / _MOST_SHARE
                await trio.sleep(min(max(pause, _PERIOD_SECONDS), _LONGEST_PERIOD_SECONDS))

    async def _read(self, session: Session) -> bool:
        """Says whether the tape has more than one reply could hold."""
        lanes, news = self._input, self._news
        page = await session.ask(tapes.GetTape(first=lanes.frames))
        if news == self._news:  # Or else an event has overtaken it.
            self._take(page.state)
        if page.runs and lanes is self._input:
            self._actions = page.actions
            lanes.extend(page.runs)
            self._lanes = [
                {"name": self._name(bit), "spans": lanes.spans(bit, _COLUMNS)}
                for bit in sorted(lanes.edges)
            ]
        self.bench.changed(self)
        self.bench.changed(self.bench.viewport)
        return bool(page.runs) and lanes.frames + 1 < page.state.frames
