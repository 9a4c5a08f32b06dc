"""What a debugger sees of frames, objects and classes."""

from scriptdbg_vm.runtime import inspection
from scriptdbg_vm.runtime.context import Context
from tests.support.gdscript import Recorder, run_source
from tests.support.stepping import Watcher, at_breakpoint_statements


def described(variables):
    return [f"{each.kind} {each.name}: {each.type} = {each.value}" for each in variables]


def top_variables(context):
    return described(context.frames[-1].variables())


def test_locals_have_exact_scopes():
    source = """
func test(p: float = 1, ...rest):
	breakpoint
	var a := 2
	for i in 1:
		const C = 3
		var inner = "x"
		breakpoint
	match a:
		var bound:
			breakpoint
	breakpoint
"""
    _, seen = at_breakpoint_statements(source, lambda c: [v.name for v in c.frames[-1].variables()])
    assert seen == [
        ["p", "rest"],
        ["p", "rest", "a", "i", "C", "inner"],
        ["p", "rest", "a", "bound"],
        ["p", "rest", "a"],
    ]


def test_a_lambda_shows_its_captures():
    source = """
func test():
	var used := 1
	var unused := 2
	var f = func(x: float):
		breakpoint
		return used + x
	f.call(4)
"""
    _, seen = at_breakpoint_statements(source, top_variables)
    assert seen == [["parameter x: float = 4.0", "capture used: int = 1"]]


def test_every_frame_is_on_its_own_line_through_callbacks():
    source = """
signal changed
var x:
	set(value):
		changed.emit()
class Inner:
	func _init():
		breakpoint
func test():
	changed.connect(func(): Inner.new())
	x = 1
"""
    _, seen = at_breakpoint_statements(
        source, lambda context: [(f.code.qualified_name, f.line) for f in context.frames]
    )
    assert seen == [
        [("test", 11), ("@x_setter", 5), ("test.<anonymous lambda>", 10), ("Inner._init", 8)]
    ]


def test_looking_at_an_object_runs_no_getter():
    source = """
enum { A, B }
static var count := 3
var health := 5:
	get:
		print("getter")
		return 0
func test():
	breakpoint
"""

    def look(context):
        instance = context.frames[-1].instance
        found = inspection.members(instance), inspection.statics(instance.cls)
        return described([*found[0], *found[1], *inspection.constants(instance.cls)])

    outcome, seen = at_breakpoint_statements(source, look)
    assert outcome.output == []
    assert seen == [
        [
            "member health: int = 5",
            "static count: int = 3",
            "constant A: int = 0",
            "constant B: int = 1",
        ]
    ]


AWAITING = """
signal go
func inner():
	breakpoint
	await go
	breakpoint
func middle():
	var kept = 7
	await inner()
func outer():
	await middle()
func test():
	outer()
	go.emit()
"""


def test_awaiting_frames_stay_readable():
    def look(context):
        frames = context.frames[-1].awaiters()
        this = context.frames[-1].instance
        return [(f.code.name, f.line, described(f.variables()), f.instance is this) for f in frames]

    _, seen = at_breakpoint_statements(AWAITING, look)
    assert seen == [[], [("middle", 9, ["local kept: Variant = 7"], True), ("outer", 11, [], True)]]


def test_followed_frames_report_across_an_await():
    def follow(context, at_breakpoint):
        for frame in context.frames:
            frame.followed = True

    watcher = Watcher(follow)
    run_source(AWAITING, hooks=watcher)
    assert watcher.events == [
        ("suspended", "inner"),
        ("suspended", "middle"),
        ("suspended", "outer"),
        ("resumed", "inner"),
        ("left", "inner", "middle"),
        ("resumed", "middle"),
        ("left", "middle", "outer"),
        ("resumed", "outer"),
        ("left", "outer", "test"),
        ("left", "test", None),
    ]


def test_a_followed_frame_that_fails_is_reported_as_left():
    def follow(context, at_breakpoint):
        context.frames[-1].followed = True

    watcher = Watcher(follow)
    run_source("func bad():\n\tbreakpoint\n\t[][0]\nfunc test():\n\tbad()", hooks=watcher)
    assert watcher.events == [("left", "bad", "test")]


def test_a_script_lists_all_its_code():
    class Lister(Recorder):
        def script_loaded(self, script):
            self.codes = [(c.qualified_name, c.first_line) for c in script.codes]

    source = """var f = func(): pass
var p:
	get: return 1
class A:
	class B:
		func deep():
			pass
func test():
	pass
"""
    lister = Lister()
    run_source(source, hooks=lister)
    assert lister.codes == [
        ("@implicit_new", 1),
        ("@implicit_new.<anonymous lambda>", 1),
        ("@p_getter", 3),
        ("A.B.deep", 6),
        ("test", 8),
    ]


def test_a_coroutine_may_finish_while_its_awaiter_is_suspending():
    """Another thread can do that at any time; here a hook does, at the worst one."""

    class Hasty(Watcher.thread_hooks):
        def frame_suspended(self, frame):
            other = Context(self.context.machine, "other")
            other.run(frame.instance.emit(other, "go", 5))

    def follow(context, at_breakpoint):
        context.frames[-1].followed = True

    source = """
signal go
func inner(): return await go
func outer():
	breakpoint
	print(await inner())
func test():
	outer()
	print("end")
"""
    watcher = Watcher(follow)
    watcher.thread_hooks = Hasty
    outcome = run_source(source, hooks=watcher)
    assert (outcome.output, outcome.diagnostics) == (["5", "end"], [])
