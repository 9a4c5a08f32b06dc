"""The language that docs/languages.md builds, installed just as it is printed there."""

import tomllib

import pytest

from tests.manual.pages import ROOT, files
from tests.process.support import run
from tests.support.terminal import driving

FILES = files(ROOT / "docs/languages.md")


def install_tally(folder, **changed_files):
    (folder / "tally-1.0.dist-info").mkdir(parents=True)
    groups = tomllib.loads(FILES["pyproject.toml"])["project"]["entry-points"]
    with (folder / "tally-1.0.dist-info/entry_points.txt").open("w") as listing:
        for group, entries in {"console_scripts": {".tally": "other:main"}, **groups}.items():
            print(f"[{group}]", *map(" = ".join, entries.items()), sep="\n", file=listing)
    for name in ("tally", "tally_debug"):
        (folder / f"{name}.py").write_text(changed_files.get(name, FILES[f"{name}.py"]))


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    return tmp_path / "site"


def places(client):
    return [(each["function"], each["line"]) for each in client.stack()]


def test_a_file_with_its_suffix_is_debugged_where_only_the_programs_python_has_it(
    write, venv, run_in_background
):
    install_tally(venv.packages)
    write("inner.tally", "part = 5\nprint part")
    script = write("sums.tally", "total = 20\n\ncall inner.tally\nprint total\nprint missing")
    debuggee = run_in_background(script, "--wait", "--python", venv.python)
    client = debuggee.attach()
    assert debuggee.record.name == "sums.tally"
    client.ask("set_breakpoints", path=str(script), breakpoints=[{"line": 2}])
    client.do("start")
    assert (places(client)[0], client.locals()["total"]) == (("sums", 3), "20")
    client.do("step")
    assert places(client)[:2] == [("inner", 1), ("sums", 3)]
    client.do("next")
    assert client.evaluate("part * 2") == "10"
    assert client.evaluate("total + 1", frame=1) == "21"
    assert "nothing" in client.refusal("evaluate", frame=0, expression="nothing").message
    client.do("next")
    assert places(client)[0] == ("sums", 4)
    client.ask("set_variable", frame=0, name="total", value="total + 22")
    assert "missing" in client.do("continue").text
    assert (places(client)[0], debuggee.stdout) == (("sums", 5), "5\n42\n")
    assert client.printed() == ["5", "42"]


def test_steps_cross_from_python_and_back(write, site, run_in_background):
    install_tally(site)
    write("sums.tally", "total = 1")
    source = """
        import tally
        tally.run("sums.tally") #@call
        print("back") #@back
    """
    client = run_in_background(write("app.py", source), "--wait").attach()
    client.ask("add_breakpoint", function="sums")
    client.do("start")
    languages = [each["language"] for each in client.stack()]
    assert (languages[0], languages[-1], client.label(frame=-1)) == ("tally", "python", "call")
    client.do("next")
    assert client.stack()[0]["language"] == "python"
    assert client.finish() == 0


def test_an_adapter_loads_only_with_its_interpreter_and_a_broken_one_harms_nothing(write, site):
    adapter = FILES["tally_debug.py"] + "    raise SystemExit('bad')\n"
    install_tally(site, tally_debug=adapter)
    source = """
        import sys
        print([each for each in ("tally_debug", "scriptdbg_vm") if each in sys.modules])
        import tally
        print(type(tally.__loader__).__name__, tally.__spec__.loader is tally.__loader__)
    """
    complaint = "scriptdbg: cannot debug tally's scripts; its plug-in raised SystemExit: bad\n"
    assert run(write("app.py", source)) == (0, "[]\nSourceFileLoader True\n", complaint)


def test_a_plug_in_that_knows_nothing_of_editors_has_stacks_and_files(
    write, site, run_in_background
):
    install_tally(site)
    inner, script = write("inner.tally", "part = 5"), write("sums.tally", "call inner.tally")
    client = run_in_background(script, "--wait").attach()
    assert {str(inner), str(script)} <= set(client.ask("get_sources", own=True).paths)
    assert client.ask("get_source", path=str(script)).text == script.read_text()
    client.ask("add_breakpoint", function="inner")
    client.do("start")
    assert client.ask("get_stacks").groups[0]["frames"] == client.stack()
    assert "node_id" not in client.ask("get_stack_frame_vars", frame=0, count=0)
    script.write_bytes(b"call inner.tally\r\n")
    inner.write_text("part = 6")
    assert client.ask("get_changed_sources", paths=[str(inner), str(script)]).paths == [str(inner)]


ANCHORS = """

def name_on(call, line):
    name, sign, _ = call.statements.get(line, "").partition(" = ")
    return name if sign else None


def place_anchor(self, anchor):
    lines = [each for each in self.call.statements if name_on(self.call, each) == anchor]
    return self.place_line(lines[0])._replace(anchor=anchor) if lines else None


File.place_anchor = place_anchor
File.why_unmatched = lambda self, position: f"nothing sets {position}"
Frame.location = lambda self, plain=Frame.location: plain(self)._replace(
    anchor=name_on(self.call, self.call.line)
)
"""


@pytest.mark.slow
def test_a_plug_in_may_name_its_positions(write, site):
    install_tally(site, tally_debug=FILES["tally_debug.py"] + ANCHORS)
    script = write("sums.tally", "one = 1\ntwo = one + 1\nthree = two + 1\nprint three")
    with driving("debug", script) as debug:
        for name in "two", "ten":
            assert debug(f"break {script}#{name}")["breakpoints"][0]["state"] == "pending"
        stop = debug("run")
        assert (stop["frame"]["anchor"], stop["frame"]["line"]) == ("two", 2)
        assert [each["line"] for each in stop["source"] if each["current"]] == [2]
        two, ten = debug("breakpoints")["breakpoints"]
        assert (two["state"], two["line"]) == ("enabled", 2)
        assert (ten["state"], ten["message"]) == ("unmatched", "nothing sets ten")
        assert len(debug("list")["source"]) == 4
        assert debug(f"until {script}#three")["frame"]["anchor"] == "three"
