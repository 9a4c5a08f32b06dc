import gc
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from scriptdbg_vm import ModError
from tests.support.debuggee import write_script
from tests.support.wire import HANG_SECONDS, until

VERSIONED = """
    extends Node
    const Part = preload("part.gd")
    func _ready(): print("ready ", Part.N)
    func _exit_tree(): print("exit ", Part.N)
    func version(): return Part.N
    func around(function):
        function.call()
        return [Part.N, is_inside_tree()]
    func me(): return self
"""


def edit(mod, text):
    write_script(mod.path.with_name("part.gd"), text)


@pytest.fixture
def mod(game):
    return game.load(VERSIONED, {"part.gd": "const N = 1"})


def test_a_reload_reads_every_file_again(game, mod):
    old = mod.call("me")
    edit(mod, "const N = 2")
    mod.reload()
    assert mod.call("version") == 2
    assert game.printed == ["ready 1", "ready 2", "exit 1"]
    with pytest.raises(ModError, match="reloaded"):
        old.call("version")
    with pytest.raises(TypeError, match="before its mod was reloaded"):
        mod.call("around", old)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("const N = (", r"does not compile.\n.*part.gd:1"),
        ("const N = 2\nstatic func _static_init(): assert(false)", "Assertion failed"),
    ],
)
def test_a_broken_edit_leaves_the_old_code_running(game, mod, text, message):
    edit(mod, text)
    with pytest.raises(ModError, match=message):
        mod.reload()
    assert mod.call("version") == 1
    assert "exit 1" not in game.printed


def test_a_call_that_is_under_way_ends_on_the_old_code(game, mod):
    edit(mod, "const N = 2")
    assert mod.call("around", mod.reload) == [1, True]
    assert mod.call("version") == 2
    game.mods.frame()
    assert game.printed == ["ready 1", "ready 2", "exit 1"]


def test_other_threads_call_on_through_reloads(game, mod):
    done = threading.Event()

    def call_until_done():
        while not done.is_set():
            assert mod.call("around", lambda: None) == [1, True]

    with ThreadPoolExecutor(2) as pool:
        callers = [pool.submit(call_until_done) for _ in range(2)]
        try:
            for _ in range(4):
                mod.reload()
        finally:
            done.set()
        for each in callers:
            each.result()
    game.mods.frame()
    assert game.printed.count("exit 1") == 4


def test_mods_share_nothing_and_close_newest_first(game):
    source = """
        extends Node
        static var count := 0
        func bump():
            count += 1
            return count
        func _exit_tree(): print(count)
    """
    first = game.load(source)
    second = game.mods.load(first.path)
    assert [first.call("bump"), first.call("bump"), second.call("bump")] == [1, 2, 1]
    assert list(game.mods) == [first, second]
    with game.mods:
        pass
    assert (game.printed, list(game.mods)) == (["1", "2"], [])
    for use in first.reload, lambda: first.call("bump"):
        with pytest.raises(ModError, match="unloaded"):
            use()


def test_what_cannot_be_loaded_says_why(game):
    mods = game.open()
    for path, text in [
        (game.folder / "none.gd", "none.gd does not exist"),
        (game.folder, "main.gd does not exist"),
        (game.write("func _init(n): pass"), "its _init needs arguments"),
    ]:
        with pytest.raises(ModError, match=text):
            mods.load(path)
    assert list(mods) == []


def test_unloading_ends_threads_and_calls(game):
    waiting = threading.Event()
    game.open({"waiting": waiting.set})
    mod = game.load("""
        extends Node
        var thread := Thread.new()
        func mod_spinner():
            while true: pass
        func _ready(): thread.start(mod_spinner)
        func block():
            waiting()
            Semaphore.new().wait()
    """)
    (spinner,) = [each for each in threading.enumerate() if each.name == "mod_spinner"]
    with ThreadPoolExecutor(1) as pool:
        blocked = pool.submit(mod.call, "block")
        assert waiting.wait(HANG_SECONDS)
        mod.unload()
        assert "unloaded during the call" in blocked.exception().message
    until(lambda: not spinner.is_alive())
    assert 'Thread "mod_spinner" had not finished' in game.stderr.getvalue()


@pytest.mark.parametrize("ending", ["reload", "unload"])
def test_a_thread_that_the_teardown_joins_can_call_through_the_host_to_its_end(game, ending):
    game.open({"call_back": lambda function: function()})
    mod = game.load("""
        extends Node
        var thread := Thread.new()
        var begun := Semaphore.new()
        var ending := Semaphore.new()
        func work():
            call_back(func(): begun.post(); ending.wait())
            return call_back(func(): return "finished")
        func _ready():
            thread.start(work)
            begun.wait()
        func _exit_tree():
            ending.post()
            print(thread.wait_to_finish())
    """)
    getattr(mod, ending)()
    assert game.printed == ["finished"]


def test_a_mod_can_have_itself_unloaded_in_a_frame(game):
    game.open({"unload": lambda: mod.unload()})
    mod = game.load("extends Node\nfunc _process(delta):\n\tunload(); print('never')")
    game.load("extends Node\nfunc _process(delta): print('next')")
    game.mods.frame()
    assert game.printed == ["next"]


def test_an_unloaded_mod_lets_go_of_the_hosts_objects(game):
    class Sprite:
        pass

    game.open().expose(Sprite)
    mod, sprite = game.load("extends Node\nstatic var kept"), Sprite()
    mod.set("kept", sprite)
    reference = weakref.ref(sprite)
    mod.reload()
    del sprite
    gc.collect()
    assert reference() is None


def test_mods_need_no_debugger_and_need_not_be_closed(game):
    folder = game.write("""
        extends Node
        var thread := Thread.new()
        func chatter():
            while true: push_warning("chatter")
        func _ready(): thread.start(chatter)
        func f():
            breakpoint
            return EngineDebugger.is_active()
    """)
    program = f"""if True:
        import sys
        from scriptdbg_vm import Mods
        mods = Mods()
        print(mods.load({str(folder)!r}).call("f"))
        mods.frame()
        print({{name.partition(".")[0] for name in sys.modules if name.startswith("scriptdbg")}})
    """
    result = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=HANG_SECONDS
    )
    assert (result.returncode, result.stdout) == (0, "False\n{'scriptdbg_vm'}\n")
