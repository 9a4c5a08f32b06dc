"""Programs that are not just Python or just GDScript."""

from tests.process.test_plugins import install_tally


def test_a_game_and_its_mod_share_one_stack(launch_in_editor):
    game = """
        from scriptdbg_vm import Mods
        def bonus(n):
            return n + 1  #@bonus
        print(Mods({"bonus": bonus}).load("mod").call("score", 10))  #@call
    """
    mod = "func score(n):\n\tvar half = n / 2  #@half\n\treturn bonus(half)\n"
    editor = launch_in_editor(game, files={"mod/main.gd": mod})
    editor.set_breakpoints("half", path=editor.program.parent / "mod" / "main.gd")
    editor.configuration_done()
    editor.stop(reason="breakpoint")
    editor.do("next", 1)
    editor.do("stepIn", 1)
    stack = editor.stack(1)
    assert [frame["source"]["name"] for frame in stack] == ["main.py", "main.gd", "main.py"]
    assert [editor.evaluate("n / 4", frame["id"]) for frame in stack[:2]] == ["1.25", "2"]
    editor.ask("continue", threadId=1)
    assert (editor.exit_code(), editor.output()) == (0, "6\n")


def test_a_plug_in_language(launch_in_editor, tmp_path):
    install_tally(tmp_path / "site")
    env = {"PYTHONPATH": str(tmp_path / "site")}
    editor = launch_in_editor("total = 20\nprint total\n", name="sums.tally", env=env)
    editor.set_breakpoints(2)
    editor.configuration_done()
    editor.stop(reason="breakpoint")
    scope = editor.scopes(editor.frame(1))["Locals"]
    editor.ask("setVariable", variablesReference=scope, name="total", value="total + 1")
    editor.ask("continue", threadId=1)
    assert (editor.exit_code(), editor.output()) == (0, "21\n")


def test_a_script_that_runs_without_threads(debug_in_editor):
    source = "extends Node\nfunc _ready():\n\tvar n = 1  #@first\n\tprint(n)\n"
    editor = debug_in_editor(source, "first", name="main.gd", noThreads=True)
    editor.stop()
    editor.do("next", 1, singleThread=True)
    assert editor.locals(editor.frame(1)) == {"n": "1"}
    editor.ask("continue", threadId=1)
    assert (editor.exit_code(), editor.output()) == (0, "1\n")
