"""What a debugger does from another thread may arrive in the middle of any node."""

import itertools
import sys
import threading

from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.engine.catalog import new_machine
from scriptdbg_vm.probes.flow import FlowProbe
from scriptdbg_vm.probes.probe_set import ProbeSet
from tests.support.gdscript import write_files
from tests.support.graph_building import event, graph, node, run_graph, wire
from tests.support.stepping import Watcher

STOPS = 300

# It goes on until it is told to, and then prints how many passes it made, and what it counted.
COUNTING = graph(
    event("loop", locals={name: {"type": "int"} for name in ("passes", "thirds", "is_over")}),
    *(node(name, "get", None, name) for name in ("passes", "thirds", "is_over")),
    node("goes_on", "equal", a=wire("is_over"), b=0),
    node("loop", "while", {"body": "pass", "done": "say"}, condition=wire("goes_on")),
    node("next_pass", "add", a=wire("passes"), b=1),
    node("pass", "set", "if", "passes", value=wire("next_pass")),
    node("rest", "remainder", a=wire("passes"), b=3),
    node("is_third", "equal", a=wire("rest"), b=0),
    node("if", "branch", {"true": "count"}, condition=wire("is_third")),
    node("next_third", "add", a=wire("thirds"), b=1),
    node("count", "set", None, "thirds", value=wire("next_third")),
    node(
        "say",
        "print",
        None,
        {"arguments": ["a", "b", "c"]},
        a=wire("passes"),
        b=" ",
        c=wire("thirds"),
    ),
)


class Meddled(Watcher):
    """Checks the pins at each stop, while a thread of its own brings stops about."""

    def __init__(self):
        super().__init__(self.stop)
        self.stops, self.wrong, self.is_over = 0, [], False
        self.meddler = threading.Thread(target=self.meddle)

    def script_loaded(self, script):
        self.script = script

    def thread_started(self, context):
        self.context = context
        self.meddler.start()
        return super().thread_started(context)

    def meddle(self):
        (code,), probes, probe = self.script.codes, ProbeSet(), FlowProbe()
        probes.add_script(self.script)
        for turn, pc in enumerate(itertools.cycle(code.safepoints)):
            if self.is_over:
                return
            for _ in range(300):  # Mostly it runs in haste, so that this is what a trap cuts into.
                pass
            self.context.trap = True
            if turn % 7 == 0:
                code.patch(pc)
                code.unpatch(pc)
            if turn % 31 == 0:
                probes.attach(probe)
                probes.detach(probe)

    def stop(self, context, at_breakpoint):
        frame = context.frames[-1]
        at, seen = frame.place().node, {each.name: each.value for each in frame.variables()}
        right = {
            "loop": ("condition", seen["is_over"] == 0),
            "pass": ("value", seen["passes"] + 1),
            "if": ("condition", seen["passes"] % 3 == 0),
            "count": ("value", seen["passes"] // 3),
        }
        if at in right and seen[right[at][0]] != right[at][1]:
            self.wrong.append((at, seen))
        self.stops += 1
        if self.stops >= STOPS and at == "pass":
            (flag,) = (it for it in frame.code.locals_at(frame.pc) if it.name == "is_over")
            frame.registers[flag.register] = 1
        return self.stops % 5 == 0 or self.stops >= STOPS


def test_stops_from_another_thread_see_true_pins_and_change_no_result(tmp_path):
    hooks, interval = Meddled(), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        outcome = run_graph(tmp_path, COUNTING, hooks=hooks)
    finally:
        sys.setswitchinterval(interval)
        hooks.is_over = True
        hooks.meddler.join()
    assert hooks.script.codes[0].hasty
    passes, thirds = map(int, outcome.output[0].split())
    assert (hooks.wrong, outcome.diagnostics, thirds) == ([], [], passes // 3)


def test_probes_that_come_together_cost_one_linking(tmp_path, monkeypatch):
    write_files(tmp_path, {"a.graph.json": COUNTING})
    script = new_machine(tmp_path).loader.compile(tmp_path / "a.graph.json")
    probes, three, linked = ProbeSet(), (FlowProbe(), FlowProbe(), FlowProbe()), []
    probes.add_script(script)
    instrument = Code.instrument
    monkeypatch.setattr(
        Code, "instrument", lambda *args: linked.append(args[1]) or instrument(*args)
    )
    probes.attach(*three)
    probes.detach(*three)
    assert linked == [three, ()]
