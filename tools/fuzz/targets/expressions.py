"""What a debugger evaluates in a stopped frame."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.compiler.snippets import compile_snippet
from scriptdbg_vm.engine.catalog import new_machine
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.hooks import Aborted, Hooks, ThreadHooks, Wait
from scriptdbg_vm.library import catalog
from scriptdbg_vm.runtime.aside import Aside, AsideFailed
from scriptdbg_vm.runtime.budget import Budget
from scriptdbg_vm.runtime.context import Context
from tools.fuzz.scripts import INTERNAL_ERROR, WORDS, refusal
from tools.fuzz.target import Target, samples
from tools.fuzz.tokens import Tokens

_SCRIPT = """extends RefCounted
signal hit(points)
enum Kind {A, B}
var hp := 3
func test():
	const C = 2
	var n := 4; var x := 0.5; var s := "a b"; var v := Vector2(1, 2); var f := func(it): return it
	var a = [1, 2]; var d = {"a": 1}; var typed: Array[int] = [1]; var bytes := PackedByteArray(a)
	breakpoint
"""
_OWN_SEEDS = (
    *(b"n = n * C + hp", b"v.x += x", b"a[0] = d.a", b"typed.map(f)", b"hit.emit(Kind.B)"),
    *(b"s.substr(n, C)", b"bytes.slice(0, n)", b"d.get(s, self)", b"get(s)", b"await hit"),
)
_PRINTED = re.compile(rb"^\t+print\((.*)\)(?: *#.*)?$", re.MULTILINE)
_VALUES = {
    "int": "1",
    "float": "0.5",
    "bool": "true",
    "str": '"a b"',
    "Callable": "f",
    "Array": "[1, 2]",
    "Dictionary": '{"a": 1}',
    "StringName": '&"a"',
    "NodePath": '^"a/b:c"',
    **{name: f"{name}(1, 2)" for name in ("Vector2", "Vector2i")},
    **{name: f"{name}(1, 2, 3)" for name in ("Vector3", "Vector3i", "Color")},
    **{name: f"{name}(1, 2, 3, 4)" for name in ("Rect2", "Rect2i")},
}
_STEPS = 2000


class _Impatient(ThreadHooks):
    def wait(self, wait: Wait) -> None:
        raise Aborted("It would wait.")


class _Evaluator(ThreadHooks):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.text = ""
        self.error: Exception | None = None

    def breakpoint_statement(self) -> None:
        context, frame = self._context, self._context.frames[-1]
        aside = Aside(context, _Impatient(), shares_locks=True)
        aside.budget, self.error = Budget(_STEPS), None
        try:
            compile_snippet(context.machine, self.text, frame).run(aside, frame)
        except Exception as error:  # The VM would make a script error of it.
            self.error = error


class _Hooks(Hooks):
    def thread_started(self, context: Context) -> ThreadHooks:
        return _Evaluator(context) if context.is_main else _Impatient()


def _calls() -> Iterator[bytes]:
    """One of each built-in. The compiler itself makes those whose arguments are constant."""
    tables = {f"{_value_of(cls)}.": table for cls, table in catalog.METHODS.items()}
    for receiver, table in {"": catalog.FUNCTIONS, **tables}.items():
        for name, builtin in table.items():
            arguments = ", ".join(_value_of(each.type.cls) for each in builtin.parameters)
            yield f"{receiver}{name}({arguments})".encode()


def _value_of(cls: type | None) -> str:
    name = "int" if cls is None else cls.__name__
    return _VALUES.get(name) or f"{name}({'[1, 2]' if name.startswith('Packed') else ''})"


@contextmanager
def prepare(scratch: Path) -> Iterator[Target]:
    """All inputs share one machine, which makes it several times as fast."""
    (path := scratch / "main.gd").write_text(_SCRIPT)
    machine = new_machine(path, hooks=_Hooks(), stdout=(output := io.StringIO()), stderr=output)
    machine.console.has_input = engine_of(machine).threads.enabled = False
    main, cls = machine.main, machine.loader.compile(path).main_class

    def check(data: bytes) -> str | None:
        evaluator = cast(_Evaluator, main.hooks)
        evaluator.text = data.decode(errors="replace")
        evaluator.error = AssertionError("it was not evaluated")
        output.truncate(output.seek(0))
        instance = main.call(cls.method("new"))
        main.call(instance.method("test"))
        match evaluator.error:
            case None:
                return None
            case CompileFailed() as failure:
                return refusal(failure)
            case AsideFailed(text=text):
                assert INTERNAL_ERROR not in text, text
                return text
            case other:
                raise other

    printed = (it for each in samples("tests/vm/scripts/*/*.gd") for it in _PRINTED.findall(each))
    seeds = [*_OWN_SEEDS, *_calls(), *dict.fromkeys(b"[%s]" % each for each in printed)]
    covers = "syntax/expressions", "compiler/snippets", "compiler/folding", "library/*"
    mutate = Tokens(seeds, WORDS).mutate
    main.begin()
    try:
        yield Target(check, seeds, mutate, [f"vm/scriptdbg_vm/{each}.py" for each in covers])
    finally:
        main.end()
