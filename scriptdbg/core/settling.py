"""What follows from the machine's events: who gets the focus, who is trapped or woken, and what
the clients hear."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from scriptdbg.core import actions
from scriptdbg.core.actions import Action, Timeout
from scriptdbg.core.reasons import PAUSE, Reason
from scriptdbg.core.state import Focus, Mark, State, Status, ThreadState
from scriptdbg.core.stepping import Step


class Settler(State):
    def __init__(self, in_host: Callable[[int], bool]) -> None:
        super().__init__(in_host)
        self._actions: list[Action] = []
        self._touched: set[int] = set()
        self._settled_rules = self._rules()
        self.last_settled: list[int] = []
        """The threads that the last `settle` looked at. Nothing changed for the others."""

    def settle(self) -> list[Action]:
        """Finish the events since the last call, and give the actions that they come to."""
        if self.owed:
            self._pay_those_at_rest()
        self._fill_focus()
        # Most events concern one thread, and must not cost time in proportion to all of them.
        if (rules := self._rules()) != self._settled_rules:
            self._settled_rules = rules
            self._touched.update(self.threads)
        self.last_settled = sorted(self._touched)
        for number in self.last_settled:
            if number in self.threads:
                self._settle_thread(number)
        self._touched.clear()
        settled, self._actions = self._actions, []
        return settled

    def is_settled(self) -> bool:
        return not (self._actions or self._touched)

    def _rules(self) -> object:
        """All that `holds` depends on, other than what belongs to one thread."""
        movers = self.step_restrains() and self.movers
        return self.barrier_up(), movers, self.released, self.is_stopping(), bool(self.visited)

    def _pay_those_at_rest(self) -> None:
        for number in [each for each in self.owed if each not in self.alerts]:
            if self.threads[number].checked_in or self.in_host(number):
                self._raise_alert(number, self.owed.pop(number))

    def _raise_alert(self, number: int, reason: Reason) -> None:
        """The thread is checked in, or else in host code."""
        if not self.attached or self.is_travelling:
            return
        self._touch(number)
        if self.step is not None and self.step.thread == number:
            self._disarm()
            reason = replace(reason, ends_step=True)
        self.alerts[number] = reason
        if number in self.released:  # The client is waiting for this thread, not for the focus.
            self._leave(hand_over=True)
            self._enter(number, reason)
        elif reason.ends_step and not (self.focus or self.mark or self.is_scheduled):
            self._enter(number, reason)

    def _fill_focus(self) -> None:
        if self.focus is None and self.mark is None and self.step is not None:
            self._unblock_step(self.step)
        if self.mark is not None:
            if self._can_stop_at(self.mark.thread):
                self._enter(self.mark.thread, self.mark.reason)
        elif self.focus is None and self.alerts and self.is_scheduled:
            self._summon(*next(iter(self.alerts.items())))
        elif self.focus is None and self.alerts and not (self.step and self.patient):
            self._enter(*next(iter(self.alerts.items())))

    def _unblock_step(self, step: Step) -> None:
        """Stop if the step waits on a thread that we hold, for it would wait for ever."""
        if self.is_scheduled:  # Any alert takes the focus, and nothing else holds a thread.
            if step.thread in self.alerts:
                self._disarm()
        elif step.thread in self.alerts:  # An orphan went to a thread that has a stop of its own.
            self._disarm()
            self._enter(step.thread, self.alerts[step.thread])
        elif alerted := self.alert_awaited_by_step():
            self._enter(alerted, self.alerts[alerted])
        elif obstacle := self.obstacle_to_step():
            stepper = step.thread or min(self.movers)
            self._disarm()
            self._enter(stepper, replace(PAUSE, text=f"the step waits for {obstacle}"))

    def _settle_thread(self, number: int) -> None:
        thread, held = self.threads[number], self.holds(number)
        if thread.ticket or (held and not thread.checked_in):
            self._actions.append(actions.Trap(number))
        if thread.checked_in and self.may_reclaim(number):
            self._actions.append(actions.Wake(number))
        if self.is_focused(number):
            return
        if number in self.alerts:
            if self.is_scheduled and self.mark and self.mark.thread == number:
                return  # Its stop comes as soon as the others are at rest.
            status, news = Status.ALERT, actions.Alerted(number, self.alerts[number])
            self._announce(thread, status, news)
        elif held and thread.checked_in:
            self._announce(thread, Status.PAUSED, actions.Paused(number))
        else:
            self._announce(thread, Status.RUNNING, actions.Continued(number))

    def _announce(self, thread: ThreadState, status: Status, news: Action) -> None:
        if thread.announced is not status:
            thread.announced = status
            self._actions.append(news)

    def _summon(self, number: int, reason: Reason) -> None:
        """Give a thread the focus: now if it is checked in, else as soon as it is."""
        if self._can_stop_at(number):
            self._enter(number, reason)
        else:
            self._set_mark(Mark(number, reason))

    def _can_stop_at(self, number: int) -> bool:
        """A stop in a schedule is one moment of all its threads, the same each time."""
        awaited = self.threads.values() if self.is_scheduled else [self.threads[number]]
        return all(each.checked_in for each in awaited)

    def _set_mark(self, mark: Mark | None) -> None:
        if self.mark is not None:
            self._touched.add(self.mark.thread)
        self.mark, self.yielding = mark, self.yielding and mark is None
        if mark is not None:
            self._touched.add(mark.thread)
            self._actions.append(actions.StartTimer(Timeout.GRACE))
            self._actions.append(actions.StartTimer(Timeout.MARK))

    def _enter(self, number: int, reason: Reason) -> None:
        """Give a thread the focus. Its own alert, if it has one, is the better reason."""
        self._set_mark(None)
        self.stop += 1
        self.focus = Focus(number, self.alerts.pop(number, reason))
        thread = self._touch(number)
        thread.ticket, thread.announced = False, Status.FOCUSED
        self._actions.append(actions.Entered(number, self.focus.reason, self.stop))

    def _leave(self, hand_over: bool = False) -> None:
        if self.focus is not None:
            self._touched.add(self.focus.thread)
            self._actions.append(actions.Left(self.focus.thread))
            self._actions.append(actions.StartTimer(Timeout.VACANCY))
            # An alerted thread of a schedule keeps the turn, so no step could end before it goes.
            self.focus, self.patient, self.released = None, not self.is_scheduled, frozenset()
            self.yielding = self.yielding and hand_over

    def _disarm(self) -> None:
        self.step, self.movers = None, frozenset()

    def _touch(self, number: int) -> ThreadState:
        self._touched.add(number)
        return self.threads[number]
