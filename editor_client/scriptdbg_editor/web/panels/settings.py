"""The switches of a target, which we set again in its next run."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from scriptdbg_editor.model import PYTHON
from scriptdbg_editor.session import Session
from scriptdbg_editor.web.panel import Panel, View, command
from scriptdbg_editor.web.store import KeptStops
from scriptdbg_protocol import events, requests
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event, Request

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_PASSING = {"mode": "barrier", "skip": False}
"""These last through a restart, but would puzzle a user on another day."""
_DEFAULTS = vars(KeptStops()) | _PASSING


class Settings(Panel):
    NAME = "settings"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._passing = dict(_PASSING)
        self._session: Session | None = None

    def view(self) -> View:
        if self._session:
            is_python = PYTHON in self._session.client.hello.languages
            return View({**_values(self._session.model.settings), "python": is_python})
        program = self.bench.link.program
        return View({**self._wishes(), "python": bool(program and program.has_streams)})

    def load(self) -> None:
        self._passing = dict(_PASSING)

    async def greet(self, session: Session) -> None:
        for name, value in self._wishes().items():
            if name == "mode" and session.model.tape:
                continue  # A seeded run has none, and the wish is kept for the next free one.
            if value != _DEFAULTS[name]:  # What another client has set is otherwise left alone.
                await session.ask(_request(name, value))
        self._session = session

    def hear(self, event: Event | Frame) -> None:
        if isinstance(event, events.Settings) and self._session:
            values = _values(event)
            if self._session.model.tape:
                del values["mode"]
            self._wish(values)

    def part(self) -> None:
        self._session = None

    @command
    async def switch(
        self, name: Literal["errors", "raised", "libraries", "skip"], on: bool
    ) -> None:
        self._wish({name: on})
        if session := self.bench.session:
            await session.ask(_request(name, on))

    def _wishes(self) -> dict[str, Any]:
        return vars(self.bench.notebook.kept.stops) | self._passing

    def _wish(self, values: dict[str, Any]) -> None:
        self._passing |= {name: each for name, each in values.items() if name in _PASSING}
        lasting = {name: each for name, each in values.items() if name not in _PASSING}
        self.bench.notebook.keep(stops=replace(self.bench.notebook.kept.stops, **lasting))


def _values(settings: events.Settings) -> dict[str, Any]:
    return {
        "errors": settings.break_on_error,
        "raised": settings.break_on_raise != "never",
        "libraries": settings.step_into_libraries,
        "mode": settings.mode,
        "skip": settings.skip_breakpoints,
    }


def _request(name: str, value: Any) -> Request[Any]:
    match name:
        case "errors":
            return requests.SetBreakOnError(enabled=value)
        case "raised":
            return requests.SetBreakOnRaise(when="always" if value else "never")
        case "libraries":
            return requests.SetStepIntoLibraries(enabled=value)
        case "mode":
            return requests.SetMode(mode=value)
    return requests.SetSkipBreakpoints(skip=value)
