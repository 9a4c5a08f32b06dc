"""A small world around the state machine, for trying every interleaving of a few threads.

Threads follow the driver's own protocol: they check in only when trapped or for a reason, and
sleep until their semaphore is posted, so a trap or a wake that the machine forgets shows as a
hang. Timers may fire at any moment, and a client sends a few commands of its choice.
"""

import io
import pickle
from collections import Counter, defaultdict
from dataclasses import dataclass

from scriptdbg.core import actions
from scriptdbg.core.actions import Timeout
from scriptdbg.core.errors import DebugError
from scriptdbg.core.machine import Machine
from scriptdbg.core.reasons import STEP, Reason, Severity
from scriptdbg.core.state import MAIN, Errand, Mode
from scriptdbg.core.stepping import Step, StepKind

HIT = Reason("breakpoint", severity=Severity.BREAKPOINT, breakpoint_ids=(1,))
FINDING = Reason("deadlock", severity=Severity.ERROR)
LAST_RESORT = ("continue", "thaw all")


@dataclass
class ModelThread:
    program: tuple
    at: int = 0
    phase: str = "unborn"  # Then safepoint, execute, resting, asleep, errand, host and ended.
    trapped: bool = False
    posted: bool = False
    has_errand: bool = False
    has_left_host: bool = False
    """Only then may it run with an alert."""
    heard: str = "nothing"
    """What the client believes."""


@dataclass
class ModelWait:
    world: "World"
    kind: str
    target: int
    is_timed = False

    @property
    def is_join(self):
        return self.kind == "join"

    def is_over(self):
        if self.is_join:
            return self.world.threads[self.target].phase == "ended"
        return self.world.mutex_owner is None

    def holders(self):
        holder = self.target if self.is_join else self.world.mutex_owner
        return () if holder is None else (holder,)


class World:
    """`programs` has each thread's statements, main's first: "plain", "hit", "host", "lock",
    "unlock", "start N" and "join N". The client sends up to `budget` of `commands`.

    A run that is `scheduled` may go on a journey, which here runs forwards to some statement."""

    def __init__(
        self, programs, commands, budget, mode=Mode.BARRIER, machine_class=Machine, scheduled=False
    ):
        self.machine = machine_class(self.in_host)
        self.machine.is_scheduled = scheduled
        self.threads = {number: ModelThread(each) for number, each in enumerate(programs, MAIN)}
        self.commands, self.budget = commands, budget
        self.mutex_owner = None
        self.timers = []
        self.reading = None
        self.breakpoint_is_set = True
        self.owed = Counter()  # Hits that have not had the focus yet.
        self.machine.attach()
        self.machine.set_mode(mode)
        started = {int(each[6:]) for program in programs for each in program if "start" in each}
        for number in sorted(self.threads.keys() - started):
            self.give_birth(number)
        self.settle()

    def in_host(self, number):
        return self.threads[number].phase == "host"

    def moves(self):
        """All that can happen next, as (method, argument)."""
        for number, thread in self.threads.items():
            if thread.phase not in ("unborn", "ended", "asleep") or (
                thread.phase == "asleep" and thread.posted
            ):
                yield "run_thread", number
            if thread.phase == "safepoint" and self.machine.is_travelling:
                yield "land", number
        yield from (("fire", timeout) for timeout in self.timers)
        if self.reading is not None:
            yield "end_read", None
        if self.machine.attached:
            commands = (*LAST_RESORT, *(self.commands if self.budget else ()))
            yield from (("command", each) for each in commands)

    def apply(self, method, argument):
        getattr(self, method)(argument)
        self.settle()
        self.check_invariants()

    # Threads.

    def give_birth(self, number):
        self.threads[number].phase = "safepoint"
        self.machine.born(number)

    def run_thread(self, number):
        thread = self.threads[number]
        match thread.phase:
            case "safepoint":
                self.safepoint(number, thread)
            case "execute":
                self.execute(number, thread)
            case "host":
                thread.at, thread.phase = thread.at + 1, "safepoint"
                thread.has_left_host = number in self.machine.alerts
            case "errand":
                self.machine.end_errand(number)
                thread.phase = "resting"
            case "resting" | "asleep":
                self.rest(number, thread)

    def safepoint(self, number, thread):
        thread.phase = "execute"
        if thread.at == len(thread.program):
            if number == MAIN:
                self.check_in(number, leaving=True)
            return
        reason = None
        if thread.program[thread.at] == "hit" and self.breakpoint_is_set:
            reason = HIT
            if not self.machine.is_travelling:
                self.owed[number] += 1
        elif thread.trapped and self.machine.step and self.machine.step.thread == number:
            reason = self.machine.step.reason
        if reason or thread.trapped:
            thread.trapped = False
            self.check_in(number, reason=reason)

    def land(self, number):
        self.machine.end_journey()
        self.machine.stop_at(number, STEP)

    def check_in(self, number, **how):
        self.machine.check_in(number, **how)
        self.threads[number].phase = "resting"

    def rest(self, number, thread):
        thread.posted = False
        if thread.has_errand:
            thread.has_errand, thread.phase = False, "errand"
            self.machine.end_read(number)
            self.machine.begin_errand(number, Errand.TYPED)
        else:
            thread.phase = "execute" if self.machine.reclaim(number) else "asleep"
            if self.machine.is_scheduled and thread.phase == "execute":
                is_busy = any(it.has_errand or it.phase == "errand" for it in self.threads.values())
                assert not (is_busy or self.reading), "it moves while another is looked at"

    def execute(self, number, thread):
        if thread.at == len(thread.program):
            thread.phase = "ended"
            self.machine.ended(number)
            return self.wake_waiters()
        verb, _, target = thread.program[thread.at].partition(" ")
        if verb in ("lock", "join"):
            wait = ModelWait(self, verb, int(target or 0))
            if not wait.is_over():
                return self.check_in(number, wait=wait)
        match verb:
            case "host":
                thread.phase = "host"
                return None
            case "lock":
                self.mutex_owner = number
            case "unlock":
                self.mutex_owner = None
                self.wake_waiters()
            case "start":
                self.give_birth(int(target))
        thread.at, thread.phase = thread.at + 1, "safepoint"
        return None

    def wake_waiters(self):
        for number, state in self.machine.threads.items():
            if state.wait is not None and state.wait.is_over():
                self.threads[number].posted = True

    # The client, and time.

    def command(self, words):
        self.obey(words)
        self.budget -= words not in LAST_RESORT

    def obey(self, words):
        verb, _, argument = words.partition(" ")
        machine = self.machine
        number = int(argument) if argument.isdigit() else None
        if number is not None and number not in machine.threads:
            raise DebugError
        match verb:
            case "continue":
                machine.resume()
            case "step":
                machine.begin_step(Step(StepKind.INTO, machine.steppable()), argument == "alone")
            case "release":
                machine.release(number)
            case "take":
                machine.pass_focus(number)
            case "blame":  # As the patrol does, at any moment.
                machine.alert(number, FINDING)
            case "journey":
                self.owed.clear()
                machine.begin_journey()
            case "pause":
                machine.end_journey()
                machine.pause(MAIN)
            case "thread":
                machine.focus_on(number)
            case "freeze":
                machine.set_frozen(number, True)
            case "thaw":
                if not any(state.frozen for state in machine.threads.values()):
                    raise DebugError
                for each in machine.threads:
                    machine.set_frozen(each, False)
            case "mode":
                machine.set_mode(Mode(argument))
            case "clear":
                self.forget_breakpoint()
                machine.review_alerts(lambda reason: None if reason.breakpoint_ids else reason)
            case "detach":
                self.forget_breakpoint()
                machine.detach()
            case "read" | "evaluate":
                self.begin_read(number, verb)

    def begin_read(self, number, verb):
        self.machine.focused()
        thread = self.threads[number]
        if self.reading or thread.has_errand or not self.machine.begin_read(number):
            raise DebugError
        if verb == "read":
            self.reading = number
        else:
            thread.has_errand = thread.posted = True

    def end_read(self, _):
        self.machine.end_read(self.reading)
        self.reading = None

    def forget_breakpoint(self):
        self.breakpoint_is_set = False
        self.owed.clear()

    def fire(self, timeout):
        self.timers.remove(timeout)
        self.machine.timed_out(timeout)

    def settle(self):
        for action in self.machine.settle():
            match action:
                case actions.Trap(number):
                    self.threads[number].trapped = True
                case actions.Wake(number):
                    self.threads[number].posted = True
                case actions.StartTimer(timeout):
                    self.timers = sorted({*self.timers, timeout}, key=lambda each: each.value)
                case actions.Notice():
                    pass
                case _:
                    self.hear(action)
        self.forget_what_decides_nothing()

    def forget_what_decides_nothing(self):
        """It would tell equal states apart. A timer that has lost its cause fires at once."""
        machine = self.machine
        causes = {
            Timeout.VACANCY: machine.step and not machine.focus,
            Timeout.GRACE: machine.mark,
            Timeout.MARK: machine.mark,
            Timeout.ORPHAN: machine.step,
            Timeout.SUSPENSION: machine.step,
            Timeout.ARRIVAL: machine.owed,
            Timeout.EVALUATION: any(state.errand for state in machine.threads.values()),
        }
        for timeout in [each for each in self.timers if not causes[each]]:
            self.fire(timeout)
            assert machine.settle() == []
        machine.stop = 0

    def hear(self, news):
        thread = self.threads[news.thread]
        assert (thread.heard == "nothing") == isinstance(news, actions.Born)
        assert (thread.heard == "Entered") == isinstance(news, actions.Left)
        assert thread.heard != type(news).__name__, "told twice"
        if isinstance(news, actions.Entered | actions.Alerted) and news.reason.name == "deadlock":
            is_running = thread.phase in ("safepoint", "execute")
            assert thread.has_left_host or not is_running, "an alert while it runs"
        if isinstance(news, actions.Entered):
            assert all(each.heard != "Entered" for each in self.threads.values()), "two focuses"
            assert not self.machine.is_travelling, "a stop on a journey"
            if self.machine.is_scheduled:
                phases = {each.phase for each in self.threads.values()}
                assert not phases & {"safepoint", "execute"}, "a stop while a thread moves"
            if news.reason.breakpoint_ids:
                assert self.owed[news.thread] == 1, "a stop with no hit"
                del self.owed[news.thread]
        thread.heard = type(news).__name__

    def check_invariants(self):
        machine = self.machine
        assert machine.attached or not (machine.is_stopping() or machine.step)
        assert all(number in machine.alerts for number in self.owed), "a hit was lost"
        for number, state in machine.threads.items():
            thread = self.threads[number]
            is_parked = thread.phase in ("resting", "asleep", "errand")
            assert is_parked == state.checked_in
            assert is_parked or not state.readers, "read while it runs"
            if thread.heard == "Paused" or (thread.heard == "Alerted" and number in self.owed):
                assert machine.is_readable(number) or state.errand, "said to be readable"
            if machine.holds(number):
                assert is_parked or thread.trapped, "held, but not trapped"
                is_told = thread.heard in ("Paused", "Alerted", "Entered")
                is_next = machine.is_scheduled and machine.mark and machine.mark.thread == number
                assert not is_parked or is_told or is_next
            elif thread.phase == "asleep" and machine.may_reclaim(number):
                assert thread.posted, "free, but not woken"
            if machine.focus and machine.mode is not Mode.RUN and not machine.yielding:
                is_let_go = state.ticket or number in machine.released
                assert machine.holds(number) or is_let_go, "the barrier is down at a stop"
            if number in machine.released:
                assert machine.focus and not machine.is_focused(number), "released with no stop"
                assert number not in machine.alerts, "a released thread's stop is not told"

    def is_finished(self):
        return self.threads[MAIN].phase == "ended"


class _ByValue(pickle.Pickler):
    """Equal worlds must give equal bytes, so objects are not shared, and the cycle is cut."""

    def __init__(self, file):
        super().__init__(file)
        self.fast = True

    def persistent_id(self, obj):
        return "world" if isinstance(obj, World) else None


def _freeze(world):
    file = io.BytesIO()
    _ByValue(file).dump(vars(world))
    return file.getvalue()


def _thaw(frozen):
    world = World.__new__(World)
    unpickler = pickle.Unpickler(io.BytesIO(frozen))
    unpickler.persistent_load = lambda _: world
    vars(world).update(unpickler.load())
    return world


def explore(world):
    """Visit every reachable state, check that each can still finish, and give their number."""
    start = _freeze(world)
    trails, sources = {start: ()}, defaultdict(list)
    todo, can_finish = [start], []
    for state in todo:
        world = _thaw(state)
        if world.is_finished():
            can_finish.append(state)
            continue
        for move in list(world.moves()):
            try:
                world.apply(*move)
            except DebugError:
                continue  # A refused command has changed nothing.
            except AssertionError as error:
                raise AssertionError(f"{error} after {(*trails[state], move)}") from error
            reached, world = _freeze(world), _thaw(state)
            if reached not in trails:
                trails[reached] = (*trails[state], move)
                todo.append(reached)
            if not is_rescue(move):
                sources[reached].append(state)
    for state in can_finish:
        can_finish.extend(sources.pop(state, ()))
    finishing = set(can_finish)
    hung = [trail for state, trail in trails.items() if state not in finishing]
    assert not hung, f"a hang after {hung[0]}"
    return len(trails)


def is_rescue(move):
    """A program must finish with no more help from the client than continuing and thawing."""
    return move[0] == "command" and move[1] not in LAST_RESORT
