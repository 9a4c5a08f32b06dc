"""What can be checked of a block without running it."""

import ast
import json
import re
import shlex
import subprocess
import tomllib
from unittest import mock

import click
import jsonschema

from scriptdbg.cli import main
from scriptdbg_editor.terminal.commands import TABLE
from scriptdbg_vm.engine.catalog import new_machine
from scriptdbg_vm.project import tools
from tests.manual.pages import ROOT
from tests.manual.transcripts import agrees, typed_at_prompts

_SCRIPTDBG_COMMAND = re.compile(r"(?:^|[|;&] *)(?:\w+=\S* +)*scriptdbg +([^|;&<>\n]*)", re.M)
_MAKE_TARGET = re.compile(r"^make +([\w.-]+)", re.MULTILINE)


def check(block, scratch):
    if "from" in block.markers:
        source = (ROOT / block.markers["from"]).read_text("utf-8")
        assert agrees(f"...\n{block.text}...", source), f"it is not in {block.markers['from']}"
    elif block.file:
        _FILE_CHECKS.get(block.language, str)(block.text)  # The page's commands try the rest.
    elif block.language == "gdscript":
        _check_gdscript(block.text, scratch)
    elif block.language in _CHECKS:
        _CHECKS[block.language](block.text)
    else:
        assert "not run" in block.markers, "nothing checks it: see tests/manual/README.md"


def commands_of(group, words=()):
    """Each command below a group, with the words that name it."""
    yield words, group
    if isinstance(group, click.Group):
        context = click.Context(group)
        for name in group.list_commands(context):
            yield from commands_of(group.get_command(context, name), (*words, name))


def _parse_command_line(words):
    named = {path: each for path, each in commands_of(main) if path == tuple(words[: len(path)])}
    path = max(named, key=len)
    assert not isinstance(named[path], click.Group), f"no such command: {shlex.join(words)}"
    # The files that an example names need not exist.
    with mock.patch.object(click.Path, "convert", lambda self, it, *_: self.coerce_path_result(it)):
        named[path].make_context(" ".join(path), words[len(path) :])


def _check_shell(text):
    subprocess.run(["bash", "-n"], input=text, encoding="utf-8", check=True)
    for words in _SCRIPTDBG_COMMAND.findall(re.sub(r"(^| )#.*", "", text, flags=re.MULTILINE)):
        _parse_command_line(shlex.split(words))
    rules = re.findall(r"^([\w.%-]+):", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE)
    for target in _MAKE_TARGET.findall(text):
        assert any(re.fullmatch(rule.replace("%", ".+"), target) for rule in rules), target


def _check_console(text):
    lines = text.splitlines()
    _check_shell("\n".join(line[2:] for line in lines if line.startswith("$ ")))


def check_dialogue(text):
    """Only for one that is not run, since a Python frame also takes code at the prompt."""
    for line in typed_at_prompts(text.splitlines()):
        TABLE.resolve(line)


def _check_python(text):
    compile(text, "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)


def _check_gdscript(text, scratch):
    script = scratch / "example.gd"
    script.write_text(text, "utf-8")
    problems = tools.check(new_machine(script), script)
    assert not problems, "\n".join(map(str, problems))


def _check_launch_configuration(text):
    configuration = json.loads(text)
    extension = json.loads((ROOT / "editor_client/vscode/package.json").read_text("utf-8"))
    (debugger,) = extension["contributes"]["debuggers"]
    arguments = debugger["configurationAttributes"][configuration["request"]]["properties"]
    common = {"name": {}, "type": {"const": debugger["type"]}, "request": {}}
    schema = {"properties": arguments | common, "additionalProperties": False}
    jsonschema.validate(configuration, schema)


_FILE_CHECKS = {"python": _check_python, "toml": tomllib.loads, "json": json.loads}
_CHECKS = _FILE_CHECKS | {
    "sh": _check_shell,
    "console": _check_console,
    "json": _check_launch_configuration,
}
