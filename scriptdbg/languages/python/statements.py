"""Which of Python's line events are the start of a statement.

Python also reports a line when it comes back to finish it: the call that ends a statement of
several lines, the exit from a `with`, each pass of a comprehension. A breakpoint would count those
as hits, and a step would seem to go backwards. A line that the compiler has copied, such as the
test of a `while` or the body of a `finally`, does start anew in each copy.
"""

from __future__ import annotations

import dis
import functools
import inspect
import weakref
from collections.abc import Callable, Iterator
from types import CodeType
from typing import NamedTuple

_OPENING = ("LOAD_", "NOP", "PUSH_NULL", "JUMP_", "BUILD_", "DELETE_", "RAISE_", "RETURN_CONST")
_FAMILY_LETTERS = len("LOAD_FAST")
"""Copies may differ past this, as LOAD_FAST and LOAD_FAST_CHECK do."""
_WITHIN_AWAIT = "JUMP_BACKWARD_NO_INTERRUPT"


class _Instruction(NamedTuple):
    offset: int
    """That of its first prefix, if it has any."""
    name: str
    line: int | None
    span: object
    target: int | None
    """Where it jumps."""

    def is_copy_of(self, other: _Instruction) -> bool:
        is_alike = self.name[:_FAMILY_LETTERS] == other.name[:_FAMILY_LETTERS]
        return is_alike and self.span == other.span


def _kept(find: Callable[[CodeType], frozenset[int]]) -> Callable[[CodeType], frozenset[int]]:
    """By identity: code objects are slow to hash, and those of different files can be equal."""
    cache: dict[int, tuple[frozenset[int], weakref.ref[CodeType]]] = {}

    def look_up(code: CodeType) -> frozenset[int]:
        key = id(code)
        if (found := cache.get(key)) is None:
            watcher = weakref.ref(code, functools.partial(cache.pop, key))
            found = cache[key] = find(code), watcher
        return found[0]

    return look_up


@_kept
def starts(code: CodeType) -> frozenset[int]:
    """The offsets at which a line event begins a statement, or a pass of a loop."""
    return frozenset(_find_starts(code))


@_kept
def lines(code: CodeType) -> frozenset[int]:
    """Those that have any of its instructions."""
    return frozenset(line for _, _, line in code.co_lines() if line is not None)


def line_at(code: CodeType, offset: int) -> int | None:
    return next((line for start, end, line in code.co_lines() if start <= offset < end), None)


def _find_starts(code: CodeType) -> Iterator[int]:
    body = list(_body(code))
    loop_heads = set() if _is_comprehension(code) else _loop_heads(body)
    is_inner_part = _is_comprehension(code) or _is_class_body(code)
    firsts: dict[int, _Instruction] = {}
    previous_line = 0
    for each in body:
        if each.name == "PUSH_EXC_INFO":  # A handler is not reached from what lies before it.
            previous_line = 0
        if each.line is None or (is_inner_part and each.line == code.co_firstlineno):
            continue
        first = firsts.setdefault(each.line, each)
        if each.is_copy_of(first) or each.offset in loop_heads:
            yield each.offset
        elif each.name.startswith(_OPENING) and each.name != _WITHIN_AWAIT:
            is_endless_loop = first.name == "NOP" and each.name == "JUMP_BACKWARD"
            if previous_line < each.line or (previous_line > each.line and is_endless_loop):
                yield each.offset
        previous_line = each.line


def _body(code: CodeType) -> Iterator[_Instruction]:
    """What follows the prologue."""
    has_begun, prefix = False, None
    for each in dis.get_instructions(code):
        if not has_begun:
            has_begun = each.opname == "RESUME"
        elif each.opname == "EXTENDED_ARG":
            prefix = prefix or each.offset
        else:
            line = each.positions.lineno if each.positions else None
            target = each.argval if each.opcode in dis.hasjrel else None
            yield _Instruction(prefix or each.offset, each.opname, line, each.positions, target)
            prefix = None


def _loop_heads(body: list[_Instruction]) -> set[int]:
    """Those of statements. From 3.12 a comprehension's loops are in the same code, after a SWAP."""
    heads: set[int] = set()
    inlined: list[range] = []
    previous = ""
    for each in body:
        if each.name in ("FOR_ITER", "GET_ANEXT") and previous == "SWAP":
            inlined.append(range(each.offset, each.target or each.offset + 1))
        if each.target is not None and each.target <= each.offset and each.name != _WITHIN_AWAIT:
            heads.add(each.target)
        if each.name != "GET_ITER":
            previous = each.name
    return {head for head in heads if not any(head in span for span in inlined)}


def _is_comprehension(code: CodeType) -> bool:
    """Or any other code that the compiler makes out of a part of a statement."""
    return code.co_name.startswith("<") and code.co_name not in ("<module>", "<lambda>")


def _is_class_body(code: CodeType) -> bool:
    return not code.co_flags & inspect.CO_OPTIMIZED and code.co_name != "<module>"
