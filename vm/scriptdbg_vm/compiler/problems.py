"""Why scripts do not compile."""

from __future__ import annotations

from collections.abc import Iterable

from scriptdbg_vm.syntax.source import CompileError


class CompileFailed(Exception):
    """Everything that is wrong with a script and with those it needs, in order of place."""

    def __init__(self, errors: Iterable[CompileError]) -> None:
        self.errors = in_order(errors)
        super().__init__("\n".join(map(str, self.errors)))


def in_order(errors: Iterable[CompileError]) -> list[CompileError]:
    """Sort errors by place, and drop repeats."""
    by_place = {(e.source.name, e.line, e.column, e.message): e for e in errors}
    return [by_place[place] for place in sorted(by_place)]


def unknown(what: str, name: str) -> str:
    return f'The {what} "{name}" is not declared, nor in the supported subset of the engine.'


def unknown_member(what: str, name: str, owner: object) -> str:
    return f'The {what} "{name}" is not in "{owner}", or not in the supported subset of it.'
