import pytest

from scriptdbg_vm.hooks import Hooks, ThreadHooks
from scriptdbg_vm.probes import accesses
from scriptdbg_vm.probes.accesses import ABSENT, AccessProbe, element_of, value_of
from scriptdbg_vm.probes.bypasses import BypassingProbe
from scriptdbg_vm.probes.flow import FlowProbe
from scriptdbg_vm.probes.probe_set import ProbeSet
from scriptdbg_vm.values.containers import Array
from scriptdbg_vm.values.text import to_text
from tests.support.programs import run_program

HOWS = {
    getattr(accesses, n): n.lower() for n in ["READ", "MEASURE", "WRITE", "UPDATE", "ADD", "REMOVE"]
}


class Probing(Hooks):
    def __init__(self, *probes, thread_hooks=ThreadHooks):
        self.set = ProbeSet()
        self.thread_hooks = thread_hooks
        for probe in probes:
            self.set.attach(probe)

    def script_loaded(self, script):
        self.set.add_script(script)

    def thread_started(self, context):
        return self.thread_hooks()


class Accesses(AccessProbe):
    """Notes each access that succeeds, outside the initialisers."""

    def __init__(self, **choices):
        self.seen = []
        vars(self).update(choices)

    def covers(self, code):
        return not code.name.endswith(("implicit_new", "static_initializer"))

    def _note(self, what, how, look):
        def show():
            return "-" if look() is ABSENT else to_text(look())

        old = show()
        return lambda: self.seen.append(
            f"{HOWS[how]} {what}" + (f" {old} > {show()}" if how >= accesses.WRITE else "")
        )

    def variable(self, context, holder, symbol, how, site):
        return self._note(symbol.name, how, lambda: value_of(holder, symbol))

    def element(self, context, container, key, how, site):
        return self._note(f"[{key}]", how, lambda: element_of(container, key))

    def whole(self, context, container, how, site):
        return self._note("all", how, lambda: container)


MEMBERS = """
    extends Node2D
    static var total := 0
    var hp := 1
    var velocity := Vector2.ONE
    var armour := 1:
        set(value): armour = value * 2
    func go():
        var me = self
        var a = [2, 1]
        var d = {"k": 1}
        var i = 0
        {statement}
"""


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("hp += 2", ["update hp 1 > 3"]),
        ("total += 1", ["read total", "write total 0 > 1"]),
        ("me.total = 1", ["write total 0 > 1"]),
        ("me.hp = me.hp + 1", ["read hp", "write hp 1 > 2"]),
        ("me.hp = 2.5", ["write hp 1 > 2"]),
        ("me['hp'] = 2", ["write hp 1 > 2"]),
        ("set('hp', get('hp') + 1)", ["read hp", "write hp 1 > 2"]),
        ("set_deferred('hp', 2)", ["write hp 1 > 2"]),
        ("set('hp', 'misfit')", []),
        ("armour = 2", ["write armour 1 > 4"]),
        ("velocity.y = 0", ["read velocity", "write velocity (1.0, 1.0) > (1.0, 0.0)"]),
        ("position.x = 1", ["read position", "write position (0.0, 0.0) > (1.0, 0.0)"]),
        ("translate(Vector2.ONE)", ["write position (0.0, 0.0) > (1.0, 1.0)"]),
        ("set_z_index(2)", ["write z_index 0 > 2"]),
        ("a[-1] = a[i + 1] + 4", ["read [1]", "write [1] 1 > 5"]),
        ("a[i] += 1", ["read [0]", "write [0] 2 > 3"]),
        ("if a[i] < i: pass", ["read [0]"]),
        ("if i < a.size(): pass", ["measure all"]),
        ("if a: pass", ["measure all"]),
        ("a.append(d)", ['write all [2, 1] > [2, 1, { "k": 1 }]']),
        ("a.append.call(3)", ["write all [2, 1] > [2, 1, 3]"]),
        ("a.sort_custom(func(x, y): return x < y)", ["write all [2, 1] > [1, 2]"]),
        ("var b: Array = a; b.reverse()", ["write all [2, 1] > [1, 2]"]),
        ("a.set(0, a.back())", ["read [1]", "write [0] 2 > 1"]),
        ("for x in a: pass", ["read [0]", "read [1]", "measure all"]),
        ("var t = 1 in a", ["read all"]),
        ("var t = str([a])", ["read all", "read all"]),
        ("d.k = d.k + 1", ["read [k]", "write [k] 1 > 2"]),
        ("d['new'] = 1", ["add [new] - > 1"]),
        ("d.erase('k')", ["remove [k] 1 > -"]),
        ("if d.has('k'): pass", ["measure all"]),
        ("var t = d.get('none', 0)", ["measure all"]),
    ],
)
def test_each_way_to_touch_something_is_told_once(tmp_path, statement, expected):
    first, second = Accesses(), Accesses()
    script = MEMBERS.replace("{statement}", statement)
    finished = run_program(tmp_path, script, call="go", hooks=Probing(first, second))
    assert (first.seen, second.seen, finished.errors) == (expected, expected, "")


def test_a_choosy_probe_wraps_only_what_could_concern_it(tmp_path):
    probe = Accesses(names={"hp"}, containers=(), reads=False)
    wrapped = []

    def wrap(site, op):
        if (new := AccessProbe.wrap(probe, site, op)) is not op:
            wrapped.append(site.opcode.name)
        return new

    probe.wrap = wrap
    script = MEMBERS.replace("{statement}", "a[i] += hp; total = 1; a.append(1); hp = 5")
    run_program(tmp_path, script, call="go", hooks=Probing(probe))
    assert (wrapped, probe.seen) == (["set_member"], ["write hp 1 > 5"])


def test_a_probe_comes_and_goes_in_a_running_frame_and_on_one_container(tmp_path):
    probe = Accesses(names=(), containers=set(), reads=False)

    class Switching(ThreadHooks):
        def breakpoint_statement(self):
            if probe.containers:
                hooks.set.detach(probe)
                return
            registers = hooks.set.scripts()[0].main_class.machine.main.frames[-1].registers
            probe.containers.add(id(next(each for each in registers if type(each) is Array)))
            hooks.set.attach(probe)

    script = """
        func go():
            var a = [0]
            var b = [0]
            for i in 3:
                a[0] += i + 1
                b[0] += 10
                if i < 2:
                    breakpoint
            print(a, b)
    """
    hooks = Probing(thread_hooks=Switching)
    finished = run_program(tmp_path, script, call="go", hooks=hooks)
    assert (probe.seen, finished.output) == (["write [0] 1 > 3"], ["[6][30]"])


def test_flow_pairs_each_beginning_with_an_end_and_comes_before_a_breakpoint(tmp_path):
    seen = []

    class Flow(FlowProbe):
        def reached(self, context, frame):
            seen.append(frame.line - frame.code.first_line)

    for event in "called", "returning", "suspending", "resumed", "failing":
        setattr(Flow, event, lambda _, c, f, *v, e=event: seen.append(f"{e} {f.code.name}"))

    class Stopping(ThreadHooks):
        def safepoint(self, at_breakpoint):
            seen.append("stop")
            return False

    class Patching(Probing):
        def script_loaded(self, script):
            code = script.main_class.functions["fail"]
            code.patch(code.entry_safepoint)
            super().script_loaded(script)

    script = """
        signal done
        func fail(x = null):
            x.nothing()
        func later():
            await done
        func go():
            later()
            done.emit()
            fail()
    """
    run_program(tmp_path, script, call="go", hooks=Patching(Flow(), thread_hooks=Stopping))
    assert seen == [
        *("called go", 1, "called later", 1, "suspending later"),
        *(2, "resumed later", "returning later"),
        *(3, "called fail", 1, "stop", "failing fail", "returning go"),
    ]


WRITES = """
    func go():
        var typed: Array[float] = [0.5]
        var keyed: Dictionary[float, int] = {}
        for each in [[0], typed, {}, keyed, PackedByteArray([0])]:
            for key in [0, -1, 3, 0.0, "k"]:
                put(each, key)
            add(each)
            add(each)
            print(take(each))
            if each is Array or each is Dictionary: each.make_read_only()
            put(each, 0, 9)
            add(each)
            print(take(each), each)
        print(take([]))
    func put(into, key, value = 7): into[key] = value
    func add(into): into.append(8)
    func take(from): return from.pop_back()
"""


def test_writes_to_containers_that_a_probe_did_not_choose_go_as_ever(tmp_path):
    class Choosy(Accesses, BypassingProbe):
        pass

    probe = Choosy(names=(), containers={0})
    probed = run_program(tmp_path, WRITES, call="go", hooks=Probing(probe))
    plain = run_program(tmp_path, WRITES, call="go")
    assert probed == plain
    assert "8.0" in plain.output and "<null>[7.0, 8.0]" in plain.output
    assert probe.seen == []


def test_a_slow_probe_costs_a_long_function_only_what_is_run(tmp_path):
    probe, asked = Accesses(is_slow=True), []

    def wrap(site, op):
        asked.append(site.pc)
        return AccessProbe.wrap(probe, site, op)

    probe.wrap = wrap
    statement = "for n in 2: a[i] += n; hp += 1\n        if hp < 0: " + "hp += 1; " * 1000
    script = MEMBERS.replace("{statement}", statement + "pass")
    finished = run_program(tmp_path, script, call="go", hooks=Probing(probe))
    assert (finished.errors, probe.seen) == (
        "",
        [
            *("read [0]", "write [0] 2 > 2", "update hp 1 > 2"),
            *("read [0]", "write [0] 2 > 3", "update hp 2 > 3", "read hp"),
        ],
    )
    assert 0 < len(asked) < 50
