"""What a client may count on in every language. The same program, in each, meets the same tests."""

import pytest

from tests.support.wire import until

PYTHON = """
    import threading
    class Shop:
        def __init__(self):
            self.stock = list(range(2500))
            self.ticks = 0
            self.is_open = True
        def price(self, item, count):
            # No code here.  #@comment
            cost = item * count  #@cost
            return cost  #@return
        def spin(self):
            while self.is_open:
                self.ticks += 1
        def main(self):
            worker = threading.Thread(target=self.spin)
            worker.start()
            while self.ticks == 0:
                pass
            total = 0  #@start
            for item in range(5):
                total += self.price(item, 3)  #@call
                print(total)  #@print
            while total < 0:
                pass
            self.is_open = False
            worker.join()
            if total == 99:
                self.stock[5000] += 1  #@fail
    Shop().main()
"""
GDSCRIPT = """
    extends Node
    var stock = range(2500)
    var ticks = 0
    var is_open = true
    func price(item, count):
        # No code here.  #@comment
        var cost = item * count  #@cost
        return cost  #@return
    func spin():
        while self.is_open:
            self.ticks += 1
    func main():
        var worker = Thread.new()
        worker.start(spin)
        while self.ticks == 0:
            pass
        var total = 0  #@start
        for item in range(5):
            total += self.price(item, 3)  #@call
            print(total)  #@print
        while total < 0:
            pass
        self.is_open = false
        worker.wait_to_finish()
        if total == 99:
            self.stock[5000] += 1  #@fail
    func _ready():
        main()
"""
PROGRAMS = {"python": ("main.py", PYTHON), "gdscript": ("main.gd", GDSCRIPT)}


@pytest.fixture(params=PROGRAMS)
def language(request):
    return request.param


@pytest.fixture
def client(debug, language):
    name, source = PROGRAMS[language]
    return debug(source, name=name)


def test_a_stop_shows_its_stack_variables_and_source(client, language):
    stop = client.run_to("comment", condition="item == 2")
    assert (stop.reason, stop.is_main, client.label()) == ("breakpoint", True, "cost")
    top, caller = client.stack()[:2]
    assert (top["function"].rpartition(".")[2], top["path"]) == ("price", client.path)
    assert (caller["language"], client.label(frame=1)) == (language, "call")
    assert language in client.hello.languages
    assert client.locals().items() >= {"item": "2", "count": "3"}.items()
    assert client.locals(frame=1)["total"] == "3"
    assert client.ask("get_source", path=client.path).text == client.debuggee.script.read_text()
    stock = client.variables(scope="member")["stock"]
    page = client.ask("get_children", ref=stock.ref, start=2400, count=2)
    assert (stock.size, page.total) == (2500, 2500)
    assert [each["value"] for each in page.children] == ["2400", "2401"]


def test_steps_go_into_over_and_out(client):
    client.run_to("call", temporary=True)
    assert client.trail("step", "next", "next") == ["cost", "return", "print"]
    client.do("run_to", path=client.path, line=client.debuggee.lines["cost"])
    assert client.trail("out") == ["print"]


def test_function_breakpoints_hit_counts_and_log_messages(client):
    client.ask("add_breakpoint", function="price", hit_condition="3")
    client.run_to("return", log="cost {cost}")
    assert (client.label(), client.evaluate("item")) == ("cost", "2")
    assert client.printed() == ["cost 0", "0", "cost 3", "3"]
    assert client.finish() == 0


def test_an_evaluation_reads_and_sets_and_a_bad_one_moves_nothing(client):
    client.run_to("return", condition="item == 4")
    assert client.evaluate("cost + count") == "15"
    for bad in "no_such_name", "1 +":
        assert client.refusal("evaluate", frame=0, expression=bad).code == "script_error"
    assert (
        client.refusal("evaluate", frame=0, expression="self.spin()", timeout=0.05).code
        == "timeout"
    )
    assert client.ask("set_variable", frame=0, name="cost", value="100").value == "100"
    assert (client.label(), client.finish()) == ("return", 0)
    assert client.debuggee.stdout.endswith("118\n")


def test_the_barrier_holds_another_thread_and_the_focus_moves_to_it(client):
    client.run_to("start")
    client.wait_for_states({1: "focused", 2: "paused"})
    worker, ticks = client.tid(2), client.evaluate("self.ticks")
    assert client.functions(worker)[0].endswith("spin")
    assert client.do("thread", tid=worker).tid == worker
    assert client.evaluate("self.ticks") == ticks
    client.ask("set_mode", mode="hold")
    client.trail("next", "next")
    assert int(client.evaluate("self.ticks")) == int(ticks) + 1
    client.do("thread", tid=client.main)
    client.ask("set_mode", mode="run")
    until(lambda: int(client.evaluate("self.ticks")) > int(ticks) + 1)


def test_a_loop_can_be_paused_and_an_error_stops(client):
    client.run_to("print", condition="item == 4")
    client.ask("set_variable", frame=0, name="total", value="-1")
    client.ask("continue")
    client.wait_for_print("-1")
    assert client.do("break").reason == "pause"
    client.wait_for_states({1: "focused"})
    client.ask("set_variable", frame=0, name="total", value="99")
    assert (client.do("continue").reason, client.label()) == ("error", "fail")
    assert client.finish() == 1


def test_the_program_runs_on_when_its_client_goes(client):
    client.run_to("cost")
    client.close()
    assert client.debuggee.wait() == 0
    assert client.debuggee.stdout == "0\n3\n9\n18\n30\n"
