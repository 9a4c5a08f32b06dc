"""Steps through Python: statements, calls, libraries, generators, coroutines and threads."""

import pytest


def test_steps_go_into_over_and_out_of_calls(debug_python):
    client = debug_python("""
        def double(n):
            result = n * 2  #@body
            return result  #@return

        a = double(1)  #@first
        b = double(a)  #@second
        c = double(b)  #@third
        print(c)  #@end
    """)
    client.run_to("first")
    trail = client.trail("next", "step", "next", "next", "step", "out")
    assert trail == ["second", "body", "return", "third", "body", "end"]
    assert client.finish() == 0
    assert client.debuggee.stdout == "8\n"


def test_a_program_can_stop_on_entry(debug_python):
    client = debug_python("""
        '''A docstring.'''
        import os
    """)
    assert client.do("start", stop_on_entry=True).reason == "entry"
    assert [(each["function"], each["line"]) for each in client.stack()] == [("<module>", 1)]


def test_each_statement_is_one_step_however_python_reports_it(debug_python):
    client = debug_python("""
        import threading
        def work(lock):
            total = abs(  #@call
                1,  #@argument
            )
            with lock:  #@with
                squares = [n * n for n in range(3)]  #@comprehension
            total = sum(n for n in squares)  #@generator
            class Local:  #@class
                pass  #@class_body
            for n in range(2):  #@for
                total += n  #@pass
            while total > 5:  #@while
                total -= 1  #@shrink
            try:  #@try
                return total  #@return
            finally:
                total = 0  #@finally
        work(threading.Lock())
        print("end")  #@end
    """)
    client.run_to("call")
    expected = """argument with comprehension generator class class_body for pass for pass for
        while shrink while try return finally end""".split()  # noqa: SIM905
    assert client.trail(*["step"] * len(expected)) == expected


def test_next_stays_in_its_own_call_of_a_recursive_function(debug_python):
    client = debug_python("""
        def count(n):
            below = count(n - 1) if n else 0  #@call
            return below + 1  #@return
        count(5)
    """)
    client.run_to("call", condition="n == 3")
    assert client.trail("next") == ["return"]
    assert client.locals() == {"n": "3", "below": "3"}


def test_a_step_follows_an_exception_to_its_handler(debug_python):
    client = debug_python("""
        def fail():
            raise KeyError("k")  #@raise
        def middle():
            fail()
        try:
            middle()
        except KeyError:  #@except
            print("caught")  #@handler
    """)
    client.run_to("raise")
    assert client.trail("next", "next") == ["except", "handler"]


LIBRARY_CALLS = """
    import json, re
    def shout(found):
        return found[0].upper()  #@callback
    text = json.dumps([1])  #@dumps
    text = re.sub("a", shout, "banana", count=1)  #@sub
    print(text)  #@end
"""


def test_library_code_is_stepped_over_but_its_callbacks_are_not(debug_python):
    client = debug_python(LIBRARY_CALLS)
    client.run_to("dumps")
    assert client.trail("step", "step") == ["sub", "callback"]
    assert [(each["function"], each["library"]) for each in client.stack()] == [
        ("shout", False),
        ("sub", True),
        ("<module>", False),
    ]
    assert client.trail("step") == ["end"]


def test_library_code_is_entered_when_asked_for(debug_python):
    client = debug_python(LIBRARY_CALLS)
    client.run_to("dumps")
    client.ask("set_step_into_libraries", enabled=True)
    client.do("step")
    assert client.functions() == ["dumps", "<module>"]
    assert client.trail("out") == ["sub"]


def test_a_step_from_a_breakpoint_in_a_library_goes_on_there(debug_python):
    client = debug_python(LIBRARY_CALLS)
    client.ask("add_breakpoint", function="json.dumps", temporary=True)
    client.do("start")
    line = client.stack()[0]["line"]
    client.do("next")
    assert client.functions() == ["dumps", "<module>"]
    assert client.stack()[0]["line"] > line
    assert client.trail("out") == ["sub"]


GENERATOR = """
    def numbers():
        yield 1  #@one
        yield 2  #@two
    def consume():
        for n in numbers():  #@for
            print(n)  #@use
            if n == LAST:
                break
    LAST = int(input())
    consume()
    print("end")  #@end
"""


@pytest.mark.parametrize(
    ("last", "commands", "expected"),
    [
        (2, ["next"], ["two"]),
        (2, ["step"], ["use"]),
        (2, ["out"], ["use"]),
        (9, ["next", "next"], ["two", "end"]),
    ],
)
def test_next_stays_in_a_generator_and_the_rest_go_to_its_consumer(
    debug_python, last, commands, expected
):
    client = debug_python(GENERATOR)
    client.debuggee.type(str(last))
    client.run_to("one")
    assert client.trail(*commands) == expected


def test_a_step_is_not_lost_in_a_generator_that_nobody_resumes(debug_python):
    client = debug_python("""
        def numbers():
            yield 1  #@one
            yield 2
        def first(items):
            return next(items)
        kept = numbers()
        first(kept)
        print("end")  #@end
    """)
    client.run_to("one")
    assert client.trail("next") == ["end"]


@pytest.mark.parametrize("command", ["next", "step"])
def test_a_step_crosses_an_await_while_other_tasks_run(debug_python, command):
    client = debug_python("""
        import asyncio
        async def worker(name, mine, theirs):
            theirs.set()
            await mine.wait()  #@await
            print(name)  #@after
        async def main():
            a, b = asyncio.Event(), asyncio.Event()
            await asyncio.gather(worker("first", a, b), worker("second", b, a))
        asyncio.run(main())
    """)
    client.run_to("await", temporary=True)
    assert client.trail(command) == ["after"]
    assert client.evaluate("name") == "'first'"
    assert "second" in client.printed()


@pytest.mark.parametrize(
    "wait",
    [
        "await asyncio.create_task(child())",
        "await asyncio.gather(child())",
        "await asyncio.wait([asyncio.create_task(child())])",
        "await asyncio.shield(child())",
    ],
)
def test_the_awaiter_of_a_task_is_shown_and_stepped_out_to(debug_python, wait):
    client = debug_python(f"""
        import asyncio
        async def child():
            await asyncio.sleep(0)
            return 1  #@child
        async def parent():
            {wait}  #@wait
            print("back")  #@back
        asyncio.run(parent())
    """)
    client.run_to("child")
    own = [(it["function"], it["awaiting"]) for it in client.stack() if not it["library"]]
    assert own == [("child", False), ("<module>", False), ("parent", True)]
    assert client.trail("out") == ["back"]


@pytest.mark.parametrize(
    ("library", "block", "start", "run"),
    [
        ("asyncio", "asyncio.TaskGroup()", "create_task(child())", "run(parent())"),
        ("trio", "trio.open_nursery()", "start_soon(child)", "run(parent)"),
    ],
)
def test_a_task_in_a_group_shows_its_parent(debug_python, library, block, start, run):
    client = debug_python(f"""
        import {library}
        async def child():
            await {library}.sleep(0)
            return 1  #@child
        async def parent():
            async with {block} as group:
                group.{start}
            print("back")  #@back
        {library}.{run}
        print("end")  #@end
    """)
    client.run_to("child")
    awaiting = [it["function"] for it in client.stack() if it["awaiting"] and not it["library"]]
    assert awaiting == ["parent"]
    assert client.trail("next", "next") == ["back", "end"]
    assert client.finish() == 0


def test_a_step_off_the_end_of_a_thread_goes_to_its_joiner(debug_python):
    client = debug_python("""
        import threading
        def inner():
            input()
            print("inner")  #@last
        def outer():
            child = threading.Thread(target=inner)
            child.start()
            child.join()
            print("outer")  #@joined
        thread = threading.Thread(target=outer)
        thread.start()
        thread.join()
    """)
    client.set_breakpoints("last")
    client.ask("start")
    client.wait_for_waits({2: "join of thread 3"})
    client.debuggee.type()
    client.stop()
    assert client.do("next").tid == client.tid(2)
    assert client.label() == "joined"


def test_run_to_a_line_in_a_loop_that_is_under_way(debug_python):
    client = debug_python("""
        for n in range(10):
            m = n  #@body
            if n == 7:
                print(n)  #@goal
    """)
    client.run_to("body", temporary=True)
    client.do("run_to", path=client.path, line=client.debuggee.lines["goal"])
    assert (client.label(), client.evaluate("n")) == ("goal", "7")


def test_a_step_off_the_end_of_the_program_lets_it_exit(debug_python):
    client = debug_python("print('only')  #@only")
    client.run_to("only")
    client.ask("next")
    assert client.exit_code() == 0
