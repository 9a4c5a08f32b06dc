"""Thread control as a pure state machine: events in, actions out, no threads and no clock.

Each public method is one event, which the driver applies under its lock. An event only records
what happened and names the threads that it touched. `settling` then works out all that follows.
So no event can forget a wake or an announcement, and the tests can try every interleaving of
small cases.

Invariants, which those tests check after every event:
- At most one thread has the focus, and none has it without a client.
- An alert leaves the queue only by taking the focus, or by losing its breakpoint or its client.
- No alert begins on a thread that is running.
- A held thread that is running has been trapped; one that may reclaim has been woken.
- A thread with a reader does not run.
- In a scheduled run, a stop begins with every thread at rest, and none moves while one is visited.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from scriptdbg.core import actions
from scriptdbg.core.actions import Timeout
from scriptdbg.core.errors import BadRequest, Busy
from scriptdbg.core.reasons import FOCUS, PAUSE, STEP, Reason
from scriptdbg.core.settling import Settler
from scriptdbg.core.state import (
    MAIN,
    Errand,
    Mark,
    Mode,
    Status,
    ThreadState,
    Waiting,
)
from scriptdbg.core.stepping import Step, StepKind


class Machine(Settler):
    # What threads do.

    def born(self, number: int) -> None:
        self.threads[number] = ThreadState()
        # Whoever started it may wait for it, and no client has seen it stopped.
        if self.released:
            self.released |= {number}
        self._actions.append(actions.Born(number))
        self._touched.add(number)

    def ended(self, number: int) -> None:
        # While others are released, the focus only keeps the stop going, and any thread can.
        if self.released and self.is_focused(number) and not self._let_run(number, self._heirs()):
            self.resume()
        was_awaited = self.is_focused(number) or (self.mark and self.mark.thread == number)
        if self.is_focused(number):  # It was native, and the stand-in served for it.
            self._leave()
        del self.threads[number]
        self.alerts.pop(number, None)
        self.owed.pop(number, None)
        if self.step is not None and self.step.thread == number:
            self.move_step(None, number)
        self.movers -= {number}
        self.released -= {number}
        self.visited -= {number}
        self._actions.append(actions.Ended(number))
        if was_awaited:
            self._pause_because(f"thread {number} ended before it reached a script statement")

    def check_in(
        self,
        number: int,
        reason: Reason | None = None,
        wait: Waiting | None = None,
        leaving: bool = False,
    ) -> None:
        thread = self._touch(number)
        thread.checked_in, thread.wait, thread.leaving, thread.ticket = True, wait, leaving, False
        if leaving and number in self.released:
            self._actions.append(actions.Notice("the program ends once its other threads go on"))
        if reason is not None:
            self._raise_alert(number, reason)

    def alert(self, number: int, reason: Reason) -> None:
        """Another thread has found a reason for this one to stop. Nobody hears of it until this one
        is checked in or in host code, since a stop before that would have no frames to read."""
        if self.attached and not self.is_travelling:
            self._touch(number)
            self.owed[number] = reason
            self._actions.append(actions.StartTimer(Timeout.ARRIVAL))

    def reclaim(self, number: int) -> bool:
        """Take the frames back, if the thread may."""
        if not self.may_reclaim(number):
            return False
        thread = self._touch(number)
        thread.checked_in, thread.wait, thread.leaving = False, None, False
        return True

    def move_step(self, step: Step | None, origin: int) -> None:
        """The stepped frame returned, suspended or resumed. None: it has no script caller left."""
        if step is None:
            heir = self.joiner_of(origin) or MAIN
            if heir not in self.threads:
                self._disarm()
                return
            step = Step(StepKind.INTO, heir, is_orphan=True)
            self._actions.append(actions.StartTimer(Timeout.ORPHAN))
        self.step = step
        if step.thread is None:
            self._actions.append(actions.StartTimer(Timeout.SUSPENSION))
        else:
            if self.movers:
                self.movers |= {step.thread}
            self._actions.append(actions.Trap(step.thread))

    def begin_read(self, number: int) -> bool:
        """Keep a thread from its frames until `end_read`. False if it has them."""
        if not self.is_readable(number):
            return False
        self.threads[number].readers += 1
        self._note_visit(number)
        return True

    def end_read(self, number: int) -> None:
        self._touch(number).readers -= 1
        self._note_visit(number)

    def begin_errand(self, number: int, errand: Errand) -> None:
        self._touch(number).errand = errand
        self._note_visit(number)
        if errand is Errand.TYPED:
            self._actions.append(actions.StartTimer(Timeout.EVALUATION))

    def errand_stuck(self, number: int) -> None:
        """It cannot be interrupted, so the thread is native until it comes back."""
        self._touch(number).checked_in = False
        self.yielding = self.yielding and self._is_typing()

    def end_errand(self, number: int) -> None:
        thread = self._touch(number)
        thread.checked_in, thread.errand = True, None
        self._note_visit(number)
        self.yielding = self.yielding and self._is_typing()

    # What clients do.

    def attach(self) -> None:
        self.attached = True

    def detach(self) -> None:
        """The last client has gone, and takes with it all that could hold a thread."""
        self._leave()
        self._disarm()
        self.attached, self.mode, self.mark = False, Mode.BARRIER, None
        self.alerts.clear()
        self.owed.clear()
        for number in self.threads:
            thread = self._touch(number)
            thread.frozen = thread.ticket = False

    def pause(self, number: int) -> None:
        if self.released:
            self._leave(hand_over=True)
        if self.focus is None:
            self._disarm()
            # A stop that is on its way, such as a tape's end, must not lose its reason.
            # An alert keeps its own, and may yet be withdrawn.
            mark = self.mark
            if mark is None or mark.reason in (PAUSE, FOCUS, self.alerts.get(mark.thread)):
                self._summon(number, PAUSE)

    def focus_on(self, number: int) -> None:
        if self.is_travelling:
            raise Busy("the run is on its way to another moment")
        self._leave(hand_over=True)
        self._summon(number, FOCUS)

    def pass_focus(self, number: int) -> None:
        """Hand the focus over within the stop. No other thread starts or stops, even for one that
        is native."""
        self.focused()
        released = self.released - {number}
        self._leave(hand_over=True)
        self._enter(number, FOCUS)
        self.released = released

    def release(self, number: int) -> None:
        """Let one thread run on while the stop lasts, with another thread in the focus."""
        focus = self.focused()
        self._check_unscheduled("release one thread")
        if self.threads[number].frozen:
            raise BadRequest(f"thread {number} is frozen; thaw it before releasing it")
        if number in self.alerts:  # It is owed its stop first.
            self.pass_focus(number)
        elif not self._let_run(number, heirs=(focus, *self.alerts, *self.threads)):
            self.resume()

    def resume(self) -> None:
        self.focused()
        self.movers = frozenset()
        self._leave(hand_over=bool(self.alerts))
        if self.alerts:
            self._enter(*next(iter(self.alerts.items())))

    def begin_step(self, step: Step | None, alone: bool = False) -> None:
        """Step the focused thread. None: it has no frame to step. Stepping `alone` releases it."""
        number = self.steppable()
        if alone:
            self._check_unscheduled("step one thread alone")
        alone &= number not in self.alerts  # It was native, and has found a stop of its own.
        if alone and self._let_run(number, self._heirs()):
            self.movers = frozenset()
            self.move_step(step, number)
            return
        self._leave()
        self.movers = frozenset({number})
        self.move_step(step, number)
        if self.mode is Mode.LOCKSTEP:
            for other, thread in self.threads.items():
                if thread.checked_in and not thread.is_blocked() and other != number:
                    self._touch(other).ticket = not (thread.frozen or other in self.alerts)

    def set_frozen(self, number: int, frozen: bool) -> None:
        if frozen:
            self._check_unscheduled("freeze a thread")
        thread = self._touch(number)
        thread.frozen, thread.ticket = frozen, False

    def set_mode(self, mode: Mode) -> None:
        if mode is not Mode.BARRIER:
            self._check_unscheduled(f"use {mode} mode")
        self.mode = mode

    def begin_journey(self) -> None:
        """Let every thread go, and forget what any was owed."""
        self._leave()
        self._disarm()
        self._set_mark(None)
        self._touched.update(self.alerts, self.owed)
        self.alerts.clear()
        self.owed.clear()
        self.is_travelling = True

    def end_journey(self) -> None:
        self.is_travelling = False

    def stop_at(self, number: int, reason: Reason) -> None:
        """Like a pause, for a reason that is no thread's own. It takes the place of any other."""
        if self.attached:
            self._leave(hand_over=True)
            self._disarm()
            self._summon(number, reason)

    def review_alerts(self, review: Callable[[Reason], Reason | None]) -> None:
        """Drop the alerts for which `review` gives None, because their breakpoints are gone."""
        for number, reason in list(self.alerts.items()):
            self._touch(number)
            if kept := review(reason) or (STEP if reason.ends_step else None):
                self.alerts[number] = kept
            else:
                del self.alerts[number]
            if self.mark == Mark(number, reason):
                self._set_mark(None)

    # What time does. A timer may have outlived its cause, so each case looks again.

    def timed_out(self, timeout: Timeout) -> None:
        match timeout:
            case Timeout.VACANCY:
                self.patient = False
            case Timeout.GRACE | Timeout.MARK if self.mark and self._has_stragglers():
                self._actions.append(actions.StartTimer(timeout))
            case Timeout.GRACE if self.mark and self.threads[self.mark.thread].checked_in:
                self._enter(self.mark.thread, self.mark.reason)  # Another is native.
            case Timeout.GRACE if self.mark and self.status(self.mark.thread) is Status.NATIVE:
                if self.mark.reason == FOCUS:
                    self.mark = replace(self.mark, others_run=True)
                else:
                    self._enter(self.mark.thread, self.mark.reason)
            case Timeout.MARK if self.mark is not None and self.mark.reason == FOCUS:
                self._pause_because(
                    f"thread {self.mark.thread} is in native code, "
                    "and did not reach a script statement in time"
                )
            case Timeout.MARK if self.mark is not None:
                self._enter(self.mark.thread, self.mark.reason)
            case Timeout.ORPHAN if self.step is not None and self.step.is_orphan:
                if self.step.thread in self.released:
                    self._leave(hand_over=True)
                self._disarm()
                if self.focus is None and self.mark is None:
                    self._pause_because("the step has no caller, and no other statement followed")
            case Timeout.SUSPENSION if self.step and not self.step.thread and self.step_restrains():
                # Nobody owns a signal, so all we can say is who cannot emit it.
                if held := ", ".join(f"thread {n}" for n in self.threads if n not in self.movers):
                    text = (
                        f"the step waits at an await, while {self.mode} mode keeps parked: {held}"
                    )
                    self._actions.append(actions.Notice(text))
            case Timeout.ARRIVAL if self.owed:  # Settling looks at them again.
                self._actions.append(actions.StartTimer(timeout))
            case Timeout.EVALUATION if self._is_typing() and self.focus and self.barrier_up():
                if self.mode is not Mode.HOLD and not self.is_scheduled:
                    self.yielding = True
                    text = "the evaluation is slow, so the other threads run until it ends"
                    self._actions.append(actions.Notice(text))

    # What several events share.

    def _heirs(self) -> list[int]:
        """Alerted threads come last, since the focus would use up their stops."""
        return sorted(self.threads, key=self.alerts.__contains__)

    def _let_run(self, number: int, heirs: Iterable[int]) -> bool:
        """Release a thread, and leave the focus with the first heir that stays, if any does."""
        heir = next((each for each in heirs if each != number and each not in self.released), None)
        if heir is None:
            return False
        if not self.is_focused(heir):
            self.pass_focus(heir)
        self.released |= {number}
        return True

    def _has_stragglers(self) -> bool:
        """Threads of a schedule that are sure to check in, however slow the machine is."""
        return self.is_scheduled and any(
            not (thread.checked_in or thread.errand or self.in_host(number))
            for number, thread in self.threads.items()
        )

    def _note_visit(self, number: int) -> None:
        if self.is_scheduled:
            thread = self.threads[number]
            is_visited = thread.readers or thread.errand
            self.visited = self.visited | {number} if is_visited else self.visited - {number}

    def _pause_because(self, text: str) -> None:
        self._set_mark(None)
        if self.threads:
            self._summon(min(self.threads), replace(PAUSE, text=text))

    def _check_unscheduled(self, what: str) -> None:
        if self.is_scheduled:
            raise BadRequest(f"cannot {what} in a seeded run, where the schedule decides who moves")

    def _is_typing(self) -> bool:
        return any(
            thread.errand is Errand.TYPED and thread.checked_in for thread in self.threads.values()
        )
