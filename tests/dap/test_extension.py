"""The VS Code extension agrees with the adapter. `make vscode-check` tries it in an editor."""

import json
import tomllib
from pathlib import Path

import jsonschema
import pytest

from scriptdbg_editor.dap.arguments import Arguments
from scriptdbg_editor.dap.configuration import read_attach, read_launch
from tests.dap.node.runner import run_node

ROOT = Path(__file__).parents[2]
MANIFEST = json.loads((ROOT / "editor_client/vscode/package.json").read_text())
[DEBUGGER] = MANIFEST["contributes"]["debuggers"]
SCHEMAS = DEBUGGER["configurationAttributes"]


class Watched(dict):
    def __init__(self, fields):
        super().__init__(fields)
        self.asked = set()

    def get(self, name, default=None):
        self.asked.add(name)
        return super().get(name, default)


def names_read(read, **fields):
    given = Arguments({})
    given.fields = Watched(fields)
    read(given)
    return given.fields.asked


def test_the_launch_attributes_are_those_that_the_adapter_reads():
    assert SCHEMAS["launch"]["properties"].keys() == names_read(read_launch, module="app")


def test_the_attach_attributes_are_those_that_the_adapter_reads():
    read_to_be_refused = {"listen"}
    assert SCHEMAS["attach"]["properties"].keys() == names_read(read_attach) - read_to_be_refused


@pytest.mark.parametrize(
    "offered",
    DEBUGGER["initialConfigurations"]
    + [each["body"] for each in DEBUGGER["configurationSnippets"]],
    ids=lambda offered: offered["name"],
)
def test_an_offered_configuration_fits_the_attributes(offered):
    attributes = dict(offered)
    del attributes["name"]
    assert attributes.pop("type") == DEBUGGER["type"]
    schema = SCHEMAS[attributes.pop("request")] | {"additionalProperties": False}
    jsonschema.validate(attributes, schema)


def test_the_extension_has_the_version_of_the_debugger():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert MANIFEST["version"] == project["version"]


def test_the_extension_finds_the_command_and_fills_in_defaults(tmp_path):
    assert "\nok 1 " in run_node("--test-reporter=tap", "extension.test.js", tmp_path)
