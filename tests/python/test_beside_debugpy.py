"""`--debugpy`, with a client attached to each debugger."""

import socket

import pytest

from tests.support.dap_adapters import attach_to_debugpy, free_port
from tests.support.debuggee import labelled_lines, scriptdbg, write_script

pytestmark = pytest.mark.slow

HOST = """
    import pathlib, threading
    from scriptdbg_vm import Mods, ModError
    def double(n):
        result = n * 2  #@double
        return result
    def fail(reason):
        raise KeyError(reason)  #@fail
    def play():
        print(mod.call("play", 4))  #@play
        try:
            mod.call("crash")
        except ModError as error:
            print(type(error.__cause__).__name__)
    with Mods({"double": double, "fail": fail, "say": print}) as mods:
        mod = mods.load(pathlib.Path(__file__).parent / "mod")
        if input() == "worker":
            thread = threading.Thread(target=play)
            thread.start()
            thread.join()
        else:
            play()
"""
MOD = """
    extends Node
    func play(n: int) -> int:
        say("playing")  #@say
        var twice = double(n)  #@call
        return twice + 1  #@return
    func crash() -> void:
        fail("on purpose")  #@crash
"""


@pytest.mark.parametrize("thread", ["main", "worker"])
def test_each_debugger_has_its_own_language(debug_python, thread):
    port = free_port()
    client = debug_python(HOST, "--debugpy", str(port), files={"mod/main.gd": MOD})
    script, lines = client.debuggee.script.parent / "mod" / "main.gd", client.debuggee.lines
    script_lines = labelled_lines(script)
    debugpy = attach_to_debugpy(port)
    assert debugpy.set_breakpoints("play", path=client.path)[0]["verified"]
    debugpy.ask("configurationDone")
    client.ask("add_breakpoint", path=str(script), line=script_lines["say"])
    client.debuggee.type(thread)
    client.ask("start")

    def stop_in_debugpy(reason):
        stop = debugpy.event("stopped")
        assert stop["reason"] == reason
        return stop["threadId"], debugpy.stack(stop["threadId"])

    def script_line():
        client.stop()
        return client.stack()[0]["line"]

    ident, stack = stop_in_debugpy("breakpoint")
    assert stack[0]["line"] == lines["play"]
    assert client.threads()[1]["state"] == "native"  # We answer during its stop.
    debugpy.ask("continue", threadId=ident)
    assert script_line() == script_lines["say"]
    assert client.functions()[:2] == ["play", "play"]

    client.ask("step")  # That host function is all C, so there is nowhere for debugpy to stop.
    assert script_line() == script_lines["call"]
    client.ask("step")
    ident, stack = stop_in_debugpy("step")
    assert [each["name"] for each in stack[:2]] == ["double", "play"]
    assert stack[0]["line"] == lines["double"]
    assert debugpy.ask("evaluate", expression="n", frameId=stack[0]["id"])["result"] == "4"
    debugpy.ask("stepOut", threadId=ident)
    assert script_line() == script_lines["return"]

    client.ask("continue")
    ident, stack = stop_in_debugpy("exception")
    assert (stack[0]["name"], stack[0]["line"]) == ("fail", lines["fail"])
    debugpy.ask("continue", threadId=ident)
    assert script_line() == script_lines["crash"]
    assert client.finish() == 0
    debugpy.close()
    assert client.debuggee.stdout == "playing\n9\nKeyError\n"


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = scriptdbg("run", "--debugpy", port, write_script(tmp_path / "a.py", "print(1)"))
    assert (result.returncode, result.stdout) == (2, "")
    assert f"debugpy cannot listen on 127.0.0.1:{port}" in result.stderr


def test_a_pause_in_debugpy_never_catches_a_thread_with_a_lock_of_ours(debug_python):
    port = free_port()
    client = debug_python("while True:\n    print('x')", "--debugpy", str(port))
    debugpy = attach_to_debugpy(port)
    debugpy.ask("configurationDone")
    client.ask("start")
    client.wait_for_print("x")
    ident = debugpy.ask("threads")["threads"][0]["id"]
    for _ in range(25):
        debugpy.ask("pause", threadId=ident)
        debugpy.event("stopped")
        client.forget("output")
        assert client.threads()
        debugpy.ask("continue", threadId=ident)
    debugpy.close()
