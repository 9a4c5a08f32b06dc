"""Both sides of the limits on sizes and counts. These have their tests elsewhere:

a frame                      protocol/test_frames.py
a tree in a message          fuzz/test_findings.py
a DAP message                dap/test_bad_input.py
queues                       e2e/test_channels.py
a scene tree                 e2e/test_captures.py, e2e/test_live_views.py
a caller, a mailbox          transports/test_dialing_waiting.py, transports/test_mailbox_ends.py
a condition's length         e2e/test_breakpoints.py
a script, its constants      fuzz/test_compile_limits.py
call depth                   vm/scripts/errors/stack_overflow.gd
a graph's nodes and nesting  graphs/test_format_refusals.py, graphs/test_compiled_flow.py
a tape, a snapshot           tapes/test_files.py, live/test_snapshot_files.py
"""

import json
from functools import partial

import pytest

from scriptdbg.analysis.watching import watchpoints
from scriptdbg.analysis.watching.model import Options
from scriptdbg.analysis.watching.targets import ClassMember
from scriptdbg.core.breakpoints import MAX_BREAKPOINTS
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest
from scriptdbg.server.outbox import MIB
from scriptdbg.server.session import MAX_WAITING_BYTES
from scriptdbg_protocol.frames import MAX_PAYLOAD
from scriptdbg_vm.syntax.cursor import MAX_DEPTH
from scriptdbg_vm.syntax.source import MAX_GRAPH_BYTES
from tests.fuzz.test_compile_limits import problems

slow = pytest.mark.slow
SCRIPT = """
    extends Node
    var health = 1
    func _ready():
        health = 2  #@write
"""


@pytest.mark.parametrize(
    "nested",
    [
        lambda depth: f"var a = {'[' * depth}{']' * depth}",
        lambda depth: f"var a = randi(){' + 1' * depth}",
        lambda depth: (
            "func f():" + "".join(f"\n{' ' * n}if true:" for n in range(1, depth)) + "pass"
        ),
    ],
    ids=["brackets", "a chain", "blocks"],
)
def test_nesting_in_a_script(tmp_path, nested):
    assert problems(tmp_path, nested(MAX_DEPTH - 5)) == []  # What holds it counts too.
    refusal = f"This is nested or chained more than {MAX_DEPTH} levels deep. Split it up."
    assert problems(tmp_path, nested(MAX_DEPTH + 1)) == [refusal]


@slow
def test_the_size_of_a_graphs_file(tmp_path):
    largest = json.dumps({"format": 1, "nodes": []}).ljust(MAX_GRAPH_BYTES)
    assert problems(tmp_path, largest, "main.graph.json") == []
    [problem] = problems(tmp_path, largest + " ", "main.graph.json")
    assert "can be at most 16 M" in problem


@slow
def test_the_number_of_breakpoints(launch):
    client = launch(SCRIPT).attach()
    wanted = [{"line": client.debuggee.lines["write"]}] * MAX_BREAKPOINTS
    too_many = client.refusal("set_breakpoints", path=client.path, breakpoints=[*wanted, wanted[0]])
    client.ask("set_breakpoints", path=client.path, breakpoints=wanted)
    for refusal in too_many, client.refusal("add_breakpoint", path=client.path, line=1):
        assert refusal.code == "bad_request"
        assert f"at most {MAX_BREAKPOINTS} breakpoints" in refusal.message
    assert client.do("start").reason == "breakpoint"


def test_the_number_of_watchpoints(monkeypatch):
    monkeypatch.setattr(watchpoints, "MAX_WATCHPOINTS", 3)
    held = Debugger().feature(watchpoints.Watchpoints)
    add = partial(held.add, "Player.hp", ClassMember("Player", "hp"), Options())
    first, _, _ = add(), add(), add()
    with pytest.raises(BadRequest, match="at most 3 watchpoints"):
        add()
    held.remove(first)
    assert add() in held


@slow
def test_a_reply_that_fits_no_frame_is_refused_and_the_client_stays(debug_python):
    client = debug_python(f"print()  #@first\n#{'x' * MAX_PAYLOAD}\n")
    client.run_to("first")
    refusal = client.refusal("get_source", path=client.path)
    assert (refusal.code, str(MAX_PAYLOAD) in refusal.message) == ("too_large", True)
    assert client.label() == "first"


@slow
def test_the_size_of_a_queue(launch_python):
    target = launch_python("input()", wait=False)  # Its main thread answers no capture.
    client = target.attach()
    fitting = MAX_WAITING_BYTES // (7 * MIB)
    sent = [client.send("scene:request_scene_tree", pad="x" * 7 * MIB) for _ in range(fitting + 1)]
    refusal = client.expect("error")
    assert (refusal.re, refusal.code) == (sent[-1], "busy")
    assert refusal.message.endswith("at most 256, or 32 MiB")
