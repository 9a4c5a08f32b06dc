"""The exported Python names, with their parameters and the members that the manual names."""

from __future__ import annotations

import dis
import enum
import importlib
import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

MODULES = (
    *("scriptdbg", "scriptdbg.game", "scriptdbg.live", "scriptdbg.plugin"),
    *("scriptdbg_vm", "scriptdbg_editor"),
)
_DOCS = Path(__file__).parents[2] / "docs"
_ABOUT_INTERNALS = ("architecture.md", "vm.md", "benchmarks.md")
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
_MADE_BY_US = ("Client", "Debugger", "Leash", "Mod", "ScriptObject", "Thread")
"""A program is handed these, so their constructors are private."""


def words_in_manual(module: str) -> set[str]:
    """Every name in the code of the users' pages that speak of this module."""
    pages = (page for page in _DOCS.glob("*.md") if page.name not in _ABOUT_INTERNALS)
    texts = (text for page in pages if module in (text := page.read_text("utf-8")))
    return {word for text in texts for word in re.findall(r"\w+", " ".join(_CODE.findall(text)))}


def facts() -> Iterator[tuple[str, Iterable[str]]]:
    for module_name in MODULES:
        module, words = importlib.import_module(module_name), words_in_manual(module_name)
        for name in module.__all__:
            path, thing = f"{module_name}.{name}", getattr(module, name)
            if inspect.isclass(thing) and thing.__module__.startswith("scriptdbg"):
                yield from _class_facts(path, thing, words)
            else:
                yield path, parameters(thing) if inspect.isroutine(thing) else ()


def parameters(function: Callable[..., object], skipped: int = 0) -> Iterator[str]:
    if inspect.iscoroutinefunction(function):
        yield "async"
    for index, each in enumerate([*inspect.signature(function).parameters.values()][skipped:]):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield "*" if each.kind is each.VAR_POSITIONAL else "**"
            continue
        position = "" if each.kind is each.KEYWORD_ONLY else f"{index}:"
        yield position + each.name
        if each.default is each.empty:
            yield f"!{each.name}"
        elif isinstance(each.default, str | int | float | tuple | None):
            yield f"{each.name}={each.default!r}"


def _class_facts(path: str, kind: type, words: set[str]) -> Iterator[tuple[str, Iterable[str]]]:
    ours = [base for base in kind.__mro__ if base.__module__.startswith("scriptdbg")]
    names = {name for base in ours for name in _attributes(base)}
    members = {name for name in names & words if not name.startswith("_")}
    own = [f".{name}" for name in members]
    own += [f"!{name}" for name in getattr(kind, "__abstractmethods__", ())]
    if issubclass(kind, BaseException):
        bases = (base.__name__ for base in kind.__mro__[1:])
        own += [f"is {name}" for name in bases if name in words and name != "object"]
    elif not issubclass(kind, enum.Enum) and kind.__name__ not in _MADE_BY_US:
        own += parameters(kind)
    yield path, own
    for name in members:
        if inspect.isfunction(method := inspect.getattr_static(kind, name, None)):
            yield f"{path}.{name}", parameters(method, skipped=1)


def _attributes(kind: type) -> list[str]:
    """Only its code tells which ones a constructor sets."""
    constructor = vars(kind).get("__init__")
    code = dis.get_instructions(constructor) if inspect.isfunction(constructor) else ()
    assigned = [each.argval for each in code if each.opname == "STORE_ATTR"]
    return [*vars(kind), *inspect.get_annotations(kind), *assigned]
