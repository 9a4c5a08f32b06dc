"""The call stack, and with it the choice of the thread and frame that other panels show."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Literal, NamedTuple

import trio

from scriptdbg_editor.features.stacks import innermost_own
from scriptdbg_editor.session import Session
from scriptdbg_editor.web.panel import GRACE_SECONDS, Json, Panel, Refusal, View, command
from scriptdbg_editor.web.printed import Fault
from scriptdbg_protocol import events, requests, structs
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench


class Call(NamedTuple):
    """The chosen frame, at one stop."""

    stop: int
    tid: bytes
    level: int
    frame: structs.StackFrame | None
    """A thread that is idle has none."""
    height: int

    @property
    def identity(self) -> Hashable:
        """It stays the same from stop to stop."""
        return self.tid, self.height, self.frame and (self.frame.path, self.frame.function)

    def evaluation(
        self, expression: str, context: Literal["repl", "watch", "hover"]
    ) -> requests.Evaluate:
        return requests.Evaluate(
            tid=self.tid, frame=self.level, expression=expression, context=context
        )


class _Item(NamedTuple):
    """A frame, or a run of library frames."""

    frames: range
    depth: int = 0


class Stack(Panel):
    NAME = "stack"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.number: int | None = None
        self.frames: tuple[structs.StackFrame, ...] = ()
        self.index = 0
        self.call: Call | None = None
        """None while the program runs, when `frames` is only a glimpse."""
        self.fault: Fault | None = None
        """The error that the stop is for, if it arose in the chosen frame or its library calls."""
        self.edits = 0
        """Counts what the user has done that may have changed a value."""
        self._choices = 0
        self._is_picked = False
        """The user chose the thread, so a seek leaves it chosen."""
        self._wanted: int | Literal["own"] | None = None
        """The frame to choose and show, once the stack is read."""
        self._name = ""
        self._folds: dict[str, bool] = {}
        self._items: list[_Item] = []

    def view(self) -> View:
        stop = self.bench.session and self.bench.session.model.stop
        fields = {
            "number": self.number,
            "name": self._name,
            "live": self.call is None,
            "ready": bool(self.bench.session and not self.bench.session.model.started),
            "reason": stop.reason if stop and self.call and self.call.tid == stop.tid else None,
        }
        return View(fields, self._items, self._row)

    def _row(self, item: _Item) -> Json:
        run, files = item.frames, self.bench.files
        index, frame = run.start, self.frames[run.start]
        row = {
            "key": str(index),
            "depth": item.depth,
            "frame": index,
            "chosen": self.index in run,
            "divides": frame.awaiting and not self.frames[index - 1].awaiting and not item.depth,
            **files.describe(frame),
        }
        if len(run) == 1:
            return row
        names = dict.fromkeys(files.name(self.frames[each].path) for each in run)
        return row | {
            "key": self._key(run),
            "open": self._is_open(run),
            "chosen": self.index in run and not self._is_open(run),
            "function": f"{len(run)} library frames",
            "place": ", ".join(names),
        }

    def _key(self, run: range) -> str:
        """Counted from the outermost frame, so that it lasts through steps."""
        return f"{self.number} {len(self.frames) - run.stop}"

    def _is_open(self, run: range) -> bool:
        return self._folds.get(self._key(run), self.index in run)

    def _arranged(self) -> Iterator[_Item]:
        run = range(0)
        for (is_library, _), alike in groupby(self.frames, lambda it: (it.library, it.awaiting)):
            run = range(run.stop, run.stop + len(list(alike)))
            folds = is_library and len(run) > 1
            if folds:
                yield _Item(run)
            if not folds or self._is_open(run):
                yield from (_Item(range(each, each + 1), int(folds)) for each in run)

    def current_call(self) -> Call | None:
        """`call`, unless its stop is over."""
        stop = self.bench.session and self.bench.session.model.stop
        return self.call if stop and self.call and self.call.stop == stop.stop else None

    async def require_call(self) -> Call:
        model = self.bench.require_session().model
        await self.bench.changes.until(
            lambda: not (self.bench.session and model.stop) or self.current_call()
        )
        if call := self.current_call():
            return call
        raise Refusal("the program is running; pause it first")

    def hear(self, event: Event | Frame) -> None:
        if isinstance(event, events.DebugEnterThread) and self.bench.session:
            self._is_picked &= event.reason == "seek"
            number = self.number if self._is_picked else self.bench.session.model.number(event.tid)
            self._choose(number, 0 if event.reason in ("breakpoint", "step", "write") else "own")

    def part(self) -> None:
        self.number, self.frames, self.call, self._name = None, (), None, ""
        self.fault, self._folds, self._items, self._is_picked = None, {}, [], False

    async def follow(self, session: Session) -> None:
        await self.bench.whenever(partial(self._subject, session), partial(self._read, session))

    @command
    async def choose(self, number: int, frame: int | None = None) -> None:
        self.bench.threads.thread(number)
        self._is_picked = True
        self._choose(number, "own" if frame is None else frame)

    @command
    async def unfold(self, key: str, open: bool) -> None:
        self._folds[key] = open
        self._items = list(self._arranged())

    def _choose(self, number: int | None, frame: int | Literal["own"]) -> None:
        # A run that was folded by hand must not hide the frame that is chosen next.
        self._folds = {key: True for key, is_open in self._folds.items() if is_open}
        self.number, self._wanted = number, frame
        self._choices += 1

    def _subject(self, session: Session) -> object:
        model = session.model
        if self.bench.tape.is_travelling:
            return None
        stop, thread = model.stop and model.stop.stop, model.threads.get(self.number or 0)
        if thread is None:
            return stop, self._choices, bool(model.threads)
        seen = self.bench.census.threads.get(thread.number)
        # Only the focused thread is sure to stay where it is, and not even that one in host code.
        is_still = thread is model.focus and bool(model.stop) and self._is_exact(model.stop)
        glimpse = None if is_still or seen is None else (seen.frames, seen.row.state)
        return stop, self._choices, thread.checked_in, glimpse

    @staticmethod
    def _is_exact(stop: events.DebugEnterThread | None) -> bool:
        return stop is not None and stop.reason not in ("pause", "focus")

    async def _read(self, session: Session) -> None:
        if self.bench.tape.is_travelling:
            return
        model = session.model
        stop = model.stop
        if stop is None and self.call is not None:
            await trio.sleep(GRACE_SECONDS)
        thread = model.threads.get(self.number or 0) or model.focus or model.threads.get(1)
        if thread is None:
            return
        seen = self.bench.census.threads.get(thread.number)
        frames = seen.frames if seen else ()
        if stop is not None:
            frames = (await session.ask(requests.GetStackDump(tid=thread.tid))).frames
        wanted, self._wanted = self._wanted, None
        if wanted is None and stop is not None and self.call and self.call.tid == thread.tid:
            index = len(frames) - self.call.height
        else:
            index = wanted if isinstance(wanted, int) else innermost_own(frames)
        self.number, self._name, self.frames = thread.number, thread.name, frames
        self.index = index = max(min(index, len(frames) - 1), 0)
        frame = frames[index] if frames else None
        self.call = Call(stop.stop, thread.tid, index, frame, len(frames) - index) if stop else None
        self._items, self.fault = list(self._arranged()), None
        has_failed = stop and stop.tid == thread.tid and stop.reason in ("error", "exception")
        if stop and frame and has_failed and index <= innermost_own(frames):
            self.fault = Fault(frame.path, frame.line, stop.text or stop.reason)
        if frame and wanted is not None:
            self.bench.source.show(frame.path, frame.line, frame.anchor)
        self.bench.changed()
