"""Mods under the debugger, over the wire."""

import subprocess
import sys

from scriptdbg_protocol.targets import read_records
from tests.support.debuggee import labelled_lines, write_script
from tests.support.wire import HANG_SECONDS, Wire, until

HOST = """
    def bonus(n):
        extra = mod.call("half", n)  #@bonus
        return extra + 1  #@bonus_end

    def spin():
        while True:
            pass

    mods = Mods({"bonus": bonus, "spin": spin}, budget=100_000)
    mod = mods.load(MOD)
    for n in 10, 20, 30:
        score = mod.call("score", n)  #@call
        print(score)  #@print
"""
MOD = """
    var total := 0

    func score(n):
        total += bonus(n)  #@score
        return total  #@score_end

    func half(n):
        var result = n / 2  #@half
        return result  #@half_end
"""


def test_one_stack_has_both_languages_and_each_frame_evaluates_in_its_own(debug_mod):
    session = debug_mod(HOST, MOD)
    session.break_at("bonus", condition="False")
    session.run_to("half_end", condition="n == 20 and bonus(2) == 2")
    assert session.labels() == ["half_end", "bonus", "score", "call"]
    assert [each["language"] for each in session.stack()] == ["gdscript", "python"] * 2
    assert len(session.threads()) == 1
    assert session.locals() == {"n": "20", "result": "10"}
    assert session.evaluate("[n] * 2", frame=1) == "[20, 20]"
    assert session.evaluate("str(total).pad_zeros(2)", frame=2) == '"06"'
    assert session.evaluate("mod.call('half', 8)", frame=3) == "4"
    assert session.evaluate("bonus(8)") == "5"
    failure = session.refusal("evaluate", frame=0, expression="bonus()")
    assert "raised TypeError" in failure.message
    assert session.refusal("evaluate", frame=0, expression="spin()", timeout=0.1).code == "timeout"
    session.ask("set_variable", frame=0, name="result", value="100")
    assert session.finish() == 0
    assert session.debuggee.stdout.split() == ["6", "107", "123"]


def test_steps_cross_both_ways(debug_mod):
    session = debug_mod(HOST, MOD)
    session.run_to("call", temporary=True)
    assert session.trail(*["step"] * 7) == [
        *("score", "bonus", "half", "half_end", "bonus_end", "score_end", "print"),
    ]
    session.break_at("half", temporary=True)
    assert session.trail("continue", "out", "out", "out") == [
        *("half", "bonus_end", "score_end", "print"),
    ]
    session.break_at("score", temporary=True)
    assert session.trail("continue", "next", "next") == ["score", "score_end", "print"]
    assert session.finish() == 0


def test_stepping_over_passes_the_other_language_and_follows_an_await(debug_mod):
    session = debug_mod(
        """
        mods = Mods()
        mod = mods.load(MOD)
        mod.call("wait")  #@first
        mod.call("wait")  #@second
        for _ in range(5):
            mods.frame(0.5)  #@frame
        """,
        """
        extends Node
        func wait():
            await get_tree().create_timer(1).timeout  #@await
            print("woke")  #@woke
        """,
    )
    session.run_to("first")
    assert session.trail("next", "step", "next") == ["second", "await", "woke"]
    assert session.labels() == ["woke", "frame"]
    assert session.finish() == 0
    assert session.printed() == ["woke", "woke"]


def test_errors_and_overruns_stop_in_the_script_and_then_reach_the_host(debug_mod):
    session = debug_mod(
        """
        mod = Mods({"fail": lambda: {}["key"]}, budget=1000).load(MOD)
        for method in "bad", "endless":
            try:
                mod.call(method)  #@call
            except ModError as error:
                print(type(error).__name__)  #@caught
        """,
        """
        func bad():
            fail()  #@bad
        func endless():
            while true: pass  #@endless
        """,
    )
    stop = session.do("start")
    assert (stop.reason, session.labels()) == ("error", ["bad", "call"])
    assert "KeyError" in stop.text
    assert "budget" in session.do("continue").text
    assert session.labels() == ["endless", "call"]
    session.do("next")
    assert session.stack()[0]["language"] == "python"
    assert session.finish() == 0
    assert session.debuggee.stdout.split() == ["ModError", "BudgetExceeded"]


def test_a_mods_threads_and_the_hosts_are_one_list(debug_mod):
    session = debug_mod(
        """
        def report():
            pass  #@report

        mod = Mods({"report": report}).load(MOD)
        mod.call("start")
        caller = threading.Thread(target=lambda: mod.call("contend"))  #@caller
        caller.start()
        caller.join()
        print(mod.call("join"))
        """,
        """
        var thread := Thread.new()
        var mutex := Mutex.new()
        var locked := Semaphore.new()
        var contending := Semaphore.new()
        func start():
            thread.start(work)
            locked.wait()
        func work():
            mutex.lock()
            locked.post()
            contending.wait()
            report()  #@work
            mutex.unlock()
            return "done"
        func contend():
            contending.post()
            mutex.lock()  #@contend
        func join(): return thread.wait_to_finish()
        """,
    )
    session.ask("set_mode", mode="run")
    session.run_to("report")
    assert session.labels() == ["report", "work"]
    rows = session.wait_for_states({2: "focused", 3: "blocked"})
    assert (rows[2]["name"], rows[3]["waiting_on"]) == ("work", "mutex, held by thread 2")
    session.ask("set_mode", mode="barrier")
    assert session.labels(rows[3]["tid"]) == ["contend", "caller"]
    assert session.finish() == 0
    assert session.debuggee.stdout == "done\n"


def test_a_wait_through_a_stop_costs_no_budget(debug_mod):
    session = debug_mod(
        """
        print(Mods({"wait": input}, budget=1000).load(MOD).call("f"))
        """,
        """
        func work():
            pass  #@work
        func f():
            Thread.new().start(work)
            wait()
            OS.delay_msec(20)
            return "done"
        """,
    )
    session.ask("set_mode", mode="run")
    session.run_to("work")
    session.debuggee.type()
    session.wait_for_print("done")
    assert session.finish() == 0


def test_breakpoints_follow_reloads_and_cover_every_load_of_a_file(debug_mod):
    session = debug_mod(
        """
        mods = Mods()
        first, second = mods.load(MOD), mods.load(MOD)
        first.call("f", "first")
        second.call("f", "second")
        second.unload()
        for step in "new", "still new":
            try:
                first.reload()
            except ModError:
                pass
            first.call("f", step)
        """,
        "func f(step):\n\treturn 1  #@f",
    )
    session.ask("set_break_on_error", enabled=False)
    session.ask("add_breakpoint", path="main.gd", line=2)
    assert session.do("start") and session.evaluate("step") == '"first"'
    assert session.do("continue") and session.evaluate("step") == '"second"'
    new = write_script(session.mod_path, "func f(step):\n\n\treturn 2  #@f").read_text()
    assert session.trail("continue") == ["f"]
    write_script(session.mod_path, "func f(step):\n\treturn 3\nfunc _init(): assert(false)")
    session.do("continue")
    assert (session.evaluate("step"), session.stack()[0]["line"]) == ('"still new"', 3)
    assert session.ask("get_source", path="res://main.gd").text == new
    assert session.finish() == 0


def attach(pid):
    record = until(lambda: next((each for each in read_records() if each.pid == pid), None))
    wire = Wire(record.address)
    wire.ask("hello", protocol=1, token=record.token)
    return wire


def stack_at_stop(wire):
    wire.expect("debug_enter_thread")
    frames = wire.ask("get_stack_dump").frames
    return [each["function"] for each in frames if not each.get("library")]


def test_a_debugger_that_starts_late_finds_running_mods_and_what_the_game_registered(tmp_path):
    mod = write_script(
        tmp_path / "mod.gd",
        """
        var going := true
        var gate := Semaphore.new()
        var thread := Thread.new()
        func _init():
            EngineDebugger.register_message_capture("mod", func(name, data): gate.post())
            thread.start(sleeper)
        func sleeper():
            gate.wait()
            going = false  #@woke
        func spin():
            started()
            while going: pass
        """,
    )
    host = f"""
        import sys, threading, scriptdbg
        from scriptdbg import game
        from scriptdbg_vm import Mods
        sys.setswitchinterval(1e-5)  # Or the spinner would slow the debugger's start.
        started = threading.Event()
        game.set_capture("game", lambda name, data: None)
        mods = Mods({{"started": started.set}})
        mod = mods.load({str(mod)!r})
        def call(): mod.call("spin")
        caller = threading.Thread(target=call)
        caller.start()
        started.wait()
        scriptdbg.listen()
        while caller.is_alive():
            caller.join(0.005)
            mods.frame()
    """
    with subprocess.Popen([sys.executable, write_script(tmp_path / "host.py", host)]) as process:
        try:
            wire = attach(process.pid)
            wire.ask("game:ping", data=[])
            woke = labelled_lines(mod)["woke"]
            wire.ask("add_breakpoint", path="mod.gd", line=woke + 3, temporary=True)
            assert stack_at_stop(wire) == ["spin", "call"]
            wire.ask("continue")
            wire.ask("add_breakpoint", path="mod.gd", line=woke)
            wire.ask("mod:open", data=[])
            assert stack_at_stop(wire) == ["sleeper"]
            wire.close()
            assert process.wait(HANG_SECONDS) == 0
        finally:
            process.kill()


def test_a_client_that_comes_during_a_call_sees_all_of_it_and_can_pause(launch_python):
    debuggee = launch_python(
        """
        import os
        from scriptdbg_vm import Mods
        def ask():
            os.write(1, b"asking")
            os.read(0, 1)
        Mods({"ask": ask}).load(os.path.dirname(__file__)).call("f")
        """,
        files={"main.gd": "func f():\n\task()\n\tvar going := true\n\twhile going: pass"},
        wait=False,
    )
    until(lambda: debuggee.stdout)
    client = debuggee.attach()
    client.do("break")
    assert client.functions() == ["ask", "f", "<module>"]
    client.ask("add_breakpoint", path="main.gd", line=3, temporary=True)
    client.ask("continue")
    debuggee.type()
    client.stop(reason="breakpoint")
    client.do("next")
    client.ask("continue")
    client.do("break")
    client.ask("set_variable", frame=0, name="going", value="false")
    assert client.finish() == 0


FORKING = """
    mod = Mods({"fork": os.fork, "wait": input}).load(MOD)
    if child := mod.call("f"):
        sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os._exit(7)
"""
FORKED = """
    func f():
        var child = fork()
        if child == 0:
            print(EngineDebugger.is_active())
            wait()
            pass  #@child
        return child
"""


def test_a_forks_child_leaves_the_debugger(debug_mod):
    session = debug_mod(FORKING, FORKED)
    session.break_at("child")
    session.ask("start")
    session.debuggee.type()
    assert session.exit_code() == 7
    assert session.debuggee.stdout == "false\n"


def test_a_followed_child_takes_its_mods_to_its_own_debugger(debug_mod):
    session = debug_mod(FORKING, FORKED, "--follow-forks")
    session.ask("start")
    parent = session.debuggee.process.pid
    child = attach(until(lambda: next((r.pid for r in read_records() if r.pid != parent), None)))
    child.ask("add_breakpoint", path="main.gd", line=labelled_lines(session.mod_path)["child"])
    session.debuggee.type()
    assert stack_at_stop(child) == ["f", "<module>"]
    child.close()
    assert session.exit_code() == 7
    assert session.debuggee.stdout == "true\n"
