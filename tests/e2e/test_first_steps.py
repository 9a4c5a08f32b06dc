"""`--help`, and what a newcomer types by mistake."""

import re

import click
import pytest
from click.testing import CliRunner

from scriptdbg.cli import main
from scriptdbg.cli.run import run


def said(line, code, **settings):
    result = CliRunner().invoke(main, line.split(), **settings)
    assert result.exit_code == code, result.output
    return " ".join(result.output.split())


def every_command(command=main, path=""):
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from every_command(command.get_command(context, name), f"{path} {name}")


def test_help_has_every_option_and_each_whole_summary_even_on_a_narrow_terminal():
    commands = dict(every_command())
    for path, command in commands.items():
        text = said(f"help {path}", 0, terminal_width=50)
        assert not re.search(r"[<>]=?x|x[<>]|INTEGER|TEXT", text), path
        for option in command.params:
            if isinstance(option, click.Option) and not option.hidden:
                assert "".join(option.help.split()) in text.replace(" ", ""), (path, option.name)
        for other, each in commands.items():
            if other and other.rpartition(" ")[0] == path:
                assert each.help.splitlines()[0] in text


def test_a_programs_options_come_in_sections():
    assert re.search(r"--wait .* Python: -m .* Checks: --races ", said("run --help", 0))
    assert "Checks:" not in said("explore --help", 0)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("debgu app.py", "Did you mean `scriptdbg debug`?"),
        ("replay bug.tape", "Did you mean `scriptdbg tape replay`?"),
        ("app.py", "as in `scriptdbg debug app.py`"),
        ("run python3 app.py", "Leave out `python3`"),
        ("run game", "Name a .gd script"),
        ("debug game/project.godot", "Name a .gd script"),
        ("edit game/main.tscn", "Name a .gd script"),
        ("explore game", "Name a .gd script"),
        ("check app.py", "app.py is Python"),
        ("disasm app.py", "app.py is Python"),
    ],
)
def test_a_slip_gets_advice(tmp_path, monkeypatch, line, advice):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("scriptdbg.cli.run._RUNNERS", {})  # Or a fault would replace this process.
    (tmp_path / "game").mkdir()
    for name in "app.py", "game/project.godot", "game/main.tscn":
        (tmp_path / name).touch()
    assert advice in said(line, 2)


@pytest.mark.parametrize(
    ("line", "warned_of"),
    [
        ("main.gd --races", "--races"),
        ("main.gd easy --seed=3", "--seed"),
        ("--races main.gd --level 3 -m", None),
        ("-- main.gd --races", None),
        ("app.py --races", None),
    ],
)
def test_run_warns_of_its_own_option_among_a_scripts_arguments(capsys, line, warned_of):
    assert run.make_context("run", line.split()).params["args"][-1] == line.split()[-1]
    assert re.findall(r"(\S+) goes to the script", capsys.readouterr().err) == (
        [warned_of] if warned_of else []
    )
