"""The same launches through debugpy's adapter and ours, held to the same expectations.

`either` marks each place where the two differ.
"""

import json
import re

import pytest

pytestmark = pytest.mark.slow

ORDERS = """
    import sys, threading
    class Order:
        def __init__(self, item, count):
            self.item, self.count = item, count
    def price(order):
        each = len(order.item)  #@price
        return each * order.count  #@priced
    def audit(total):
        print("total", total)  #@audit
    def work(items):
        go.acquire()
        total, sizes, names = 0, [1, 2.5, None], {"a": (1, 2)}
        order = Order("pear", 3)  #@order
        total += price(order)  #@call
        for n in range(6):  #@loop
            total += n  #@conditional
            items.append(n)  #@counted
            last = n  #@logged
        audit(total)  #@last
        print("to stderr", file=sys.stderr)
        results.append(total + order.count + sizes[0])
        done.release()
    results, go, done = [], threading.Lock(), threading.Lock()
    go.acquire(); done.acquire()
    threading.Thread(target=work, args=([],), name="packer").start()
    # On one line, so that main cannot park: debugpy loses stops while a second thread resumes.
    go.release(); done.acquire()  #@wait
    sys.exit(results[0] - 100)
"""
TOOL = """
    import json, os, sys
    def parse(text):
        return int(text)  #@parse
    def find(table, key):
        return table[key]  #@find
    def main():
        seen = [__name__, sys.argv[1:], os.getcwd(), os.environ["COLOUR"], os.getenv("UNWANTED")]
        print(json.dumps(seen))
        try:
            parse("ten")  #@try
        except ValueError:
            table = {"known": 1}  #@handler
        find(table, "missing")  #@fatal
    main()  #@main
"""
CROWD = """
    import threading
    def work(n):
        together.wait()
        seen.append(n)  #@hit
    together, seen = threading.Barrier(8), []
    threads = [threading.Thread(target=work, args=(n,), name=f"w{n}") for n in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    print(sorted(seen))
"""


@pytest.fixture(params=["debugpy", "scriptdbg"])
def adapter(request):
    return request.param


@pytest.fixture
def either(adapter):
    return lambda **expected: expected[adapter]


class Stop:
    """The next stop, as the user sees it."""

    def __init__(self, editor):
        event = editor.stop()
        self.reason, self.thread = event["reason"], event["threadId"]
        self.text, self.all_stopped = event.get("text"), event["allThreadsStopped"]
        frames = editor.stack(self.thread)
        self.frames = [frame["id"] for frame in frames]
        self.frame = self.frames[0]
        labels = {line: label for label, line in editor.lines.items()}
        self.stack = [f"{it['name']}:{labels.get(it['line'], it['line'])}" for it in frames]
        self.paths = {frame["source"]["path"] for frame in frames}
        self.summary = (self.reason, *self.stack)


def go(editor, command, stop):
    editor.ask(command, threadId=stop.thread)
    return Stop(editor)


def thread_names(editor):
    """Ours go on with a number and a state."""
    return {id: re.sub(r" #\d+ \[.*", "", name) for id, name in editor.threads().items()}


def shown(variables):
    """Without the groups and the `len()` that debugpy adds."""
    extras = {"special variables", "function variables", "class variables", "len()"}
    return {name: (it["value"], it["type"]) for name, it in variables.items() if name not in extras}


def test_breakpoints_steps_and_values_in_a_worker(launch_in_editor, adapter, either):
    editor = launch_in_editor(ORDERS, adapter=adapter, stopOnEntry=True)
    editor.set_breakpoints(
        "order",
        {"line": "conditional", "condition": "n == 2"},
        {"line": "counted", "hitCondition": "5"},
        {"line": "logged", "logMessage": "n is {n} of {order.item}", "condition": "n > 3"},
    )
    editor.ask("setFunctionBreakpoints", breakpoints=[{"name": "audit"}])
    editor.configuration_done()

    stop = Stop(editor)
    assert stop.summary == ("entry", "<module>:1")
    assert thread_names(editor) == {stop.thread: "MainThread"}
    main = stop.thread

    stop = go(editor, "continue", stop)
    assert stop.summary == ("breakpoint", "work:order")
    assert (stop.all_stopped, stop.paths) == (True, {str(editor.program)})
    assert thread_names(editor) == {main: "MainThread", stop.thread: "packer"}
    worker = stop.thread

    stop = go(editor, "next", stop)
    assert stop.summary == ("step", "work:call")
    stop = go(editor, "stepIn", stop)
    assert stop.summary == ("step", "price:price", "work:call")
    stop = go(editor, "next", stop)
    assert stop.summary == ("step", "price:priced", "work:call")
    assert editor.evaluate("each * order.count", stop.frame) == "12"
    assert editor.evaluate("sizes", stop.frames[1], "hover") == "[1, 2.5, None]"
    # A step of ours ends at the start of a statement. debugpy's ends in the middle of the call's.
    after_call = either(scriptdbg="work:loop", debugpy="work:call")
    stop = go(editor, "stepOut", stop)
    assert stop.summary == ("step", after_call)

    stop = go(editor, "continue", stop)
    assert stop.summary == ("breakpoint", "work:conditional")
    scope = editor.scopes(stop.frame)["Locals"]
    variables = editor.variables(scope)
    values = shown(variables)
    # An object with no `__repr__` shows its attributes in ours.
    preview = either(scriptdbg="<Order item='pear', count=3>", debugpy="<__main__.Order object at")
    order_value, order_type = values.pop("order")
    assert (re.sub(" 0x.*", "", order_value), order_type) == (preview, "Order")
    assert values == {
        "items": ("[0, 1]", "list"),
        "last": ("1", "int"),
        "n": ("2", "int"),
        "names": ("{'a': (1, 2)}", "dict"),
        "sizes": ("[1, 2.5, None]", "list"),
        "total": ("13", "int"),
    }
    order, sizes, names = (
        variables[it]["variablesReference"] for it in ("order", "sizes", "names")
    )
    children = [editor.variables(reference) for reference in (order, sizes, names)]
    assert [shown(each) for each in children] == [
        {"item": ("'pear'", "str"), "count": ("3", "int")},
        {"0": ("1", "int"), "1": ("2.5", "float"), "2": ("None", "NoneType")},
        {"'a'": ("(1, 2)", "tuple")},
    ]
    paths = [each[name]["evaluateName"] for each in children for name in sorted(shown(each))]
    assert paths == ["order.count", "order.item", "sizes[0]", "sizes[1]", "sizes[2]", "names['a']"]

    for reference, name, text, value in [
        (scope, "total", "n * 50", "100"),
        (order, "count", "7", "7"),
        (sizes, "0", "20", "20"),
    ]:
        reply = editor.ask("setVariable", variablesReference=reference, name=name, value=text)
        assert reply["value"] == value
    editor.evaluate("order.item = 'plum'", stop.frame, "repl")
    refusal = editor.fail("evaluate", expression="nobody", frameId=stop.frame, context="watch")
    assert "NameError: name 'nobody' is not defined" in refusal["message"]

    stop = go(editor, "continue", stop)
    assert stop.summary == ("breakpoint", "work:counted")
    assert editor.evaluate("n, total", stop.frame) == "(4, 109)"

    # We stop at the function's first statement, and debugpy at its `def`.
    inside = either(scriptdbg="audit:audit", debugpy=f"audit:{editor.lines['audit'] - 1}")
    stop = go(editor, "continue", stop)
    assert stop.summary == ("function breakpoint", inside, "work:last")
    assert (stop.thread, editor.locals(stop.frame)) == (worker, {"total": "114"})

    editor.ask("continue", threadId=stop.thread)
    assert editor.exit_code() == 114 + 7 + 20 - 100
    assert len(editor.events("stopped")) == 9
    assert editor.output("stdout") == "n is 4 of plum\nn is 5 of plum\ntotal 114\n"
    assert editor.output("stderr") == "to stderr\n"


def test_a_module_and_its_exceptions(launch_in_editor, adapter, either, tmp_path, monkeypatch):
    monkeypatch.setenv("UNWANTED", "inherited")
    editor = launch_in_editor(
        TOOL,
        name="kit/tool.py",
        files={"kit/__init__.py": ""},
        adapter=adapter,
        module="kit.tool",
        args=["two words", "--flag", "é"],
        env={"COLOUR": "green", "UNWANTED": None},
    )
    editor.set_breakpoints("handler")
    editor.ask("setExceptionBreakpoints", filters=["raised", "uncaught"])
    editor.configuration_done()

    def exception(stop):
        info = editor.ask("exceptionInfo", threadId=stop.thread)
        name, message = info["exceptionId"], info["description"]
        assert (info["details"]["typeName"], info["details"]["message"]) == (name, message)
        # The stop's text has the message too in ours.
        assert stop.text == either(scriptdbg=f"{name}: {message}", debugpy=name)
        return name, message, info["breakMode"]

    stop = Stop(editor)
    assert stop.summary == ("exception", "parse:parse", "main:try", "<module>:main")
    message = "invalid literal for int() with base 10: 'ten'"
    assert exception(stop) == ("ValueError", message, "always")
    assert editor.evaluate("text", stop.frame) == "'ten'"

    # We stop once for an exception, and debugpy again in each frame that it passes through.
    for again in either(scriptdbg=[], debugpy=["main:try"]):
        stop = go(editor, "continue", stop)
        assert (stop.reason, stop.stack[0]) == ("exception", again)
    stop = go(editor, "continue", stop)
    assert stop.summary == ("breakpoint", "main:handler", "<module>:main")

    editor.ask("setExceptionBreakpoints", filters=["uncaught"])
    stop = go(editor, "continue", stop)
    assert stop.summary == ("exception", "find:find", "main:fatal", "<module>:main")
    assert exception(stop) == ("KeyError", "'missing'", "unhandled")
    assert editor.evaluate("table, key", stop.frame) == "({'known': 1}, 'missing')"

    editor.ask("continue", threadId=stop.thread)
    assert editor.exit_code() == 1
    assert len(editor.events("stopped")) == either(scriptdbg=3, debugpy=4)
    cwd = str(editor.program.parent.parent)
    seen = ["__main__", ["two words", "--flag", "é"], cwd, "green", None]
    assert json.loads(editor.output("stdout")) == seen
    assert editor.output("stderr").endswith("KeyError: 'missing'\n")


def test_eight_threads_at_one_breakpoint_give_eight_stops(debug_in_editor):
    """How many debugpy shows depends on its races, so it is not run."""
    editor = debug_in_editor(CROWD, "hit")
    seen = {}
    for _ in range(8):
        stop = Stop(editor)
        assert stop.summary == ("breakpoint", "work:hit")
        seen[thread_names(editor)[stop.thread]] = editor.evaluate("n", stop.frame)
        editor.ask("continue", threadId=stop.thread)
    assert seen == {f"w{n}": str(n) for n in range(8)}
    assert editor.exit_code() == 0
    assert len(editor.events("stopped")) == 8
    assert editor.output() == f"{list(range(8))}\n"
