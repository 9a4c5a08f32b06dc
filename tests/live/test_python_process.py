"""The instruments come into a Python process before its debugger, and stay after it."""

import os
import subprocess
import sys

import pytest

from tests.support.debuggee import SCRIPTDBG, write_script
from tests.support.wire import HANG_SECONDS

SHADOWED = ("statistics", "console", "difflib", "token", "textwrap")


@pytest.mark.parametrize(
    "command",
    [[sys.executable], pytest.param([*SCRIPTDBG, "run"], marks=pytest.mark.slow)],
    ids=["python", "run"],
)
def test_a_program_may_have_modules_of_the_same_names(tmp_path, command):
    for name in SHADOWED:
        write_script(tmp_path / f"{name}.py", "IS_OWN = True")
    source = f"""
        import scriptdbg
        from scriptdbg import live
        live.set_command("spawn [kind]", lambda kind: kind)
        print("spawn [kind]" in live.run_command("spwan orc"))
        print(all(__import__(name).IS_OWN for name in {SHADOWED}))
        scriptdbg.listen()
        print(live.run_command("spawn orc"))
    """
    words = [*command, write_script(tmp_path / "main.py", source)]
    result = subprocess.run(words, capture_output=True, text=True, timeout=HANG_SECONDS)
    assert (result.stdout, result.stderr) == ("True\nTrue\norc\n", "")


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_no_dead_debugger_can_be_reached_from_them(debug_python):
    client = debug_python("""
        import gc, os, types
        from scriptdbg import game, live
        from scriptdbg.instruments.shared import instruments
        from scriptdbg.process import serving

        def way_to_a_debugger():
            seen, to_do = {}, [(instruments, "")]
            for each, way in to_do:
                way += f" {type(each).__name__}"
                if type(each).__name__ == "Debugger":
                    return way
                if id(each) not in seen and not isinstance(each, type | types.ModuleType):
                    seen[id(each)] = each
                    is_function = isinstance(each, types.FunctionType)
                    held = each.__closure__ or () if is_function else gc.get_referents(each)
                    to_do += [(it, way) for it in held]

        def use():
            with live.section("frame"):
                live.emit("hp", 1)
            live.say("hello")
            live.graph("threads")
            game.poll()

        use()
        print("parent", bool(way_to_a_debugger()), flush=True)
        if not os.fork():
            use()
            print("child", way_to_a_debugger(), flush=True)
            os._exit(0)
        os.wait()
        serving._stop(0)  # As at exit.
        use()
        print("after", way_to_a_debugger())
    """)
    client.ask("set_profiling", sections=True, functions=True)
    client.ask("watch_series", names=["hp", "threads", "connection/bytes_in"], span="second")
    client.ask("log_debug_events", names=[""])
    client.ask("watch_console")
    client.ask("start")
    assert client.exit_code() == 0
    assert client.debuggee.stdout == "parent True\nchild None\nafter None\n"
