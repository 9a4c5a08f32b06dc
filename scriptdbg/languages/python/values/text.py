"""Writing a value on one line, with work that is bounded by the room."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress

from scriptdbg.languages.python.values import (
    forms,
    reprs,
    static,
    thread_forms,  # noqa: F401  It registers its forms.
)
from scriptdbg.languages.python.values.forms import Form, Inner
from scriptdbg.languages.python.values.items import items_of

MAX_DEPTH = 8
MAX_ITEMS_FOR_REPR = 10_000
"""A longer container's own `__repr__` would most likely write all of it, holding the GIL."""

_LINE_BREAK = re.compile(r"[ \t]*[\r\n]\s*")
_BRACKETS = {"list": "[...]", "tuple": "(...)", "dict": "{...}"}


class _Full(BaseException):
    """Not an `Exception`, as it passes the handler of a form that fails."""


def show(value: object, room: int, asks: bool = True) -> str:
    """Unless it `asks`, no `__repr__` of the program's is called."""
    writer = _Writer(room, asks)
    with suppress(_Full):
        writer.write_value(value)
    return cut(writer.text, room)


def show_as_str(value: object, room: int) -> str:
    """As `str` would give it, with its line breaks."""
    method = static.inherited(type(value), "__str__")
    if method is str.__str__:
        return cut(value, room)  # type: ignore[arg-type]
    if method is object.__str__ or issubclass(type(value), type | bytes | bytearray):
        return show(value, room)
    if method is BaseException.__str__ or method is KeyError.__str__:
        arguments = static.attribute_of(BaseException, value, "args")
        if len(arguments) != 1:
            return show(arguments, room) if arguments else ""
        if method is KeyError.__str__:
            return show(arguments[0], room)
        if not issubclass(type(arguments[0]), BaseException):  # It could be a cycle.
            return show_as_str(arguments[0], room)
    answer = reprs.ask(str, value)
    return cut(_excuse(str, answer) if answer.text is None else answer.text, room)


def cut(text: str, room: int) -> str:
    """Also makes it fit for the wire, which takes no lone surrogate."""
    text = str.__getitem__(text, slice(room + 1)).encode(errors="backslashreplace").decode()
    return text if len(text) <= room else text[:room] + "…"


def _excuse(function: Callable[[object], str], answer: reprs.Answer) -> str:
    if answer.raised is None:
        return f"<{function.__name__}() is too slow>"
    return f"<{function.__name__}() raised {answer.raised}>"


class _Writer:
    def __init__(self, room: int, asks: bool) -> None:
        self.text = ""
        self._asks = asks
        self._room = room
        self._open: list[int] = []
        """The values being written, outermost first."""

    def write_value(self, value: object) -> None:
        cls = type(value)
        if id(value) in self._open:
            self._write(_BRACKETS.get(static.full_name(cls), "..."))
        elif len(self._open) > MAX_DEPTH:
            self._write("…")
        elif issubclass(cls, type):  # Its metaclass is not asked.
            self._write_form(forms.class_, value)
        elif form := forms.find(cls):
            self._write_form(form, value)
        elif self._asks:
            self._write_own_repr(value)
        else:
            self._write_form(forms.fallback(cls), value)

    def _write_own_repr(self, value: object) -> None:
        if static.full_name(type(value)) == "numpy.ndarray":
            self._write(f"shape {static.attribute_of(type(value), value, 'shape')}: ")
        elif (items := items_of(value)) and items.size > MAX_ITEMS_FOR_REPR:
            self._write_form(forms.fallback(type(value)), value)
            return
        answer = reprs.ask(repr, value)
        if answer.text is None:
            self._write(f"{_excuse(repr, answer)} ")
            self._write_form(forms.fallback(type(value)), value)
        else:
            self._write(_LINE_BREAK.sub(" ", answer.text[: forms.MAX_CHARACTERS]))
            self._write("…" if len(answer.text) > forms.MAX_CHARACTERS else "")

    def _write_form(self, form: Form, value: object) -> None:
        before = self.text
        self._open.append(id(value))
        try:
            for piece in form(value):
                if type(piece) is Inner:
                    self.write_value(piece.value)
                else:
                    self._write(piece)  # type: ignore[arg-type]
        except Exception:  # It is half built, or only has the name of a class that we know.
            self.text = before
            if form is forms.plain:
                raise
            self._write_form(forms.plain, value)
        finally:
            self._open.pop()

    def _write(self, piece: str) -> None:
        self.text += str.__getitem__(piece, slice(self._room + 1))
        if len(self.text) > self._room:
            raise _Full
