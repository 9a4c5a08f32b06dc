"""A wait-for graph with no language and no threads, whose clock and patrol a test works by hand."""

from scriptdbg.analysis.findings import Findings
from scriptdbg.analysis.locks import Lock, LockGraph, Waiting, WaitKind, dump, graph, judge, model
from scriptdbg.core.checks import Checks
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.language import Context, Location, StackCopy


def line(number):
    return Location("work", "/game/main.x", number, "x")


class _Resting(Context):
    language = None
    copies_while_running = True
    trap = top = evaluate = assign = lambda *_: None
    frames = list

    def in_host(self):
        return True

    def copy_stack(self):
        return StackCopy((line(99),))


class NamedLock(Lock):
    def __init__(self, name):
        super().__init__()
        self.given_name, self.searches, self.gone = name, 0, False

    def find_name(self):
        self.searches += 1
        return self.given_name

    def is_gone(self):
        return self.gone


class FakeWait(Waiting):
    def __init__(self, kind, lock=None, timed=False, on=(), needs_all=True):
        super().__init__(kind, lock, timed)
        self.on, self.needs_all, self.over = on, needs_all, False

    def threads(self):
        return self.on

    def is_over(self):
        return self.over


class World:
    """Threads go by their numbers, and locks by their names."""

    def __init__(self, monkeypatch, threads, **checks):
        self.now = 1000.0
        for module in dump, graph, judge, model:
            monkeypatch.setattr(module, "monotonic", lambda: self.now)
        self.debugger = Debugger(checks=Checks(**checks))
        self.debugger.may_start_threads = False
        self.exits = []
        self.debugger.end_process = self.exits.append
        self.machine = self.debugger.machine
        self.graph = self.debugger.feature(LockGraph)
        self.locks = {}
        self.actors = {}
        for number in range(1, threads + 1):
            thread = self.debugger.add_thread(f"t{number}", _Resting())
            self.actors[number] = self.graph.actor(thread)

    def lock(self, name):
        return self.locks.setdefault(name, NamedLock(name))

    def take(self, number, name, at=1, **how):
        self.actors[number].took(self.lock(name), line(at), **how)

    def nest(self, number, *names, at=1, **how):
        """Take these in order, and release them all."""
        for offset, name in enumerate(names):
            self.take(number, name, at + offset, **how)
        for name in names:
            self.lock(name).releasing()

    def wait(self, number, kind=WaitKind.SIGNAL, **how):
        self.actors[number].end_wait()
        self.actors[number].begin_wait(waiting := FakeWait(kind, **how))
        return waiting

    def want(self, number, name, **how):
        return self.wait(number, WaitKind.LOCK, lock=self.lock(name), **how)

    def join(self, number, *others, **how):
        return self.wait(number, WaitKind.JOIN, on=others, **how)

    def end(self, number):
        self.debugger.remove_thread(self.actors[number].thread)

    @property
    def findings(self):
        return list(self.debugger.feature(Findings).story())

    def after(self, seconds):
        """Let the time pass, and give the kinds of all that has been found, with `?` if unsure."""
        self.graph.look()
        for _ in range(round(seconds * 4)):
            self.now += 0.25
            if not self.exits:
                self.graph.look()
        return [each.kind + "?" * (not each.is_certain) for each in self.findings]
