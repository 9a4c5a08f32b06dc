"""Running the takers for a client, in whatever state the program is.

Where frames run, a reading begins as one ends, and has a *round* of the takers at the end of each
that follows. So it hears the events of whole frames. Where none does, as in a stop, one round is
queued as a capture. Either way a clock runs between rounds, and ends it with what it has.
"""

from __future__ import annotations

import time
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING

from scriptdbg.core.errors import Busy, Cancelled
from scriptdbg.core.jobs import CaptureQueue, Job
from scriptdbg.core.leash import Leash
from scriptdbg.core.state import MAIN
from scriptdbg.instruments.takers.sheet import Sheet
from scriptdbg.instruments.takers.summaries import MAX_SUMMARIES, Summaries
from scriptdbg.server import convert
from scriptdbg.server.subscription import InstrumentSubscription
from scriptdbg.telemetry import Telemetry
from scriptdbg_protocol.snapshots import (
    EventSummary,
    Readings,
    ReadingsProgress,
    SnapshotValue,
    TakeReadings,
)

if TYPE_CHECKING:
    from scriptdbg.server.exchange import Exchange
    from scriptdbg.server.session import Session

MAX_AT_ONCE = 3
"""For one client. It is below `MAX_ASIDE`, so that they hold up none of its other requests."""
_PROGRESS_SECONDS = 0.1
_SHARED_LEASH_SECONDS = 0.05
"""A taker that begins later than this in a job gets a job, and so a deadline, of its own."""


class Readers(InstrumentSubscription):
    """A client's readings that are under way."""

    TICK_SECONDS = 0.05

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._readers: list[_Reader] = []

    def begin(self, request: TakeReadings, exchange: Exchange) -> None:
        self._readers = [each for each in self._readers if not each.is_over]
        if len(self._readers) == MAX_AT_ONCE:
            raise Busy(f"this client is already taking {MAX_AT_ONCE} snapshots")
        exchange.is_aside = True
        self._readers.append(_Reader(request, exchange))
        self.start()
        self.send_news()

    def send_news(self) -> None:
        for reader in self._readers:
            reader.review()
        if all(each.is_over for each in self._readers):
            self.stop()

    def flush(self) -> None:
        for reader in self._readers:
            reader.cut_short("the program has ended")

    def stop(self) -> None:
        super().stop()
        while self._readers:
            self._readers.pop().end(Cancelled("the client has gone"))

    def abandon(self) -> None:
        for reader in self._readers:
            reader.let_go()


class _Reader:
    """The debugger's lock guards it, except that a job that has begun owns `_due` and `_hung`."""

    def __init__(self, request: TakeReadings, exchange: Exchange) -> None:
        self.is_over = False
        self._exchange = exchange
        self._debugger = exchange.debugger
        self._telemetry = self._debugger.feature(Telemetry)
        self._instruments = self._telemetry.instruments
        self._wanted = request.frames
        self._timeout = request.timeout
        self._is_unattended = request.unattended
        self._sheet = Sheet()
        self._rounds = self._rounds_told = 0
        self._told_at = 0.0
        self._frame = self._instruments.frame
        self._has_seen_a_frame = False
        self._last_seen = time.monotonic()
        """When main last came."""
        self._due: deque[str] = deque()
        """The takers that this round has yet to begin."""
        self._running: str | None = None
        self._hung: set[str] = set()
        self._has_run_any = False
        self._job: Job | None = None
        self._queue = CaptureQueue()
        self._listen()
        self._instruments.on_frame_end.append(self._frame_ended)

    def review(self) -> None:
        if self.is_over:
            return
        if self._exchange.cancelled is not None:
            self.end(self._exchange.cancelled)
            return
        session, machine, now = self._exchange.session, self._debugger.machine, time.monotonic()
        if self._rounds > self._rounds_told and now >= self._told_at + _PROGRESS_SECONDS:
            self._rounds_told, self._told_at = self._rounds, now
            session.outbox.send(ReadingsProgress(frames=self._rounds).to_frame())
        if self._is_unattended and machine.focus and session.hub.is_only_client(session):
            machine.resume()
            self._debugger.settle()
        if self._job is None or self._queue.jobs:  # Or else its leash keeps the time.
            self._review_wait(now - self._last_seen)

    def cut_short(self, why: str) -> None:
        if self._rounds:
            note = f"Only {self._rounds:,} of {self._wanted:,} frames were taken: {why}."
        elif self._instruments.takers.names():
            note = f"{'Some' if self._has_run_any else 'The'} takers did not run: {why}."
        else:
            note = f"No frame was seen: {why}."
        self._answer(note)

    def end(self, outcome: Readings | Exception) -> None:
        if self.is_over:
            return
        self.let_go()
        self._withdraw()
        self._exchange.answer(outcome)

    def let_go(self) -> None:
        """It needs no lock."""
        self.is_over = True
        self._instruments.events.unsubscribe(self)
        with suppress(ValueError):
            self._instruments.on_frame_end.remove(self._frame_ended)

    def _review_wait(self, waited: float) -> None:
        debugger, viewport = self._debugger, self._exchange.session.hub.captures.viewport
        is_held = MAIN in debugger.machine.threads and debugger.machine.holds(MAIN)
        is_still = is_held or (viewport is not None and viewport.is_frozen())
        has_takers = bool(self._instruments.takers.names())
        has_no_frames = waited >= self._timeout / 4 and not self._instruments.frame
        is_overdue = is_still or waited >= self._timeout / 2
        if not debugger.is_started:
            self.cut_short("the program has not started")
        elif (is_still or has_no_frames) and not has_takers and self._wanted == 1:
            self._answer()
        elif waited >= self._timeout:
            self.cut_short(self._why_main_is_away(is_held, is_still))
        elif has_takers and is_overdue and not (self._rounds or self._job):
            debugger.jobs.submit_capture(self._new_job(), self._queue)

    def _why_main_is_away(self, is_held: bool, is_still: bool) -> str:
        if self._debugger.machine.is_travelling:
            return "the run is on its way to another moment"
        if is_still and not self._queue.jobs:
            return "the program is stopped" if is_held else "the world is frozen"
        why = self._debugger.jobs.why_captures_wait()
        without_advice = why.rpartition("; ")[0] or why  # Which is about evaluating.
        return f"for {self._timeout:g} s, {convert.bounded(without_advice)}"

    def _frame_ended(self) -> None:
        """On main, which is in the program's own code."""
        debugger = self._debugger
        if (main := debugger.threads.get(MAIN)) is None:
            return
        with main.shelter:
            with debugger.lock:
                if debugger.machine.is_travelling or debugger.machine.threads[MAIN].errand:
                    return  # An errand is a taker or an evaluation that has called `poll`.
                if not (self._has_seen_a_frame or self.is_over):
                    self._has_seen_a_frame, self._last_seen = True, time.monotonic()
                    self._withdraw()
                    if not self._rounds:
                        self._listen()
                    return
                self._withdraw()
                rounds = self._rounds
            while job := self._next_job_of_round(rounds):
                main.serve_captures(first=job)

    def _next_job_of_round(self, rounds: int) -> Job | None:
        with self._debugger.lock:
            is_wanted = self._rounds == rounds and not (self.is_over or self._job)
            return self._new_job() if is_wanted else None

    def _new_job(self) -> Job:
        self._job = Job(self._run_takers, self._job_finished)
        return self._job

    def _run_takers(self, leash: Leash) -> None:
        """On main, with no lock."""
        takers = self._instruments.takers
        if not self._due:
            self._due += (name for name in takers.names() if name not in self._hung)
        if not self._due:
            return
        # As a watch that makes a call: a seeded run is spoilt only if it does change something.
        with self._debugger.timeline.looking("taker()"):
            bound, until = self._telemetry.bound(leash), time.monotonic() + _SHARED_LEASH_SECONDS
            while True:
                self._running = name = self._due.popleft()
                self._has_run_any = True
                takers.run(name, self._sheet, bound)
                self._running = None
                if leash.verdict() is not None:
                    self._hung.add(name)
                if leash.failure or self.is_over or not self._due or time.monotonic() >= until:
                    return

    def _job_finished(self, outcome: object) -> None:
        with self._debugger.lock:
            self._job = None
            if self.is_over or isinstance(outcome, Cancelled):
                return
            self._last_seen = time.monotonic()
            if isinstance(outcome, Exception):  # Main may be in it still, so it can do no more.
                culprit = "" if self._running is None else f"the taker {self._running!r} is stuck: "
                self.cut_short(f"{culprit}{convert.error(outcome).message}")
            elif not self._due:
                self._rounds, self._frame = self._rounds + 1, self._instruments.frame
                if self._rounds == self._wanted:
                    self._answer()

    def _withdraw(self) -> None:
        if self._queue.jobs:
            self._debugger.jobs.withdraw_oldest(self._queue, Cancelled("it is not needed"))

    def _listen(self) -> None:
        """Afresh. The first time only sets going the producers that wait for a listener."""
        self._summaries = Summaries()
        self._instruments.events.subscribe(self, "", self._summaries.hear, below=True)

    def _answer(self, *notes: str) -> None:
        if self.is_over:
            return
        if self._summaries.is_cut:
            notes += (f"Only the first {MAX_SUMMARIES:,} debug events are kept.",)
        events = (
            EventSummary(
                name=event.name,
                unit=event.unit,
                count=summary.times,
                total=summary.total,
                min=summary.least,
                max=summary.most,
            )
            for event, summary in self._summaries.all()
        )
        readings = Readings(
            frame=self._frame,
            frames=self._rounds,
            has_values=self._has_run_any or not self._instruments.takers.names(),
            values=tuple(SnapshotValue(**each._asdict()) for each in self._sheet.values()),
            events=tuple(events),
            notes=(*self._sheet.notes(), *notes),
        )
        self.end(readings)
