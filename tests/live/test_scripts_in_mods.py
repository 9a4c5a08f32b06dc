"""`Live` in mods, which share their host's instruments."""

import subprocess
import sys

import pytest

from scriptdbg.instruments import events, shared
from scriptdbg.instruments.kit import Instruments
from scriptdbg.instruments.profiler import paths
from scriptdbg.instruments.python_callbacks import PythonCallback
from scriptdbg.languages.gdscript.supply import supply_instruments
from scriptdbg_vm import BudgetExceeded
from scriptdbg_vm.embedding.taping import recorder
from scriptdbg_vm.engine import outlet
from tests.embedding.conftest import game  # noqa: F401
from tests.embedding.test_tapes import Studio, on_a_thread
from tests.support.debuggee import write_script
from tests.support.wire import HANG_SECONDS

# ruff: noqa: F811

MOD = """
    extends Node
    var gold := 0
    func _ready():
        Live.set_command("give [amount=1] [notes*]", give, "", func(_name, _prefix): return [5])
        Live.set_command("spin", spin)
        Live.set_command("fail", func(): return [][0])
        Live.set_taker("purse", func(): Live.write("gold", gold))
        Live.set_listener("quake", func(name, value): print(name, " ", value))
        Live.tie("quake", "rumble")
    func give(amount, _notes):
        gold += amount
        return gold
    func spin():
        while true:
            pass
    func ask(line):
        return Live.run_command(line)
    func shake():
        Live.emit("quake", gold)
"""


@pytest.fixture
def host(monkeypatch):
    """The process's instruments, afresh."""
    monkeypatch.setattr(shared, "instruments", made := Instruments())
    made.told = []
    made.problems.tell = made.told.append
    made.answer = made.console.commands.answer
    made.patterns = lambda: [each.text for each in made.console.commands.all()]
    supply_instruments()
    return made


def test_mods_leave_their_host_room_for_events_and_sections(game, host, monkeypatch):
    monkeypatch.setattr(events, "MAX_OF_MODS", 12)
    monkeypatch.setattr(paths, "MAX_OF_MODS", 2)
    before = len(host.events.all())
    game.load("""
        extends Node
        func _ready():
            for i in 5:
                Live.begin("s%d" % i)
                Live.end()
            for i in 20:
                Live.set_always_on("a%d" % i)
                Live.emit("e%d/child" % i)
    """)
    made = [each.name for each in host.events.all()[before:]]
    assert made[:3] == ["sections", "sections/s0", "sections/s1"]
    assert len(made) == 12
    assert any("mods have made 12 events" in str(each) for each in host.told)
    host.events.emit("own", 1)
    assert host.events.find("own").last == 1
    assert host.profiler.paths.within(host.profiler.paths.root, "s4").event


def test_registrations_follow_the_code_that_runs(game, host):
    mod = game.load(MOD)
    assert (host.answer("give 2 a b"), host.answer("give")) == ("2", "3")
    assert host.console.commands.completed_lines("give ") == ["give 5"]
    host.events.emit("quake/big", 7)
    game.mods.frame()
    assert (game.printed, host.frame) == (["quake/big 7.0"], 1)
    assert host.answer("fail").endswith("main.gd:6)")

    mod.path.write_text(mod.path.read_text().replace('"spin"', '"whirl"'))
    mod.reload()
    assert host.patterns() == ["fail", "give [amount=1] [notes*]", "whirl"]
    assert host.answer("give") == "1"
    mod.unload()
    assert (host.patterns(), host.takers.names(), host.events.listeners_of("quake")) == ([], [], ())


def test_a_mod_takes_nothing_of_its_hosts(game, host):
    commands = host.console.commands
    commands.set("ban [who]", PythonCallback(lambda who: f"banned {who}", "host:1"), "", None)
    mod = game.load("""
        extends Node
        func _ready():
            print(Live.run_command("ban Ada").get_slice(";", 0), Live.complete("b"))
            Live.set_time(5)
            for pattern in ["ban [who]", "ban [anyone]", "ban Ada", "ban"]:
                Live.set_command(pattern, func(_who = 0): return "mine")
        func grab():
            Live.set_matcher(func(_pattern, _line): return [])
    """)
    assert game.printed == ["no command matches 'ban Ada'[]"]
    assert "a mod cannot set the clock" in host.told[0]
    assert host.answer("ban Ada") == "banned Ada"
    mod.call("grab")
    assert host.answer("ban Ada") == "banned Ada"
    assert "who is missing" in host.answer("ban")


def test_callbacks_keep_to_the_budget(game, host):
    game.open(budget=5000)
    mod = game.load(MOD + '    func trap():\n        Live.set_listener("quake", spin.unbind(2))')
    assert "budget of 5,000 steps" in host.answer("spin")
    with pytest.raises(BudgetExceeded):
        mod.call("ask", "spin")
    mod.call("trap")
    for _ in range(3):
        mod.call("shake")
        game.mods.frame()
    assert [type(each) for each in game.take_errors()] == [BudgetExceeded]


def test_mods_on_another_thread_have_their_own_main(game, host):
    def play():
        with game.open() as mods:
            mod = game.load(MOD)
            answer = mod.call("ask", "give 4")
            mod.call("shake")
            mods.frame()
            game.opened.clear()
            return answer

    assert on_a_thread(play)() == "4"
    assert (game.printed, host.frame, host.told) == (["quake 4.0"], 0, [])


def test_a_host_may_give_its_mods_a_live_of_its_own(game):
    game.open({"Live": {"mine": 7}})
    assert game.load("func ask(): return Live.mine").call("ask") == 7


def test_a_tape_has_the_commands_that_the_host_ran(game, host):
    studio = Studio(game)
    mod = studio.record(MOD, budget=5000)
    assert host.answer("give 2 a") == "2"
    assert host.console.commands.completed_lines("give ") == ["give 5"]
    assert "Out of bounds" in host.answer("fail")
    assert "budget" in host.answer("spin")
    assert mod.call("ask", "give 3") == "5"
    host.events.emit("quake", 99)
    mod.call("shake")
    studio.frames(2)
    assert game.printed == ["quake 5.0"]
    studio.check()


def test_a_tape_knows_that_its_host_had_no_instruments(game, monkeypatch):
    monkeypatch.setattr(outlet, "supplier", None)
    studio = Studio(game)
    mod = studio.record(MOD)
    assert "imports scriptdbg.live" in mod.call("ask", "give")
    mod.call("shake")
    studio.frames(1)
    game.mods.close()
    supply_instruments()
    assert studio.check().printed == ["quake 0.0"]


def test_listeners_outlast_a_recording(game, host, monkeypatch):
    studio = Studio(game)
    mod = studio.record(MOD)
    monkeypatch.setattr(recorder, "MAX_JOURNAL_BYTES", 0)
    for _ in range(2):
        host.answer("give")
        mod.call("shake")
        studio.frames(1)
    assert "the tape is full" in game.stderr.getvalue()
    assert game.printed == ["quake 1.0", "quake 2.0"]


@pytest.mark.slow
@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("way", ["import scriptdbg.live", "import scriptdbg; scriptdbg.listen()"])
def test_the_instruments_may_come_at_any_time(tmp_path, way, is_first):
    write_script(tmp_path / "mod/main.gd", MOD)
    steps = [way, "from scriptdbg_vm import Mods; mod = Mods().load('mod')"]
    program = [
        *(steps if is_first else steps[::-1]),
        "from scriptdbg.instruments.shared import instruments",
        "print(instruments.console.commands.answer('give 3'))",
        "import sys; print('scriptdbg.core.debugger' in sys.modules)",
    ]
    command = [sys.executable, "-c", "\n".join(program)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=HANG_SECONDS)
    assert done.stdout.decode().split() == ["3", str("listen" in way)], done.stderr
