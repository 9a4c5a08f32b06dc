"""What an instruction works on, as far as the bytecode before it tells.

A thread that is blocked in C shows only the instruction that made the call. Its operands are read
again from the frame's variables, with none of the program's code.
"""

from __future__ import annotations

import bisect
import dis
import functools
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from types import BuiltinMethodType, CodeType, FrameType, MethodDescriptorType
from typing import Any, NamedTuple

from scriptdbg.languages.python import frame_locals
from scriptdbg.languages.python.values import static
from scriptdbg.languages.python.values.static import MISSING


class Constant(NamedTuple):
    value: object


class Name(NamedTuple):
    name: str


class Attribute(NamedTuple):
    owner: Operand
    name: str


class Item(NamedTuple):
    owner: Operand
    key: Operand


class Call(NamedTuple):
    """A `with` statement is a call of `__enter__`."""

    callee: Operand
    arguments: tuple[Operand, ...] = ()
    keywords: tuple[str, ...] = ()
    """The names of the last arguments."""
    offset: int = 0


Operand = Constant | Name | Attribute | Item | Call | None
"""None is one that we could not follow."""


_LOADS = ("LOAD_FAST", "LOAD_DEREF", "LOAD_GLOBAL", "LOAD_NAME")
_STORES = ("STORE_FAST", "STORE_DEREF", "STORE_GLOBAL", "STORE_NAME")
_IDLE = {"PUSH_NULL", "EXTENDED_ARG", "NOP", "PRECALL", "NOT_TAKEN"}
_EXTENDS = {"LIST_EXTEND", "SET_UPDATE", "DICT_UPDATE"}
_IN_EXCEPT_CLAUSE = {*_LOADS, *_IDLE, "LOAD_ATTR", "BUILD_TUPLE", "CHECK_EXC_MATCH"}


class _Reading:
    """One pass over a code object, with the top of its stack. Whatever is not understood empties
    that, so what is left is always true."""

    def __init__(self, code: CodeType) -> None:
        self.offsets: list[int] = []
        self.calls: dict[int, Call] = {}
        self.stores: dict[int, Operand] = {}
        """By the offset of the call whose result is stored."""
        self._stack: list[Operand] = []
        self._keywords: tuple[str, ...] = ()
        self._each_pass: Operand = None
        self._code = code
        instructions = list(dis.get_instructions(code))
        for index, each in enumerate(instructions):
            self.offsets.append(each.offset)
            if each.is_jump_target:
                self._stack.clear()
            if each.opname == "BUILD_TUPLE" and _undoes(instructions[index + 1], each):
                self._stack += [self._pop() for _ in range(each.argval)]
            elif not _undoes(each, instructions[index - 1]):
                self._follow(each)
            if each.opname == "CALL":  # Python 3.11 may make the call one instruction early.
                before = instructions[index - 1]
                if before.opname == "PRECALL":
                    self.calls[before.offset] = self.calls[each.offset]
        self.handlers = dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
        self.with_exits = {
            first.offset
            for first, second in pairwise(instructions)
            if second.opname == "WITH_EXCEPT_START"
        }
        self.catch_alls = {
            each.offset
            for index, each in enumerate(instructions)
            if each.opname == "PUSH_EXC_INFO" and self._catches_all(instructions, index + 1)
        }

    def handlers_around(self, offset: int) -> Iterator[int]:
        """Where each begins, innermost first."""
        for _ in self.handlers:  # A handler's own code is covered by the next one out.
            entry = next((it for it in self.handlers if it.start <= offset < it.end), None)
            if entry is None:
                return
            yield (offset := entry.target)

    def _catches_all(self, instructions: list[dis.Instruction], index: int) -> bool:
        """Go through a `try`'s clauses, from the first, for a bare one or `BaseException`."""
        while True:
            each, index = instructions[index], index + 1
            if each.opname == "POP_TOP" or each.argval == "BaseException":
                return True
            if each.opname.startswith("POP_JUMP") and each.argval > each.offset:
                index = self.offsets.index(each.argval)
            elif each.opname not in _IN_EXCEPT_CLAUSE:
                return False

    def instruction_at(self, offset: int) -> int:
        return self.offsets[max(bisect.bisect_right(self.offsets, offset) - 1, 0)]

    def _pop(self) -> Operand:
        return self._stack.pop() if self._stack else None

    def _follow(self, instruction: dis.Instruction) -> None:
        name, value, push = instruction.opname, instruction.argval, self._stack.append
        if name.startswith(_LOADS):
            self._stack += map(Name, value if type(value) is tuple else (value,))
        elif name in ("LOAD_CONST", "LOAD_SMALL_INT"):
            push(Constant(value))
        elif name in ("LOAD_ATTR", "LOAD_METHOD"):
            push(Attribute(self._pop(), value))
        elif name in ("BINARY_SUBSCR", "BINARY_OP"):
            key, owner = self._pop(), self._pop()
            push(Item(owner, key) if instruction.argrepr in ("", "[]") else None)
        elif name.startswith("BUILD_") or name in _EXTENDS:
            for _ in range(1 - dis.stack_effect(instruction.opcode, instruction.arg)):
                self._pop()
            push(None)
        elif name == "KW_NAMES":
            self._keywords = self._code.co_consts[instruction.arg or 0]
        elif name in ("CALL", "CALL_KW"):
            self._call(instruction)
        elif name == "BEFORE_WITH":
            entering = Attribute(self._pop(), "__enter__")
            self.calls[instruction.offset] = Call(entering, offset=instruction.offset)
            self._stack.clear()
        elif name == "GET_ITER":
            self._each_pass = _called_by(self._pop())
            self._stack.clear()
        elif name == "FOR_ITER":
            if self._each_pass is not None:
                self.calls[instruction.offset] = Call(self._each_pass, offset=instruction.offset)
            self._each_pass = None
            self._stack.clear()
        elif name == "LOAD_SPECIAL":  # It pushes the method and its `self`.
            self._stack += Attribute(self._pop(), instruction.argrepr), None
            if instruction.argrepr.endswith("enter__"):
                self._pop()
        elif name == "COPY" and len(self._stack) >= value:
            push(self._stack[-value])
        elif name == "SWAP" and len(self._stack) >= value:
            self._stack[-1], self._stack[-value] = self._stack[-value], self._stack[-1]
        elif name == "STORE_ATTR":
            self._store(Attribute(self._pop(), value))
        elif name == "STORE_FAST_LOAD_FAST":
            self._store(Name(value[0]))
            push(Name(value[1]))
        elif name.startswith(_STORES):
            for each in value if type(value) is tuple else (value,):
                self._store(Name(each))
        elif name not in _IDLE:
            self._stack.clear()

    def _call(self, instruction: dis.Instruction) -> None:
        keywords: Any = self._keywords
        self._keywords = ()
        if instruction.opname == "CALL_KW":
            keywords = getattr(self._pop(), "value", ())
        arguments = [self._pop() for _ in range(instruction.argval)]
        call = Call(self._pop(), tuple(reversed(arguments)), keywords, instruction.offset)
        self.calls[instruction.offset] = call
        self._stack.append(call)

    def _store(self, target: Operand) -> None:
        if type(stored := self._pop()) is Call:
            self.stores[stored.offset] = target


def _undoes(second: dis.Instruction, first: dis.Instruction) -> bool:
    """The pair with which `a, b, c, d = ...` reverses its values."""
    is_pair = (first.opname, second.opname) == ("BUILD_TUPLE", "UNPACK_SEQUENCE")
    return is_pair and first.arg == second.arg and not second.is_jump_target


def _called_by(iterable: Operand) -> Operand:
    """The function in `iter(function, sentinel)`."""
    match iterable:
        case Call(Name("iter"), (function, _)):
            return function
    return None


_read = functools.lru_cache(maxsize=256)(_Reading)


def call_at(code: CodeType, offset: int) -> Call | None:
    reading = _read(code)
    return reading.calls.get(reading.instruction_at(offset))


def store_after(code: CodeType, offset: int) -> Operand:
    """Where the result of that call goes at once."""
    call = call_at(code, offset)
    return call and _read(code).stores.get(call.offset)


def is_result(code: CodeType, name: str) -> bool:
    """Whether the result of some call goes straight into this variable."""
    return Name(name) in _read(code).stores.values()


def open_withs(code: CodeType, offset: int) -> list[Call]:
    """The `with` statements that this place is in the body of, innermost first."""
    reading, found = _read(code), []
    for handler in reading.handlers_around(offset):
        if handler in reading.with_exits:
            body = min(it.start for it in reading.handlers if it.target == handler)
            found.append(call_at(code, body - 1))
    return [each for each in found if each]


def catches_all(code: CodeType, offset: int) -> bool:
    """Whether this place is in a `try` that has a clause for any exception at all."""
    reading = _read(code)
    return not reading.catch_alls.isdisjoint(reading.handlers_around(offset))


def is_steady(operand: Operand, code: CodeType) -> bool:
    """Whether no other thread can have changed it since the call began."""
    if type(operand) is Name:
        return operand.name in code.co_varnames and operand.name not in code.co_cellvars
    return type(operand) is Constant


def value_of(operand: Operand, frame: FrameType) -> Any:
    """Or `MISSING`, if only the program's code could tell."""
    match operand:
        case Constant(value):
            return value
        case Name(name):
            return variable(frame, name)
        case Attribute(owner, name) if (held := value_of(owner, frame)) is not MISSING:
            with suppress(AttributeError):
                return static.attribute(held, name)
        case Item(owner, key) if (held := value_of(owner, frame)) is not MISSING:
            with suppress(TypeError):
                return static.item(held, value_of(key, frame), MISSING)
    return MISSING


def method_of(callee: Operand, frame: FrameType) -> tuple[object, str] | None:
    """The object and the method's name, if that is written in C."""
    if type(callee) is Attribute:
        owner = value_of(callee.owner, frame)
        if type(static.inherited(type(owner), callee.name)) is MethodDescriptorType:
            return owner, callee.name
    bound = value_of(callee, frame)
    return (bound.__self__, bound.__name__) if type(bound) is BuiltinMethodType else None


def variable(frame: FrameType, name: str) -> Any:
    try:
        if frame_locals.has_slot(frame, name):
            return frame_locals.read_slot(frame, name)
    except KeyError:
        return MISSING
    for names in frame_locals.namespace(frame), frame.f_globals:
        if type(names) is dict and name in names:
            return names.get(name, MISSING)
    return MISSING
