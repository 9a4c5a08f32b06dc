"""A hung program may hold an import's lock, so no request may need a module that is not loaded."""


def test_no_request_of_the_live_tools_imports_anything(debug_python):
    client = debug_python("""
        import sys
        before = set(sys.modules)
        print("ready", flush=True)
        input()
        print("imported", sorted(set(sys.modules) - before))
    """)
    client.ask("start")
    client.wait_for_print("ready")
    client.ask("get_debug_events")
    client.ask("log_debug_events", names=["connection"])
    client.ask("watch_series", names=["threads"], span="second")
    client.ask("set_profiling", sections=True, functions=True)
    client.ask("get_profile")
    client.ask("watch_console", filter={})
    client.ask("complete_command", line="a")
    client.refusal("console:run", line="a")
    client.ask("take_readings", timeout=0.01)
    client.debuggee.type()
    assert client.exit_code() == 0
    assert client.debuggee.stdout == "ready\nimported []\n"
