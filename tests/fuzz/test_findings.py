"""Inputs that once got past a parser, each through its target and with the right refusal."""

import json

import msgpack
import pytest

from scriptdbg_protocol.schema import MAX_TREE_DEPTH
from tests.support.debuggee import scriptdbg
from tools.fuzz.target import prepared


def as_json(**fields):
    return json.dumps(fields).encode()


def scene_of_depth(depth):
    node = msgpack.packb({"node_id": 1, "name": "", "type": "", "children": []})[:-1]
    payload = b"\x92\xb0scene:scene_tree\x81\xa4root" + (node + b"\x91") * depth + node + b"\x90"
    return len(payload).to_bytes(4, "little") + payload


def doubling(first, then):
    lines = (f"const V{n + 1} = {then.format(f'V{n}')}\n" for n in range(60))
    return f"const V0 = {first}\n{''.join(lines)}".encode()


TOO_MANY_CONSTANTS = "This script's constants come to more than 8,388,608 characters and items."
FINDINGS = [
    ("addresses", b"a..b:1", "is not HOST:PORT: no host can be called 'a..b'"),
    ("addresses", b"x" * 64 + b":1", "no host can be called 'xxx"),
    ("addresses", b"\x1b[2J:1", "no host can be called '\\x1b[2J'"),
    ("addresses", b"\xff:1", "no host can be called '\\udcff'"),
    ("addresses", b":" + b"9" * 5000, "with a port from 0 to 65535"),
    ("dap_framing", b"x content-length:" + b" " * 20_000, "'x content-length:' is no header"),
    ("dap_launch", as_json(module="\0"), "\"module\" has '\\x00', which cannot be passed"),
    ("dap_launch", as_json(module="m", args=["\ud800"]), "\"args\" has '\\ud800', which cannot"),
    ("dap_launch", as_json(module="m", env={"A\0": ""}), "\"env\" has 'A\\x00', which cannot"),
    ("dap_launch", as_json(module="m", frames=2**53), '"frames" is out of range'),
    ("frames", scene_of_depth(500), "scene:scene_tree.root is nested more than 128 deep"),
    ("gdscript", doubling("'ab'", "{0} + {0}"), TOO_MANY_CONSTANTS),
    ("gdscript", doubling("[0]", "[{0}, {0}]") + b"const D = {V60: 1}", TOO_MANY_CONSTANTS),
    ("records", b"[" * 100_000, "It is left alone."),
]


@pytest.mark.parametrize(
    ("name", "data", "refusal"), FINDINGS, ids=[f"{it[0]}-{n}" for n, it in enumerate(FINDINGS)]
)
def test_a_finding_is_refused_with_its_cause(name, data, refusal, tmp_path):
    with prepared(name, tmp_path) as target:
        assert refusal in target.check(data)


def test_a_tree_may_be_as_deep_as_the_limit(tmp_path):
    with prepared("frames", tmp_path) as target:
        assert target.check(scene_of_depth(MAX_TREE_DEPTH)) is None
        assert "nested more than" in target.check(scene_of_depth(MAX_TREE_DEPTH + 1))


def test_a_graph_with_its_suffix_in_capitals_is_not_run_as_python(tmp_path):
    (path := tmp_path / "door.graph.JSON").write_text('{"format": 1, "nodes": []}')
    done = scriptdbg("run", path)
    assert done.returncode == 2
    assert "would be taken for Python. Spell its suffix in lower case." in done.stderr
