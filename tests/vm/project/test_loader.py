import io
import threading

import pytest

from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.hooks import ThreadHooks
from scriptdbg_vm.project.tools import check
from scriptdbg_vm.runtime.aside import Aside, AsideFailed
from scriptdbg_vm.runtime.callables import HostCallable
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.values.errors import ScriptError
from tests.support.gdscript import Recorder, run_file, run_source, write_files


def test_res_is_the_nearest_project_above(tmp_path):
    files = {
        "project.godot": "",
        "game/project.godot": "",
        "game/lib/tool.gd": "const WHERE = 'game'",
        "game/far/away/named.gd": "@tool\nextends RefCounted\nclass_name Named\nconst N = 1",
        "game/src/main.gd": "func test(): prints(preload('res://lib/tool.gd').WHERE, Named.N)",
    }
    write_files(tmp_path, files)
    assert run_file(tmp_path / "game/src/main.gd").output == ["game 1"]


def test_unrelated_files_cannot_hurt(tmp_path):
    files = {
        "a_broken.gd": "func (((",
        "b_comment.gd": '# class_name Wanted\n"""\nclass_name Wanted\n"""',
        ".hidden/wanted.gd": "class_name Wanted",
        "ignored/.gdignore": "",
        "ignored/wanted.gd": "class_name Wanted",
        "z/wanted.gd": "class_name Wanted extends RefCounted\nconst N = 5",
        "main.gd": "func test(): print(Wanted.N)",
    }
    write_files(tmp_path, files)
    (tmp_path / "binary.gd").write_bytes(b"\xff\xfe\xfd")
    (tmp_path / "folder.gd").mkdir()
    (tmp_path / "loop").symlink_to(tmp_path)
    outcome = run_file(tmp_path / "main.gd")
    assert (outcome.output, outcome.diagnostics) == (["5"], [])


def test_the_project_comes_before_stubs_and_they_before_ours(tmp_path):
    files = {
        "game/main.gd": "func test(): prints(Input.FROM, Sprite2D.FROM, FastNoiseLite.FROM)",
        "game/input.gd": "class_name Input\nconst FROM = 'game'",
        "stubs/input.gd": "class_name Input\nconst FROM = 'stubs'",
        "stubs/sprite.gd": "class_name Sprite2D\nconst FROM = 'stubs'",
        "stubs/noise.gd": "class_name FastNoiseLite\nconst FROM = 'stubs'",
    }
    write_files(tmp_path, files)
    outcome = run_file(tmp_path / "game/main.gd", stubs=[tmp_path / "stubs"])
    assert outcome.output == ["game stubs stubs"]


def test_autoloads_are_read_in_order(tmp_path):
    settings = """[application]
name="*res://no.gd"
[autoload]
; A comment.
Score="*uid://abc"
Quiet="res://quiet.gd"
Menu="*res://menu.tscn"
[display]
"""
    write_files(tmp_path, {"project.godot": settings, "s.gd": "", "s.gd.uid": "uid://abc\n"})
    loader = Machine(tmp_path).loader
    score, quiet, menu = loader.autoloads
    assert [(a.name, a.is_global) for a in (score, quiet)] == [("Score", True), ("Quiet", False)]
    assert loader.compile_autoload(score).resource_path == "res://s.gd"
    with pytest.raises(CompileFailed, match=r'project\.godot:7:1.*"Menu".*menu\.tscn'):
        loader.compile_autoload(menu)


def test_check_lists_the_autoloads_that_cannot_load(tmp_path):
    settings = '[autoload]\n\nMenu="*res://menu.tscn"\nLost="res://lost.gd"\nFine="*res://fine.gd"'
    write_files(tmp_path, {"project.godot": settings, "fine.gd": ""})
    errors = check(Machine(tmp_path), tmp_path)
    assert [(e.line, e.message.split('"')[1]) for e in errors] == [(3, "Menu"), (4, "Lost")]


def test_a_broken_link_does_not_hide_its_folder(tmp_path):
    write_files(tmp_path, {"a.gd": "var x = nowhere"})
    (tmp_path / "knot.gd").symlink_to("knot.gd")
    assert [error.line for error in check(Machine(tmp_path), tmp_path)] == [1]


def test_only_a_declared_member_or_a_string_excuses_a_missing_one(tmp_path):
    names = ["local", "parameter", "remark", "called", "field", "method", "quoted", "LOOSE"]
    other = """
# var remark
enum { FIRST, LOOSE }
class Inner:
	func method(parameter):
		var local = "#"

		called(local)
	var field = {'quoted': 1}
"""
    main = "func f(r: Resource):\n" + "".join(f"\tprint(r.{name})\n" for name in names)
    write_files(tmp_path, {"other.gd": other, "main.gd": main})
    errors = check(Machine(tmp_path), tmp_path / "main.gd")
    assert [error.message.split('"')[1] for error in errors] == names[:4]


def test_nothing_runs_before_the_hooks_and_needed_scripts_run_first():
    class Log(Recorder):
        def script_loaded(self, script):
            self.output.append(f"loaded {script.path.name}")

        def program_ready(self):
            self.output.append("ready")

    def script(name, rest=""):
        return f"static func _static_init(): print('{name}')\n{rest}"

    main = script("main", "const B = preload('b.gd')\nfunc test():\n\tload('c.gd') == load('c.gd')")
    outcome = run_source(main, {"b.gd": script("b"), "c.gd": script("c")}, hooks=Log())
    assert outcome.output == [
        *("loaded main.gd", "loaded b.gd", "ready", "b", "main"),
        *("loaded c.gd", "c"),
    ]


def test_a_failed_load_is_reported_and_the_caller_goes_on():
    source = """
func fetch(name): return load("res://" + name)
func test():
	for name in ["lost.gd", "bad.gd", "icon.png"]:
		print(fetch(name))
"""
    outcome = run_source(source, {"bad.gd": "var x = nowhere"})
    assert outcome.output == ["<null>"] * 3
    assert [each.kind for each in outcome.diagnostics] == ["error", "script_error", "script_error"]
    for each, part in zip(outcome.diagnostics, ["lost.gd", "bad.gd:1:9", "icon.png"], strict=True):
        assert part in each.text


def test_a_second_loader_waits_for_the_static_initialiser(tmp_path):
    files = {
        "main.gd": "static var pause\nstatic func fetch(): return load('slow.gd').value",
        "slow.gd": "static var value = preload('main.gd').pause.call()",
    }
    write_files(tmp_path, files)
    machine = Machine(tmp_path, stderr=io.StringIO())
    main_class = machine.loader.compile(tmp_path / "main.gd").main_class
    second, waiting, results, holders = Context(machine, "second"), threading.Event(), [], []

    class Telling(ThreadHooks):
        def wait(self, wait):
            holders.extend(wait.holders())
            waiting.set()
            super().wait(wait)

    second.hooks = Telling()
    thread = threading.Thread(
        target=lambda: results.append(second.call(main_class.method("fetch")))
    )

    def pause(context):
        thread.start()
        waiting.wait()
        return 7

    main_class.statics[0] = HostCallable("pause", pause)
    results.append(machine.main.call(main_class.method("fetch")))
    thread.join()
    assert (results, holders) == ([7, 7], [machine.main])


def test_static_initialisers_start_over_after_an_aside_is_unwound(tmp_path):
    files = {
        "main.gd": "static var step\nstatic func fetch(): return load('table.gd').rows",
        "table.gd": """
static var rows: Array
static func _static_init():
	rows.append("first")
	rows.append(preload("main.gd").step.call())
""",
    }
    write_files(tmp_path, files)
    machine = Machine(tmp_path, stderr=io.StringIO())
    main_class = machine.loader.compile(tmp_path / "main.gd").main_class
    with pytest.raises(AsideFailed):
        Aside(machine.main, ThreadHooks(), shares_locks=False).call(main_class.method("fetch"))
    main_class.statics[0] = HostCallable("step", lambda _: "second")
    assert machine.main.call(main_class.method("fetch")).items == ["first", "second"]


def test_check_lists_every_problem_in_a_folder_once(tmp_path):
    files = {
        "a.gd": "const B = preload('sub/b.gd')\nvar x = one",
        "sub/b.gd": "var y = two\nvar z = three",
        "sub/c.gd": "func (",
        "sub/d.gd": "const C = preload('c.gd')\nvar fine = C.anything",
    }
    write_files(tmp_path, files)
    errors = check(Machine(tmp_path), tmp_path)
    places = [(error.source.name[-4:], error.line) for error in errors]
    assert places == [("a.gd", 2), ("b.gd", 1), ("b.gd", 2), ("c.gd", 1)]


def test_a_missing_script_is_named(tmp_path):
    with pytest.raises(ScriptError, match=r"lost\.gd.*No such file"):
        Machine(tmp_path / "lost.gd").loader.compile(tmp_path / "lost.gd")
