"""Claims, as programs in either language make them."""

import subprocess
import sys

import pytest

from scriptdbg import game
from tests.support.debuggee import labelled_lines, scriptdbg, write_script
from tests.support.wire import HANG_SECONDS

SCRIPT = """
    extends Node

    var guard := Mutex.new()

    func _ready():
        EngineDebugger.claim_read("map")
        EngineDebugger.claim_write("map")
        EngineDebugger.claim_read("map")
        EngineDebugger.release_claim("map")
        EngineDebugger.release_claim("map")
        beside(func(): EngineDebugger.claim_read("map"))  # It ends with its thread.
        EngineDebugger.claim_write("map")
        EngineDebugger.release_claim("map")
        EngineDebugger.release_claim("map")
        beside(write.bind("map"))
        for chunk in 3:
            guard.lock()  #@guard
            claim_write("chunk %d" % chunk)  #@first
            guard.unlock()
            beside(write.bind("chunk %d" % chunk))
        beside(func(): claim_write("chunk 0"))  #@other
        for again in 2:
            EngineDebugger.release_claim("map")  #@stray
        EngineDebugger.claim_read("")
        print("done")

    func write(resource):
        claim_write(resource)  #@second
        EngineDebugger.release_claim(resource)

    static func claim_write(resource):
        if EngineDebugger.has_method("claim_write"):
            EngineDebugger.call("claim_write", resource)

    func beside(work):
        var thread := Thread.new()
        thread.start(work)
        thread.wait_to_finish()
"""


def told(result):
    return result.stderr.split("scriptdbg: ")[1:]


@pytest.mark.parametrize("options", [(), ("--no-threads",)])
def test_a_script_is_told_once_of_each_pair_of_places(tmp_path, options):
    script = write_script(tmp_path / "main.gd", SCRIPT)
    at = {label: f"main.gd:{line}" for label, line in labelled_lines(script).items()}
    result = scriptdbg("run", *options, script)
    assert (result.returncode, result.stdout) == (3, "done\n")
    clash, other, stray = told(result)
    assert clash.startswith('Clash over "chunk 0"')
    assert at["first"] in clash and at["second"] in clash
    assert f"guard (taken at {at['guard']})" in clash
    assert at["other"] in other
    assert f'releases "map" at {at["stray"]}' in stray
    assert "this one is empty" in result.stderr


def test_with_no_debugger_a_script_claims_in_vain(tmp_path):
    result = scriptdbg("run", "--no-listen", write_script(tmp_path / "main.gd", SCRIPT))
    assert (result.returncode, result.stdout, told(result)) == (0, "done\n", [])


def test_a_clash_stops_a_script_and_an_evaluation_claims_nothing(debug):
    client = debug(SCRIPT)
    stop = client.do("start")
    finding = client.expect("found").finding
    assert (stop.reason, stop.finding_id) == ("race", finding["finding_id"])
    assert (finding["kind"], finding["subject"]) == ("clash", "chunk 0")
    second, first = finding["parties"]
    assert [each["function"] for each in first["frames"]] == ["claim_write", "_ready"]
    assert [each["lock"].rpartition(".")[2] for each in first["holds"]] == ["guard"]
    assert second["tid"] == stop.tid and client.label(frame=1) == "second"
    client.evaluate("EngineDebugger.claim_write('chunk 1')")
    client.evaluate("EngineDebugger.release_claim('nothing')")
    assert client.do("continue").reason == "race"
    assert client.finish() == 3
    kinds = [each.finding["kind"] for each in client.heard("found")]
    assert kinds == ["clash", "clash", "stray_release"]


HOST = """
    import os, threading
    from scriptdbg import game
    from scriptdbg_vm import ModError, Mods

    def beside(work, *args):
        thread = threading.Thread(target=work, args=args)
        thread.start()
        thread.join()

    def write(resource):
        with game.claim_write(resource):  #@write
            pass  #@written

    def reading():
        with game.claim_read("rows"):
            yield

    mod = Mods(budget=1000).load(os.path.join(os.path.dirname(__file__), "mod.gd"))
    for failure in "fail", "spin":
        try:
            mod.call(failure)
        except ModError:
            beside(write, "map")

    rows = reading()
    next(rows)
    beside(rows.close)  # A block ends its own claim, on whichever thread.
    beside(write, "rows")
    beside(game.claim_write, "rows")
    write("rows")

    mod.call("open")
    write("map")  # One thread, in two languages.
    beside(write, "map")
    game.release_claim("map")
    beside(write, "map")

    with game.claim_read("map"):  #@read
        beside(mod.call, "open")
        beside(mod.call, "edit")
    game.release_claim("map")  #@stray
"""
MOD = """
    func open():
        EngineDebugger.claim_read("map")

    func edit():
        EngineDebugger.claim_write("map")

    func fail():
        edit()
        assert(false)

    func spin():
        edit()
        while true:
            pass
"""


def test_python_and_its_mods_share_one_table(debug_python):
    client = debug_python(HOST, files={"mod.gd": MOD})
    assert client.do("start").reason == "error"
    assert client.do("continue").reason == "error"
    assert client.do("continue").reason == "race"
    assert client.label() == "write" and client.locals()["resource"] == "'map'"
    client.evaluate("game.release_claim('nothing')")
    assert client.trail("next") == ["written"]
    assert client.do("continue").reason == "race"
    assert client.functions()[0] == "edit"
    assert client.finish() == 0
    one, two, stray = (each.finding for each in client.heard("found"))
    assert [each["frames"][0]["function"] for each in one["parties"]] == ["write", "open"]
    assert [each["frames"][0]["function"] for each in two["parties"]] == ["edit", "<module>"]
    assert two["parties"][1]["frames"][0]["line"] == client.debuggee.lines["read"]
    assert f"main.py:{client.debuggee.lines['stray']}" in stray["text"]


@pytest.mark.parametrize("early", ["game.claim_read('map')", "mod.call('open')"])
def test_a_claim_from_before_the_debugger_may_be_released(tmp_path, early):
    write_script(tmp_path / "mod.gd", MOD + "    func close(): EngineDebugger.release_claim('map')")
    late = "game.release_claim('map')" if "game" in early else "mod.call('close')"
    host = f"""
        import sys, threading, scriptdbg
        from scriptdbg import game
        from scriptdbg_vm import Mods

        mod = Mods().load("mod.gd")
        {early}
        with game.label("early"), game.claim_write("other"):
            assert "scriptdbg.core.debugger" not in sys.modules
            scriptdbg.listen()
        {late}
        with game.claim_write("a\\nb"):
            thread = threading.Thread(target=game.claim_read, args=["a\\nb"])
            thread.start()
            thread.join()
    """
    command = [sys.executable, write_script(tmp_path / "host.py", host)]
    result = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, timeout=HANG_SECONDS
    )
    assert result.returncode == 0, result.stderr
    assert [each.partition(":")[0] for each in told(result)] == ['Clash over "a\\nb"']


def test_bad_names_are_refused_with_no_debugger_too():
    for call in game.claim_read, game.claim_write, game.release_claim:
        with pytest.raises(TypeError, match="named by a string, not 7"):
            call(7)
        with pytest.raises(ValueError, match="empty"):
            call("")
    with pytest.raises(TypeError, match="a label is a string"), game.label(None):
        pass
