"""Floods in both directions. Control traffic gets through, and what is dropped is counted."""

from scriptdbg.server.session import MAX_WAITING
from tests.support import samples
from tests.support.wire import DISCARDABLE, MAIN, OTHER, frame, until

FLOOD = 2000
ROOM = MAX_WAITING[MAIN]


def test_a_flood_on_main_and_discardable_while_main_is_native(debug):
    client = debug(samples.NATIVE_MAIN)
    client.ask("start")
    client.wait_for_states({1: "native"})
    on_main = [client.send("game:n", data=[n]) for n in range(FLOOD)]
    flood = (frame(DISCARDABLE, "game:n", {"data": [-n]}) for n in range(1, FLOOD + 1))
    client.socket.sendall(b"".join(flood))

    client.set_breakpoints("tick")
    client.stop(is_main=False)
    assert (client.label(), client.evaluate("received")) == ("tick", "[]")
    refused = [client.expect(re=each) for each in on_main[ROOM:]]
    assert {(each.came_on, each.code) for each in refused} == {(MAIN, "busy")}
    dropped = 0
    while dropped < FLOOD - ROOM:
        dropped += client.expect("dropped", channel=DISCARDABLE, direction="in").count
    assert dropped == FLOOD - ROOM

    client.debuggee.type()
    assert {client.expect(re=each).kind for each in on_main[:ROOM]} == {"ok"}
    until(lambda: client.evaluate("received.size()") == str(2 * ROOM))
    newest = f"range({ROOM - FLOOD - 1}, {-FLOOD - 1}, -1)"
    assert client.evaluate(f"received.filter(func(n): return n >= 0) == range({ROOM})") == "true"
    assert client.evaluate(f"received.filter(func(n): return n < 0) == {newest}") == "true"
    assert client.finish() == 0


def test_a_dropped_request_with_an_id_still_gets_its_answer(debug):
    client = debug(samples.NATIVE_MAIN)
    client.ask("start")
    client.wait_for_states({1: "native"})
    ids = [client.send("game:n", channel=DISCARDABLE, data=[n]) for n in range(ROOM + 1)]
    assert client.expect(re=ids[0]).code == "busy"


def test_every_request_in_a_flood_on_other_is_answered_in_order(debug):
    client = debug(samples.JOINED_WORKER)
    client.run_to("done")
    count = MAX_WAITING[OTHER] * 3
    requests = (frame(OTHER, "get_stack_dump", {"id": -n}) for n in range(1, count + 1))
    client.socket.sendall(b"".join(requests))
    answers = []
    while len(answers) < count:
        if (message := client.expect()).get("re", 0) < 0:
            answers.append(message)
    served = [-each.re for each in answers if each.kind == "stack_dump"]
    assert served == sorted(served) and len(served) >= MAX_WAITING[OTHER]
    assert {each.code for each in answers if each.kind == "error"} <= {"busy"}
    assert client.finish() == 0


def test_a_print_flood_is_bounded_counted_and_ahead_of_the_stop(debug):
    client = debug("""
        extends Node
        func _ready():
            var padding := "x".repeat(1000)
            for i in 30000:
                print(i, " ", padding)
            breakpoint
    """)
    client.ask("start")
    until(lambda: client.debuggee.stdout_size() > 30_000 * 1000)  # Not reading, meanwhile.
    client.stop()
    numbers = [int(text.split()[0]) for text in client.printed()]
    dropped = sum(batch.dropped for batch in client.heard("output"))
    assert numbers == sorted(numbers) and numbers[-1] == 29_999
    assert dropped > 0 and len(numbers) + dropped == 30_000
    assert client.finish() == 0
    assert client.debuggee.stdout.count("\n") == 30_000


def test_a_client_that_paces_output_gets_a_stops_prints_and_holds_up_no_other(launch):
    debuggee = launch("""
        extends Node
        func flood(word):
            for n in 500:
                print(word, n)
        func _ready():
            flood("a")
            OS.read_string_from_stdin()
            push_warning("rare")
            flood("b")
            breakpoint
            flood("c")
    """)
    paced, other = debuggee.attach(), debuggee.attach()
    assert "negative" in paced.refusal("allow_output", entries=-1).message
    paced.ask("allow_output", entries=0)
    paced.ask("start")
    other.wait_for_print("a499")
    paced.ask("get_threads")
    assert not paced.heard("output")

    def flood(word, first=0):
        return [f"{word}{n}" for n in range(first, 500)]

    paced.ask("allow_output", entries=300)
    assert (paced.expect("output").dropped, paced.printed()) == (200, flood("a", 200))
    debuggee.type()
    paced.stop()
    assert paced.printed()[300:] == ["rare", *flood("b", 301)]
    paced.ask("continue")
    paced.read_to_end()
    assert paced.printed()[500:] == flood("c", 300)
    assert [each.dropped for each in paced.heard("output")] == [200, 301, 300]
    other.read_to_end()
    assert other.printed() == [*flood("a"), "rare", *flood("b"), *flood("c")]


def test_output_carries_its_thread_and_frame(debug):
    client = debug("""
        extends Node
        var frames := 0
        func _process(delta):
            frames += 1
            if frames == 3:
                var worker := Thread.new()
                worker.start(work)
                worker.wait_to_finish()
                print("x".repeat(9000000))
                get_tree().quit()
        func work():
            print("\\u001b[31mred")
            push_warning("careful")  #@warning
    """)
    client.ask("start")
    client.exit_code()
    worker = client.expect("thread_info", name="work").tid
    red, careful, long = client.output()
    assert red == {"tid": worker, "kind": "print", "text": "\x1b[31mred", "frame": 2}
    assert (careful["kind"], careful["stack"][0]["line"]) == (
        "warning",
        client.debuggee.lines["warning"],
    )
    assert long["text"].endswith("… (8934464 more characters)")


def test_a_client_that_stops_reading_is_disconnected_and_the_program_runs_on(debug):
    client = debug(samples.JOINED_WORKER + "    # " + "x" * 1_000_000 + "\n")
    client.run_to("body")
    client.socket.sendall(frame(OTHER, "get_source", {"path": "main.gd"}) * 80)
    assert (client.debuggee.wait(), client.debuggee.stdout) == (0, "result 6\n")


def test_messages_for_a_slow_client_are_dropped_and_counted_and_other_goes_first(debug):
    client = debug("""
        extends Node
        func _ready():
            var padding := "x".repeat(100000)
            for i in 400:
                EngineDebugger.send_message("game:bulk", [i, padding])
            print("sent")
            breakpoint
    """)
    client.ask("start")
    until(lambda: client.debuggee.stdout)
    client.stop()
    before_the_stop = len(client.heard("game:bulk"))
    dropped = client.expect("dropped", channel=MAIN, direction="out").count
    numbers = [client.expect("game:bulk").data[0] for _ in range(400 - dropped)]
    assert numbers == sorted(numbers)
    assert before_the_stop < len(numbers) < 400
