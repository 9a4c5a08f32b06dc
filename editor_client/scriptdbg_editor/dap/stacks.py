"""Threads and their frames, as the editor sees them. Looking moves no thread and no focus."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scriptdbg_editor.dap.arguments import NotStopped, Refusal
from scriptdbg_editor.dap.framing import Json
from scriptdbg_editor.dap.numbering import Numbering
from scriptdbg_editor.dap.places import Places
from scriptdbg_editor.features.hangs import stuck_threads
from scriptdbg_editor.features.stops import CHOSEN_PLACES
from scriptdbg_editor.features.tapes import fetch_state
from scriptdbg_editor.model import Thread
from scriptdbg_editor.session import Session
from scriptdbg_protocol import requests, structs
from scriptdbg_protocol.findings import Finding

_STOPS = {
    "breakpoint": "at breakpoint",
    "watch": "at data breakpoint",
    "error": "at exception",
    "exception": "at exception",
    "deadlock": "deadlocked",
    "race": "at data race",
}


class Call(NamedTuple):
    """A frame. A native thread may go on during a stop, so it is counted from the bottom."""

    thread: int
    height: int
    function: str
    language: str


class Located(NamedTuple):
    """A frame, as the target names it just now."""

    tid: bytes
    index: int  # type: ignore[assignment]


class Stacks:
    def __init__(self, session: Session, places: Places, *, just_my_code: bool) -> None:
        self.calls = Numbering[Call]("frame")
        self.seen_unparked: set[int] = set()
        """The threads that the editor may show as they were before they parked."""
        self._session = session
        self._places = places
        self.just_my_code = just_my_code

    def forget(self) -> None:
        self.calls.clear()
        self.seen_unparked.clear()

    def thread(self, number: int) -> Thread:
        if (thread := self._session.model.threads.get(number)) is None:
            raise Refusal(f"there is no thread {number}; it may have ended")
        return thread

    async def threads(self) -> list[Json]:
        rows = await self._session.settled_threads()
        stuck = stuck_threads(self._session.model, {row.number: row for row in rows}.get)
        return [{"id": row.number, "name": _title(row, stuck.get(row.number))} for row in rows]

    async def dump(self, number: int) -> Sequence[structs.StackFrame]:
        thread = self.thread(number)
        request = requests.GetStackDump(tid=thread.tid)
        was_checked_in = thread.checked_in
        frames = (await self._session.ask(request)).frames
        if not frames and not was_checked_in:  # It may be on its way to the barrier.
            await self._session.settled_threads()
            frames = (await self._session.ask(request)).frames
        return frames

    async def trace(self, number: int, start: int, levels: int) -> Json:
        frames = await self.dump(number)
        if not self.thread(number).checked_in:
            self.seen_unparked.add(number)
        rows = list(self._rows(number, frames))
        if (
            not rows
            and self._session.model.tape
            and self.thread(number) is self._session.model.focus
        ):
            return {"stackFrames": [await self._between_frames(number)][start:], "totalFrames": 1}
        page = rows[start:][: levels or None]
        return {"stackFrames": [self._describe(*row) for row in page], "totalFrames": len(rows)}

    async def _between_frames(self, number: int) -> Json:
        """A seek ends where main has no stack, and an editor shows no watch without a frame."""
        name = f"(outside any script, at frame {(await fetch_state(self._session)).frame})"
        call = await self.top(number)
        return {"id": self.calls.number(call), "name": name, "line": 0, "column": 0}

    async def top(self, number: int) -> Call:
        """The first that the editor would show. A thread with none may still have a scope."""
        frames = await self.dump(number)
        calls = (call for call, frame in self._rows(number, frames) if frame)
        return next(calls, Call(number, 0, "", self._session.client.hello.languages[0]))

    async def chosen(self, frame_id: int | None) -> Call:
        """The frame that a request names, or else the one where the program stopped."""
        if frame_id is not None:
            return self.calls.find(frame_id)
        if (focus := self._session.model.focus) is None:
            raise NotStopped
        return await self.top(focus.number)

    async def locate(self, call: Call) -> Located:
        frames = await self.dump(call.thread)
        index = len(frames) - call.height
        if call.height and (index < 0 or frames[index].function != call.function):
            raise Refusal(f"thread {call.thread} has left that call of {call.function}")
        return Located(self.thread(call.thread).tid, index if call.height else 0)

    def _rows(
        self, number: int, frames: Sequence[structs.StackFrame]
    ) -> Iterator[tuple[Call, structs.StackFrame | None]]:
        """The frames to show. None is the divider above those that await."""
        hides_libraries = self.just_my_code and not all(frame.library for frame in frames)
        is_chosen, is_divided = self._has_chosen_place(number), False
        for index, frame in enumerate(frames):
            is_chosen = is_chosen and frame.library
            if frame.library and hides_libraries and not is_chosen:
                continue
            call = Call(number, len(frames) - index, frame.function, frame.language)
            if frame.awaiting and not is_divided:
                is_divided = True
                yield call._replace(language=""), None
            yield call, frame

    def _has_chosen_place(self, number: int) -> bool:
        model = self._session.model
        is_focused = model.stop is not None and model.number(model.stop.tid) == number
        cause = model.stop if is_focused else model.alerts.get(number)
        return cause is not None and cause.reason in CHOSEN_PLACES

    def _describe(self, call: Call, frame: structs.StackFrame | None) -> Json:
        row = {"id": self.calls.number(call), "line": 0, "column": 0}
        if frame is None:
            return {**row, "name": "awaited by", "presentationHint": "label"}
        return {
            **row,
            "name": title_of(frame),
            "source": self._places.source(frame.path),
            "line": self._places.editor_line(frame.line),
            "column": self._places.first_column,
            "presentationHint": "subtle" if frame.library else "normal",
        }


def title_of(frame: structs.StackFrame) -> str:
    """An editor adds only the file and the line, which may hold many nodes."""
    return frame.function if frame.anchor is None else f"{frame.function} #{frame.anchor}"


def _title(row: structs.ThreadRow, hang: Finding | None) -> str:
    """The protocol has no field for a state. The number is what waits and notices refer to."""
    return f"{row.name} #{row.number} [{'frozen, ' if row.frozen else ''}{_state(row, hang)}]"


def _state(row: structs.ThreadRow, hang: Finding | None) -> str:
    if hang:
        word = "deadlocked" if hang.kind == "deadlock" else "stuck"
        waits = f", waits: {row.waiting_on}" if row.waiting_on else ""
        return f"{word}{'' if hang.certain else '?'}{waits}"
    if row.reason in _STOPS:
        return _STOPS[row.reason]
    if row.waiting_on:
        return f"waits: {row.waiting_on}"
    return {"running": "running", "native": "in native code"}.get(row.state, "paused")
