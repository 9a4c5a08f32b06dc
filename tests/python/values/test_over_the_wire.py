"""Values and evaluation in a real target, as a client meets them."""


def test_scopes_paging_evaluation_and_setting(debug_python):
    client = debug_python("""
        import os
        TABLE = dict.fromkeys(range(200_000))
        class Shop:
            def __init__(self):
                self.__stock = [1, 2]
            @property
            def worth(self):
                print("getter")
                return 3
            def sell(self, price):
                odd = "\\udc80"
                print(price, self.__stock, len(TABLE))  #@sell
        def main():
            shop, visits = Shop(), 0
            shop.sell(5)
            print(visits)
        main()
    """)
    client.run_to("sell")
    found = client.variables()
    assert {name: (each.scope, each.value[:30]) for name, each in found.items()} == {
        "self": ("local", "<Shop _Shop__stock=[1, 2]>"),
        "price": ("local", "5"),
        "odd": ("local", r"'\udc80'"),
        "_Shop__stock": ("member", "[1, 2]"),
        "worth": ("member", "<not run>"),
        "TABLE": ("global", "{0: None, 1: None, 2: None, 3:"),
    }
    page = client.ask("get_children", ref=found["TABLE"].ref, start=199_998, count=5)
    assert (page.total, [each["name"] for each in page.children]) == (200_000, ["199998", "199999"])
    assert client.evaluate("[n * price for n in self.__stock]") == "[5, 10]"
    assert client.evaluate("kept = self.worth; TABLE = {}") == "None"
    assert client.ask("set_variable", frame=0, name="price", value="kept + 1").value == "4"
    assert client.ask("set_variable", frame=0, name="self.__stock[0]", value="9").value == "9"
    assert client.ask("set_variable", frame=1, name="visits", value="kept").value == "3"
    for text, why in ("raise SystemExit(2)", "SystemExit: 2"), ("price +", "SyntaxError"):
        assert why in client.refusal("evaluate", frame=0, expression=text).message
    assert client.finish() == 0
    assert client.debuggee.stdout == "getter\n4 [9, 2] 0\n3\n"


def test_hostile_reprs_end_no_stop_and_harm_nothing(debug_python):
    client = debug_python("""
        import threading
        lock = threading.Lock()
        class Locked:
            def __repr__(self):
                lock.acquire()
                try:
                    return "free"
                finally:
                    lock.release()
        class Exits:
            def __repr__(self):
                raise SystemExit  #@repr
        def main():
            many, exits = [Locked() for _ in range(500)], Exits()
            with lock:
                a = 1  #@held
                b = 2
            print(many[0], threading.active_count())
        main()
    """)
    client.run_to("held", "repr")
    found = client.variables(scope="local")
    assert found["exits"].value.startswith("<repr() raised SystemExit> <Exits at 0x")
    page = client.ask("get_children", ref=found["many"].ref, count=500).children
    assert [each["value"][:20] for each in page] == ["<repr() is too slow>"] * 500
    client.do("next")
    assert "too slow" in client.locals()["many"]
    assert list(client.threads()) == [1]
    assert client.finish() == 0
    assert client.debuggee.stdout == "free 1\n"


def test_an_endless_evaluation_is_ended_and_the_program_goes_on(debug_python):
    client = debug_python("""
        import time
        def retry():
            print("trying", flush=True)
            while True:
                try:
                    time.sleep(0.001)
                except Exception:
                    pass
        n = 1  #@stop
        print(sum(range(100_000)))
    """)
    client.run_to("stop")
    asked = client.send("evaluate", frame=0, expression="retry()", timeout=60)
    client.debuggee.wait_for_stdout("trying")
    client.ask("cancel", request=asked)
    assert client.expect("error", re=asked).code == "cancelled"
    client.wait_for_states({1: "focused"})
    for endless in "while True: pass", "retry()":
        assert (
            client.refusal("evaluate", frame=0, expression=endless, timeout=0.1).code == "timeout"
        )
        client.wait_for_states({1: "focused"})
    assert client.evaluate("1 + 1") == "2"
    client.do("next")
    assert client.finish() == 0
    assert client.debuggee.stdout.endswith("4999950000\n")
    assert client.debuggee.stderr == ""


def test_an_evaluation_that_waits_in_c_leaves_its_thread_native_until_it_returns(debug_python):
    client = debug_python("""
        import operator, os
        n = 1  #@stop
        print("end")
    """)
    client.run_to("stop")
    # All in C: `input` runs Python between its prompt and its wait, where a cancel could land.
    ask = "list(map(operator.call, (os.write, os.read), (1, 0), (b'asked ', 1)))"
    asked = client.send("evaluate", frame=0, expression=ask, timeout=60)
    client.debuggee.wait_for_stdout("asked")
    client.ask("cancel", request=asked)
    assert "cannot be interrupted" in client.expect("error", re=asked).message
    client.wait_for_states({1: "native"})
    client.debuggee.type()
    client.wait_for_states({1: "focused"})
    assert client.finish() == 0
    assert (client.debuggee.stdout, client.debuggee.stderr) == ("asked end\n", "")


def test_a_stop_undoes_no_write_to_a_shared_variable(debug_python):
    client = debug_python("""
        import sys, threading
        def main():
            shared, own = "old", 0
            def change():
                nonlocal shared
                sys.stdin.readline()
                shared = "new"
                print("changed", flush=True)
            threading.Thread(target=change).start()
            own += 1  #@stop
            print(shared, own)
        main()
    """)
    client.ask("set_mode", mode="run")
    client.run_to("stop")
    assert client.locals()["shared"] == "'old'"
    assert client.evaluate("[shared for _ in 'a']") == "['old']"
    stack = "__import__('traceback').walk_stack(sys._getframe())"
    client.evaluate(f"[len(frame.f_locals) for frame, _ in {stack}]")
    client.debuggee.type()
    client.debuggee.wait_for_stdout("changed")
    client.ask("set_variable", frame=0, name="own", value="10")
    assert client.finish() == 0
    assert client.debuggee.stdout == "changed\nnew 11\n"


def test_what_was_looked_at_is_freed_on_time(debug_python):
    client = debug_python("""
        class Thing:
            def __repr__(self):
                raise ValueError(self)
            def __del__(self):
                print("freed")
        def main():
            for _ in range(2):
                thing = Thing()
                thing.part = 1
                del thing  #@stop
                print("after")
        main()
    """)
    client.run_to("stop")
    client.ask("get_children", ref=client.variables()["thing"].ref)
    client.do("continue")
    assert client.evaluate("[thing.part for _ in 'a']") == "[1]"
    client.refusal("evaluate", frame=0, expression="[thing.missing for _ in 'a']")
    client.refusal("evaluate", frame=0, expression="repr(thing)")
    assert client.finish() == 0
    assert client.debuggee.stdout == "freed\nafter\n" * 2
