"""Writes node graphs briefly, and runs them in this process."""

import json

from scriptdbg_vm.engine.catalog import CLASSES
from tests.support.gdscript import run_file, write_files


def wire(source):
    return {"from": source}


def node(node_id, kind, then=None, settings=None, /, **inputs):
    """`settings` may be just the one that the type needs."""
    if isinstance(settings, str):
        key = {"emit": "signal", "signal": "signal", "new": "class"}.get(kind, "name")
        settings = {key: settings}
    parts = {"next": then, "inputs": inputs}
    return {"id": node_id, "type": kind, **(settings or {})} | {k: v for k, v in parts.items() if v}


def event(then, **settings):
    """The method that `run_graph` calls."""
    return node("test", "custom", then, settings)


def graph(*nodes, **declarations):
    """On one line, so that only ids tell its nodes apart."""
    return json.dumps({"format": 1, **declarations, "nodes": nodes})


def run_graph(folder, text, files=None, **options):
    write_files(folder, {"main.graph.json": text, **(files or {})})
    return run_file(folder / "main.graph.json", classes=CLASSES, **options)
