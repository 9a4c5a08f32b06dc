"""A Python program's console, as a client uses it."""

import pytest

from tests.support.wire import until

GAME = """
    import sys, threading, time
    from scriptdbg import game, live

    def spawn(kind, count, tags):
        live.say(f"spawning {kind}", "world", color="green")
        live.emit("spawned", count)
        return f"{count} {kind} {tags} on {threading.current_thread().name}"

    def flood(count):
        for number in range(count):
            live.say(f"line {number}", "noise", 5)

    def hang():
        while True:
            pass

    modes = []
    live.set_command("spawn [kind] [count=1] [tags*]", spawn, "Adds some.", lambda *_: ["orc"])
    live.set_command("flood [count=1]", flood)
    live.set_command("fail", lambda: {}["key"])  #@fail
    live.set_command("hang", hang)
    live.set_command("mode [next:block|stop|misuse]", modes.append)
    live.say("ready", verbosity=0)
    print("ready", flush=True)
    while True:
        game.poll()
        match modes and modes.pop():
            case "block":
                print("blocked", flush=True)
                input()
            case "stop":
                live.say("last words")
                modes.clear()  #@stop
            case "misuse":
                for _ in range(3):
                    live.set_command("spawn [kind", spawn)  #@pattern
                    live.emit("spawned", float("nan"))  #@nan
                live.say("survived")
        time.sleep(0.001)
"""


@pytest.fixture
def client(debug_python):
    client = debug_python(GAME)
    client.set_breakpoints("stop")
    client.ask("start")
    client.debuggee.wait_for_stdout("ready")
    return client


def run(client, line):
    return client.ask("console:run", line=line, timeout=60).text


def news(client):
    """All that has come since it was last asked."""
    batches = client.heard("console_messages")
    client.log.clear()
    return [each for batch in batches for each in batch.messages], sum(it.dropped for it in batches)


def texts(client):
    return [(each["text"], each["count"]) for each in news(client)[0]]


def test_commands_run_on_main_and_their_messages_come_first(client):
    client.ask("watch_console", filter={}, history=True)
    assert texts(client) == [("ready", 1)]
    client.ask("tie_event", name="spawned", text="+{value}")
    assert run(client, "spawn orc 2 big") == "2 orc ['big'] on MainThread"
    said, tied = news(client)[0]
    assert (said["channel"], said["color"], said["thread"]) == ("world", "green", 1)
    assert (tied["text"], tied["channel"]) == ("+2", "events")
    run(client, "spawn orc 2")
    assert [(it["message_id"], it["count"]) for it in news(client)[0]] == [(2, 2), (3, 2)]

    listed = {each["pattern"]: each for each in client.ask("get_commands").commands}
    assert listed["spawn [kind] [count=1] [tags*]"]["help"] == "Adds some."
    assert until(lambda: client.ask("complete_command", line="spawn o").words) == ["orc"]
    failure = client.refusal("console:run", line="fail", timeout=60)
    assert failure.code == "script_error"
    assert failure.message.endswith(f"main.py:{client.debuggee.lines['fail']})")

    run(client, "flood 1500")
    messages, dropped = news(client)
    assert (len(messages) + dropped, messages[-1]["text"]) == (1500, "line 1499")
    client.ask("watch_console", filter={"verbosity": 4})
    run(client, "flood 3")
    run(client, "mode stop")
    client.stop()
    assert texts(client) == [("last words", 1)]
    assert run(client, "spawn bat") == "1 bat [] on MainThread"
    history = client.ask("get_console", filter={"muted": ["noise"]}, count=2)
    assert [each["text"] for each in history.messages] == ["spawning bat", "+1"]
    assert history.channels == ["events", "game", "noise", "world"]
    client.ask("continue")

    run(client, "mode misuse")
    until(lambda: client.ask("get_console", filter={"text": "survived"}).messages)
    client.do("break")
    entries = [entry for batch in client.heard("output") for entry in batch.entries]
    pattern, nan = (each["text"] for each in entries if each["kind"] == "error")
    assert pattern.startswith("the pattern 'spawn [kind' is bad")
    assert pattern.endswith(f"main.py:{client.debuggee.lines['pattern']})")
    assert "not NaN" in nan
    assert nan.endswith(f"main.py:{client.debuggee.lines['nan']})")


@pytest.mark.slow
def test_a_main_that_does_not_come_and_a_command_that_does_not_end(client):
    other = client.debuggee.attach()
    other.ask("tie_event", name="spawned", text="tied")
    assert other.refusal("tie_event", name="a", text="b", color="mauve").code == "bad_request"
    hung = client.refusal("console:run", line="hang", timeout=60)
    assert (hung.code, "main.py:" in hung.message) == ("timeout", True)

    run(client, "mode block")
    client.debuggee.wait_for_stdout("blocked")
    wrong = client.refusal("console:run", line="spwan orc", timeout=600)
    assert (wrong.code, "spawn [kind]" in wrong.message) == ("bad_request", True)
    assert "withdrawn" in client.refusal("console:run", line="spawn orc", timeout=0.01).message
    completed = client.ask("complete_command", line="spawn o")
    assert (completed.words, len(completed.patterns)) == ([], 1)
    client.debuggee.type()
    assert run(client, "flood 0") == ""
    assert not client.ask("get_console", filter={"channels": ["world"]}).messages

    def is_untied():
        before = client.ask("get_console", filter={"text": "tied"}).messages
        run(client, "spawn orc")
        return client.ask("get_console", filter={"text": "tied"}).messages == before

    assert not is_untied()
    other.close()
    until(is_untied)
