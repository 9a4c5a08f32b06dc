"""The profiler's switches, and what it has timed, as a table and as a flame graph."""

from __future__ import annotations

import os
from collections import Counter
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Literal

import trio

from scriptdbg_editor.errors import RequestError
from scriptdbg_editor.features import profiles
from scriptdbg_editor.session import Session
from scriptdbg_editor.text import safe
from scriptdbg_editor.web.flame import ROOT, Flame
from scriptdbg_editor.web.panel import GRACE_SECONDS, Json, Refusal, Tab, Tally, View, command
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event
from scriptdbg_protocol.profiling import (
    FinalProfile,
    Profile,
    Profiled,
    ProfilingChanged,
    ResetProfile,
    SetProfiling,
)
from scriptdbg_protocol.speedscope import speedscope_file

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

_PERIOD_SECONDS = 1.0
_UNSEEN_PERIOD_SECONDS = 5.0
"""A program that is killed sends no last profile, so there should be a recent one."""
_MOST_SHARE = 0.1
_LONGEST_NAME = 200
_FIGURES = ("calls", "own", "total", "waiting")
_NOTHING = Profile(seconds=0.0)
_CUT_SHORT = "The program did not get to send its last profile. This is the last that was read."


class Profiler(Tab):
    """What it shows stays until the next program connects."""

    NAME = "profiler"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._switches = {"sections": False, "functions": False}
        self._program: str | None = None
        """Whose switches they are. They last through a restart, but slow no other program."""
        self._session: Session | None = None
        self._switching = 0
        self._resets = 0
        """A profile that was asked for before a reset is out of date."""
        self._profile = _NOTHING
        self._is_final = False
        self._is_cut_short = False
        self._form: Literal["table", "flame"] = "table"
        self._wanted_thread: int | None = None
        self._sort: profiles.Column = "own"
        self._is_reversed = False
        self._filter = ""
        self._zoom = ROOT
        self._version = 0
        self._arrange()

    def view(self) -> View:
        profile, session = self._profile, self._session
        fields = {
            **self._switches,
            "live": session is not None,
            "started": session is not None and session.model.started,
            "form": self._form,
            "threads": self._threads,
            "thread": self._thread,
            "sort": self._sort,
            "descending": (self._sort == "name") == self._is_reversed,
            "filter": self._filter,
            "seconds": profile.seconds,
            "notes": [*map(safe, profile.notes), *[_CUT_SHORT] * self._is_cut_short],
            "zoomed": self._zoom != ROOT and self._flame.has(self._zoom),
            "version": self._version,
        }
        return View(fields, self._rows, self._row)

    def tally(self) -> Tally:
        return Tally(len(self._profile.profiled))

    async def greet(self, session: Session) -> None:
        if self._program not in (None, self.bench.notebook.program):
            self._switches = dict.fromkeys(self._switches, False)
            self._wanted_thread, self._zoom = None, ROOT
        self._session, self._program = session, self.bench.notebook.program
        self._is_final = self._is_cut_short = False
        self._take(_NOTHING)
        found = _switches_of(session.model.profiling)  # What another client has set is left on.
        self._switches = {name: on or found[name] for name, on in self._switches.items()}
        if self._switches != found:
            try:
                await self._send_switches(session)
            except RequestError as error:
                self.bench.console.complain(f"Cannot switch the profiler on: {error}")

    async def follow(self, session: Session) -> None:
        def subject() -> object:
            model = session.model
            moment = model.started, model.stop and model.stop.stop, self.bench.tape.is_travelling
            return moment, model.profiling, self._resets, self.bench.is_showing(self)

        await self.bench.whenever(subject, partial(self._keep_reading, session))

    async def _keep_reading(self, session: Session) -> None:
        await trio.sleep(GRACE_SECONDS)  # A run of steps goes first.
        while not self.bench.tape.is_travelling:
            began, resets = trio.current_time(), self._resets
            is_on, is_seen = any(self._switches.values()), self.bench.is_showing(self)
            if is_on or is_seen:
                with suppress(RequestError):
                    profile = await session.profile()
                    if resets == self._resets and not self._is_final:
                        self._take(profile)
            if not is_on:
                return
            period = _PERIOD_SECONDS if is_seen else _UNSEEN_PERIOD_SECONDS
            await trio.sleep(max(period, (trio.current_time() - began) / _MOST_SHARE))

    def hear(self, event: Event | Frame) -> None:
        if isinstance(event, FinalProfile):
            self._is_final = True
            self._take(event.profile)
        elif isinstance(event, ProfilingChanged) and self._session and not self._switching:
            self._switches = _switches_of(event)

    def part(self) -> None:
        was_timing = any(self._switches.values()) and bool(self._profile.threads)
        self._session, self._is_cut_short = None, was_timing and not self._is_final

    @command
    async def switch(self, name: Literal["sections", "functions"], on: bool) -> None:
        self._switches[name] = on
        if self._session:
            await self._send_switches(self._session)

    @command
    async def reset(self) -> None:
        if self._session:
            await self._session.ask(ResetProfile())
        self._resets += 1
        self._is_cut_short = False
        self._take(_NOTHING)

    @command
    async def show_as(self, form: Literal["table", "flame"]) -> None:
        self._form = form
        self._arrange()

    @command
    async def choose_thread(self, thread: int | None) -> None:
        self._wanted_thread, self._zoom = thread, ROOT
        self._arrange()

    @command
    async def sort(self, column: profiles.Column) -> None:
        self._sort, self._is_reversed = column, column == self._sort and not self._is_reversed
        self._arrange()

    @command
    async def filter(self, text: str) -> None:
        self._filter = text
        self._sift()

    @command
    async def zoom(self, key: int = ROOT) -> None:
        self._zoom = key
        self._version += 1

    @command
    async def zoom_out(self) -> None:
        await self.zoom(self._flame.caller_of(self._zoom))

    @command
    async def draw(self, pixels: int, top: int, rows: int) -> Json:
        """How wide a page is, and how far it has scrolled, are its own affair."""
        return self._flame.draw(self._zoom, pixels, range(top, top + rows), self._describe)

    @command
    async def export(self) -> Json:
        await self.bench.link.let_run_end()
        profile = await self._session.profile() if self._session else self._profile
        if not profile.threads:
            raise Refusal("nothing has been timed")
        name = self.bench.link.name
        text = speedscope_file(profile, name).decode()
        return {"name": f"{os.path.splitext(name)[0]}.speedscope.json", "text": text}

    async def _send_switches(self, session: Session) -> None:
        """With no wait before the request, so that it is ahead of a start that follows at once."""
        self._switching += 1
        try:
            await session.ask(SetProfiling(**self._switches))
        except RequestError:
            self._switches = _switches_of(session.model.profiling)
            raise
        finally:
            self._switching -= 1

    def _take(self, profile: Profile) -> None:
        if profile != self._profile:
            self._profile = profile
            self._arrange()
            self.bench.changed(self)

    def _arrange(self) -> None:
        """Only the form that is shown is worked out."""
        profile, is_table = self._profile, self._form == "table"
        timed = {each.thread: each for each in profile.threads if each.parents}
        self._threads = [
            {"number": number, "name": safe(each.name[:_LONGEST_NAME]), "ended": each.ended}
            for number, each in sorted(timed.items(), key=lambda pair: (not pair[0], pair[0]))
        ]
        self._thread = self._wanted_thread if self._wanted_thread in timed else None
        self._flame = Flame(_NOTHING if is_table else profile, self._thread)
        rows = profiles.rows(profile, thread=self._thread, sort=self._sort) if is_table else []
        self._most = {it: max((getattr(row, it) for row in rows), default=0) for it in _FIGURES}
        self._all_rows = rows[::-1] if self._is_reversed else rows
        self._sift()

    def _sift(self) -> None:
        seen = Counter[str]()
        self._rows: list[tuple[str, profiles.Row]] = []
        for row in filter(self._matches, self._all_rows):
            key = f"{row.name} {row.path}:{row.line}"
            seen[key] += 1  # Two lambdas may share a line.
            self._rows.append((f"{key} {seen[key]}", row))
        self._version += 1

    def _matches(self, what: Profiled | profiles.Row) -> bool:
        text = f"{what.name} {self.bench.files.name(what.path) if what.path else what.kind}"
        return all(word in text.casefold() for word in self._filter.casefold().split())

    def _describe(self, what: Profiled | profiles.Row) -> Json:
        path, line = what.path, what.line or 1
        place = path and safe(self.bench.files.position(path, line, what.anchor))
        return {
            "name": safe(what.name[:_LONGEST_NAME]),
            "where": path and {"path": path, "line": line, "anchor": what.anchor, "place": place},
            "section": what.kind == "section",
            "matches": self._matches(what),
        }

    def _row(self, item: tuple[str, profiles.Row]) -> Json:
        key, row = item
        figures = {name: getattr(row, name) for name in _FIGURES}
        bars = {name: round(figures[name] / (self._most[name] or 1), 3) for name in _FIGURES}
        return {"key": key, **self._describe(row), **figures, "bars": bars}


def _switches_of(state: ProfilingChanged) -> dict[str, bool]:
    return {"sections": state.sections, "functions": state.functions}
