"""A node graph's file: reading, drawing and compiling it."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.graphs.drawing import describe
from scriptdbg_vm.graphs.node_types import NODE_TYPES
from scriptdbg_vm.syntax.source import CompileError, Source
from tools.fuzz.scripts import compile_and_run, refusal
from tools.fuzz.target import ROOT, Target, samples
from tools.fuzz.trees import Trees

_FOLDERS = "examples/graphs", "tests/graphs/format1"


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    for folder in _FOLDERS:  # The samples name each other.
        shutil.copytree(ROOT / folder, scratch, dirs_exist_ok=True)
    path = scratch / "main.graph.json"

    def check(data: bytes) -> str | None:
        path.write_bytes(data)
        refused = compile_and_run(path)
        try:
            boxes, wires = describe(path.name, Source.read(path).text)
        except (CompileError, CompileFailed) as error:
            assert refused, f"it compiles, and cannot be drawn: {error}"
            if isinstance(error, CompileFailed):
                refusal(error)
            return refused
        outputs = {(box.anchor, pin.name) for box in boxes for pin in box.outputs}
        inputs = {(box.anchor, pin.name) for box in boxes for pin in box.inputs}
        for wire in wires:
            assert wire[:2] in outputs and wire[2:] in inputs, f"a wire has a loose end: {wire}"
        return refused

    seeds = samples(*(f"{folder}/*.graph.json" for folder in _FOLDERS))
    trees = Trees(map(json.loads, seeds), odd=NODE_TYPES)
    yield Target(check, seeds, trees.mutate_json, ["vm/scriptdbg_vm/graphs/*.py"])
