"""Sections and the recorder, in this process and on a clock that the test moves."""

import _thread
import asyncio
import contextlib
import itertools
import random
import signal
import sys
import threading

import pytest

from scriptdbg.instruments.kit import Instruments
from scriptdbg.instruments.profiler import Profiler, hot, paths, sections, threads, tree
from scriptdbg.instruments.profiler.pace import Setting, Stance


class Rig:
    """It stands in for a debugger and a language. Times are whole seconds."""

    def __init__(self):
        self.now, self.told, self.stack = 0.0, [], []
        self.kit = Instruments()
        self.profiler = Profiler(self.kit, clock=lambda: self.now)
        self.profiler.calls_of = lambda recorder: self.stack.copy()
        self.section = hot.section_of(self.profiler, self.report)
        self.begin, self.end = hot.pair_of(self.profiler, self.report)

    def report(self, misuse):
        self.told.append(str(misuse))

    def work(self, seconds):
        self.now += seconds

    def change(self, **changes):
        self.profiler.set_pace(self.profiler.pace.moved_to(self.now)._replace(**changes))

    def switch(self, sections=True, functions=False):
        stance = Stance(tuple(self.stack) if functions else (), False, sections)
        pace, setting = self.profiler.pace, Setting(sections, functions)
        seen = self.profiler.local.recorder.seen
        self.profiler.set_pace(pace.switched(self.now, setting, stance, seen=seen))

    def reset(self):
        self.profiler.set_pace(self.profiler.pace.reset(self.now))

    def listen(self):
        heard = []

        def hear(event, value):
            heard.append((event.name.removeprefix("sections/"), value / 1000))

        self.kit.events.subscribe("test", "sections", hear, below=True)
        return heard

    @contextlib.contextmanager
    def call(self, name):
        self.stack.append(function := tree.subject("function", name))
        self.profiler.local.recorder.enter(function)
        yield
        self.profiler.local.recorder.leave(function)
        self.stack.pop()

    def figures(self, index=0, fields=("calls", "own")):
        found, names = self.profiler.threads.copy(), {}
        for node in found[index].tree.nodes if found else ():
            names[node] = "/".join(filter(None, (names.get(node.parent), node.subject.name)))
        return {name: tuple(getattr(node, it) for it in fields) for node, name in names.items()}


@pytest.fixture
def rig():
    return Rig()


def on_a_thread(work):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


@pytest.mark.parametrize("functions", [False, True], ids=["in the lane", "outside it"])
def test_sections_nest_and_emit_their_times(rig, functions):
    rig.switch(functions=functions)
    heard = rig.listen()
    for _ in range(3):
        with rig.section("frame"):
            rig.work(1)
            rig.begin("draw")
            rig.work(2)
            rig.end("draw")
        rig.work(100)
    assert rig.figures() == {"frame": (3, 3), "frame/draw": (3, 6)}
    assert heard == [("frame/draw", 2), ("frame", 3)] * 3
    assert (rig.kit.events.find("sections/frame/draw").unit, rig.told) == ("ms", [])


def test_a_listener_alone_has_sections_timed_and_nothing_recorded(rig):
    kept = rig.section("kept")
    for _ in range(2):
        with kept:
            rig.work(1)
    assert rig.kit.events.find("sections/kept") is None
    heard = rig.listen()
    for _ in range(2):
        with kept:
            rig.work(2)
    rig.kit.events.unsubscribe("test")
    with kept:
        rig.work(3)
    assert (heard, rig.figures()) == ([("kept", 2)] * 2, {})
    assert rig.kit.events.find("sections/kept").last == 2000


def test_what_is_under_way_counts_but_not_while_it_is_parked_or_aside(rig):
    rig.switch()
    heard = rig.listen()
    with rig.section("a"):
        rig.work(1)
        assert rig.figures() == {"a": (1, 1)}
        rig.change(is_parked=True)
        rig.work(100)
        assert rig.figures() == {"a": (1, 1)}
        rig.change(is_parked=False)
        with rig.profiler.aside():
            rig.begin("evaluated")
            rig.work(100)
            assert rig.figures() == {"a": (1, 1)}
        rig.work(2)
    assert (rig.figures(), heard) == ({"a": (1, 3)}, [("a", 3)])


def test_a_wait_is_apart_and_stands_still_while_any_thread_is_held(rig):
    rig.switch()
    recorder = rig.profiler.local.recorder
    with rig.section("a"):
        rig.work(1)
        recorder.begin_wait("lock")
        rig.work(2)
        rig.change(is_anyone_held=True)
        rig.work(100)
        rig.change(is_anyone_held=False)
        rig.work(3)
        assert rig.figures(fields=("own", "waiting")) == {"a": (1, 5)}
        recorder.end_wait("lock")
        rig.work(1)
    assert rig.figures(fields=("own", "waiting")) == {"a": (2, 5)}


def test_a_section_may_outlive_its_function_and_end_in_another(rig):
    rig.switch(functions=True)
    with rig.call("start"):
        rig.begin("frame")
        rig.work(1)
    rig.work(2)
    with rig.call("finish"):
        rig.work(3)
        rig.end()
        rig.work(4)
    assert rig.figures() == {
        "start": (1, 0),
        "start/frame": (1, 1),
        "frame": (0, 2),
        "frame/finish": (1, 3),
        "finish": (0, 4),
    }


def test_a_thread_with_no_events_is_timed_where_each_switch_found_it(rig):
    for name, seconds in ("a", 1), ("b", 2), ("a", 4):
        rig.stack[:] = [tree.subject("function", name)]
        rig.switch(functions=True)
        rig.work(seconds)
        rig.switch()  # A language tells of no calls now, so the thread moves on unseen.
        rig.work(100)
    assert rig.figures() == {"a": (1, 5), "b": (1, 2)}
    rig.switch(functions=True)
    rig.work(1)
    rig.reset()
    rig.work(2)
    for _ in range(200):
        rig.switch(False)
        rig.switch(functions=True)
        rig.work(1)
    assert rig.figures() == {"a": (1, 202)}
    assert len(rig.profiler.pace.stances) < 100


@pytest.mark.parametrize("seed", range(40))
def test_any_switching_keeps_exactly_the_time_that_counts(rig, seed):
    chance, counted, on, parked = random.Random(seed), 0, False, False

    def act(depth):
        nonlocal counted, on, parked
        for _ in range(4):
            rig.work(1)
            counted += on and not parked
            choice, name = chance.randrange(9 if depth < 4 else 4), chance.choice("ab")
            if choice == 0:
                on = chance.random() < 0.8
                rig.switch(on, on and chance.random() < 0.3)
            elif choice == 1 and chance.random() < 0.4:
                rig.change(is_parked=(parked := not parked))
            elif choice == 2 and chance.random() < 0.1:
                rig.reset()
                counted = 0
            elif choice == 3:
                owns = [own for _, own in rig.figures().values()]
                assert (sum(owns), min(owns, default=0) >= 0) == (counted, True)
            elif choice in (4, 5):
                with rig.section(name):
                    act(depth + 1)
            elif choice in (6, 7):
                rig.begin(name)
                act(depth + 1)
                rig.end(name)
            elif choice == 8:
                with rig.call(name.upper()):
                    act(depth + 1)

    rig.begin("all")
    act(0)
    rig.end("all")
    assert (sum(own for _, own in rig.figures().values()), rig.told) == (counted, [])


@pytest.mark.parametrize("is_on", [False, True])
@pytest.mark.parametrize(
    ("steps", "complaint"),
    [
        ("-", "end() has no begin on this thread"),
        ("-a", "end('a') has no begin on this thread"),
        ("+a -b", "end('b') does not match begin('a')"),
        ("+a -b -a", "end('b') does not match begin('a')"),
        ("+a +b -a", "the section 'a' ends while 'b' is still open"),
        ("+a +/ -/ -a", "a section's name must be printable parts with / between them, not '/'"),
    ],
)
def test_one_mistake_brings_one_complaint_and_leaves_nothing_open(rig, is_on, steps, complaint):
    rig.switch(is_on)
    for _ in range(2):
        for step in steps.split():
            (rig.begin if step[0] == "+" else rig.end)(step[1:])
    assert (rig.told, sections.settled(rig.profiler).opened[1:]) == ([complaint] * 2, [])


@pytest.mark.parametrize("name", [[], None, 5, "", "a\n", "x" * 1000])
def test_a_bad_name_raises_nothing(rig, name):
    rig.switch()
    with rig.section(name):
        rig.begin(name)
        rig.end(name)
    assert [text.startswith("a section's name") for text in rig.told] == [True, True]


def test_an_exception_ends_a_block_and_what_began_in_it(rig):
    rig.switch()
    for _ in range(2):
        with pytest.raises(KeyError), rig.section("try"):
            rig.begin("skipped")
            rig.work(1)
            raise KeyError
    rig.end("skipped")
    assert (rig.figures(), rig.told) == ({"try": (2, 0), "try/skipped": (2, 2)}, [])


@pytest.mark.parametrize("past", ["", "aa", "c"], ids=["new", "known", "reset"])
@pytest.mark.parametrize("functions", [False, True], ids=["in the lane", "outside it"])
@pytest.mark.usefixtures("no_collection")
def test_an_interrupt_within_a_blocks_own_code_leaves_nothing_open(functions, past):
    def interrupt(frame, event, argument):
        # Python looks for signals at about these places. The next test is for the block's entries.
        is_first = event == "call" and frame.f_code.co_name in ("enter", "leave")
        is_ours = frame.f_globals["__name__"].startswith("scriptdbg.")
        if is_ours and "return" not in event and not is_first and next(events) == chosen:
            raise KeyboardInterrupt

    for chosen in itertools.count():  # noqa: B007
        rig, events = Rig(), itertools.count()
        rig.switch(functions=functions)
        block = rig.section("a")
        for name in past:
            with rig.section(name):
                pass
        if "c" in past:
            rig.reset()
        with contextlib.suppress(KeyboardInterrupt):
            sys.setprofile(interrupt)
            try:
                with block:
                    pass
            finally:
                sys.setprofile(None)
            break
        for name in "ab":
            with rig.section(name):
                pass
        assert set(rig.figures()) == {"a", "b"}
    assert chosen > 1


def test_a_signal_that_is_due_as_a_block_ends_does_not_keep_it_open(rig):
    class Slow:
        """As with an operator written in C, nothing looks for signals before the block ends."""

        __neg__ = staticmethod(_thread.interrupt_main)

    slow, handler = Slow(), signal.signal(signal.SIGINT, signal.default_int_handler)
    rig.switch()
    try:
        with pytest.raises(KeyboardInterrupt), rig.section("a"):
            _ = -slow
    finally:
        signal.signal(signal.SIGINT, handler)
    with rig.section("b"):
        pass
    assert set(rig.figures()) == {"a", "b"}


def test_generators_may_end_their_blocks_in_any_order(rig):
    def rows(name):
        with rig.section(name):
            yield

    heard = rig.listen()
    first, second = rows("a"), rows("b")
    for generator in first, second, first:
        next(generator, None)
        rig.work(1)
    second.close()
    assert (heard, rig.told) == ([("a", 2), ("a/b", 2)], [])


@pytest.mark.parametrize("is_on", [False, True])
def test_each_asyncio_task_has_its_own_sections(rig, is_on):
    async def job(name):
        rig.begin(name)
        await asyncio.sleep(0)
        with rig.section("step"):
            rig.work(1)
        rig.end(name)

    async def both():
        await asyncio.gather(job("a"), job("b"))

    rig.switch(is_on)
    heard = rig.listen() if is_on else []
    with rig.section("run"):
        asyncio.run(both())
    assert rig.told == []
    if is_on:
        assert heard == [
            ("run/a/step", 1),
            ("run/a", 1),
            ("run/b/step", 1),
            ("run/b", 2),
            ("run", 2),
        ]
        assert rig.figures()["run/b/step"] == (1, 1)


def test_begins_with_no_end_and_names_without_number_are_bounded(rig):
    rig.switch()
    for number in range(paths.MAX_PATHS + 50):
        with rig.section(f"level {number}"):
            rig.work(1)
    assert len(rig.figures()) == paths.MAX_PATHS + 50
    assert sum(it.name.startswith("sections/") for it in rig.kit.events.all()) == paths.MAX_PATHS
    rig.switch(False)
    for _ in range(sections.MAX_OPEN + 2):
        rig.begin("leak")
    assert rig.told == ["4,096 sections are open, up to 'leak': a begin has no end"]
    assert len(sections.settled(rig.profiler).opened) == 3


def test_deep_recursion_keeps_its_counts_and_times(rig):
    rig.switch(functions=True)
    with contextlib.ExitStack() as stack:
        for _ in range(500):
            stack.enter_context(rig.call("f"))
            rig.work(1)
    figures = rig.figures()
    assert (len(figures), *map(sum, zip(*figures.values(), strict=True))) == (128, 500, 500)
    assert rig.profiler.threads.copy()[0].tree.notes == {tree.TOO_DEEP}


def test_a_full_tree_loses_callers_and_then_names_but_no_calls():
    small, names = tree.Tree(limit=10), [tree.subject("function", str(it)) for it in range(30)]
    for outer in names:
        for inner in names:
            small.callee(small.callee(small.root, outer), inner).calls += 1
    assert (len(small.nodes), sum(node.calls for node in small.nodes)) == (11, 900)
    assert small.notes == {tree.TOO_WIDE, tree.TOO_MANY}


def test_threads_end_with_sections_open_and_the_older_ones_are_summed(rig):
    def job():
        rig.begin("job")
        rig.work(1)

    rig.switch()
    for _ in range(threads.MAX_ENDED + 5):
        on_a_thread(job)
    rig.work(100)
    found = rig.profiler.threads.copy()
    assert (len(found), found[-1].name) == (threads.MAX_ENDED + 1, "5 ended threads")
    assert (rig.figures(0), rig.figures(-1), rig.told) == ({"job": (1, 1)}, {"job": (5, 5)}, [])
    assert all(each.has_ended for each in found)
    rig.reset()
    assert rig.profiler.threads.copy() == []


def test_a_finalizer_may_have_a_section_while_its_threads_recorder_is_being_made(rig):
    def clock():
        """The collector may run wherever this does."""
        while garbage:
            with rig.section(garbage.pop()):
                rig.begin("within")
                rig.end()
        return rig.now

    def job():
        rig.begin("job")
        rig.end()

    rig.switch()
    garbage, rig.profiler.clock = ["finalizer"], clock
    on_a_thread(job)
    assert (garbage, rig.figures(), rig.told) == ([], {"job": (1, 0)}, [])


def test_a_reader_and_a_switch_disturb_no_thread(rig):
    def job():
        for _ in range(2000):
            with rig.section("a"):
                rig.begin("b")
                rig.end("b")

    rig.switch()
    workers = [threading.Thread(target=job) for _ in range(3)]
    for each in workers:
        each.start()
    while any(each.is_alive() for each in workers):
        rig.change(is_parked=not rig.profiler.pace.is_parked)
        rig.profiler.threads.copy()
    for each in workers:
        each.join()
    assert [rig.figures(it) for it in range(3)] == [{"a": (2000, 0), "a/b": (2000, 0)}] * 3
    assert rig.told == []


def test_the_public_functions_report_the_programs_place(monkeypatch):
    from scriptdbg import live

    told = []
    monkeypatch.setattr(live._instruments.problems, "tell", told.append)
    program = "for _ in range(3):\n    live.end()\n    with live.section(7): pass"
    on_a_thread(lambda: exec(compile(program, "sections.py", "exec"), {"live": live}))
    assert [text.rpartition(" ")[2] for text in told] == ["sections.py:2)", "sections.py:3)"]
