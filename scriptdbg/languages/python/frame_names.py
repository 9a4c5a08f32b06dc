"""What each name means to text that is evaluated in a frame.

A name is looked for in the frame, the globals, the console's own names and the builtins, in that
order. Assigning changes it where it is found. One that is new, or a builtin, goes to the console.
"""

from __future__ import annotations

import builtins
import sys
from collections.abc import MutableMapping
from contextlib import suppress
from types import CellType, FrameType
from typing import Any

from scriptdbg.languages.python import frame_locals
from scriptdbg.languages.python.snippets import FRAME_CALLS, enclosing_class
from scriptdbg.languages.python.values import static

_CELLS = "<cells>"
"""The key in `scratch` of the cells through which the console's functions see its later names."""


class FrameNames:
    """A live view, for use as the locals of `eval`."""

    __slots__ = ("_declared", "_frame", "_scratch", "globals")

    def __init__(
        self,
        frame: FrameType | None,
        scratch: dict[str, Any],
        declared_global: frozenset[str] = frozenset(),
    ) -> None:
        self._frame = frame
        self._scratch = scratch
        self._declared = declared_global
        self.globals = frame.f_globals if frame else vars(sys.modules["__main__"])

    def __getitem__(self, name: str) -> object:
        """Raises `KeyError` for a builtin too, which the interpreter then finds by itself."""
        frame = self._frame
        if frame is not None and self.is_slot(name):
            try:
                return frame_locals.read_slot(frame, name)
            except KeyError:
                raise UnboundLocalError(f"variable '{name}' has no value here") from None
        if (home := self._home(name)) is not None:
            return home[name]
        if name in FRAME_CALLS:
            return self._call_in_frame(FRAME_CALLS[name])
        if name in ("exit", "quit"):  # The builtins would close the program's standard input.
            return sys.exit
        if name == "__class__":
            return self._own_class()
        if frame is not None and frame.f_back is not None and name in frame.f_code.co_freevars:
            # A class body's free variables are its caller's.
            return FrameNames(frame.f_back, self._scratch)[name]
        raise KeyError(name)

    def __setitem__(self, name: str, value: object) -> None:
        if self._frame is not None and self.is_slot(name):
            frame_locals.write_local(self._frame, name, value)
            return
        if (home := self._home(name)) is None:
            home = self._scratch
        home[name] = value
        if home is self._scratch and name in home.get(_CELLS, ()):
            self._scratch[_CELLS][name].cell_contents = value

    def __delitem__(self, name: str) -> None:
        """A slot keeps its value, as the frame's code may count on its having one."""
        if self.is_slot(name):
            return
        home = self._home(name)
        if home is None:
            raise KeyError(name)
        del home[name]
        if home is self._scratch and name in home.get(_CELLS, ()):
            del self._scratch[_CELLS][name].cell_contents

    def keys(self) -> list[str]:
        """The frame's names and the console's, as `dir()` lists them."""
        return sorted({*self._locals(), *filter(str.isidentifier, self._scratch)})

    def is_slot(self, name: str) -> bool:
        frame = self._frame
        return (
            frame is not None and name not in self._declared and frame_locals.has_slot(frame, name)
        )

    def is_defined(self, name: str) -> bool:
        return self.is_slot(name) or self._home(name) is not None

    def cell(self, name: str, is_bound: bool) -> CellType | None:
        """Through which a closure gets this name, unless it finds it as a global or a builtin."""
        is_slot = self.is_slot(name)
        home = None if is_slot else self._home(name)
        is_builtin = not is_slot and home is None and name in vars(builtins)
        if home is self.globals or (is_builtin and not is_bound):
            return None
        if home is not self._scratch:
            with suppress(KeyError, UnboundLocalError):
                return CellType(self[name])
        if is_slot:
            return CellType()
        cell: CellType = self._scratch.setdefault(_CELLS, {}).setdefault(name, CellType())
        if name in self._scratch:
            cell.cell_contents = self._scratch[name]
        else:
            del cell.cell_contents
        return cell

    def _home(self, name: str) -> MutableMapping[str, Any] | None:
        """For a name that is not a slot's."""
        if name in self._declared:
            return self.globals
        if self._frame is not None:
            namespace = frame_locals.namespace(self._frame)
            if name in namespace:
                return namespace
        if name in self.globals:
            return self.globals
        return self._scratch if name in self._scratch else None

    def _call_in_frame(self, name: str) -> object:
        if self.is_defined(name):
            shadow: Any = self[name]
            return shadow()
        if name == "super":
            with suppress(KeyError):
                return super(self["__class__"], self._first_argument())
            raise RuntimeError("super() needs the frame of a method")
        return self.keys() if name == "dir" else self._locals()

    def _locals(self) -> dict[str, object]:
        if self._frame is None:
            return self.globals.copy()
        return frame_locals.read_locals(self._frame)

    def _first_argument(self) -> Any:
        if self._frame is None or not self._frame.f_code.co_argcount:
            raise KeyError
        return self[self._frame.f_code.co_varnames[0]]

    def _own_class(self) -> type:
        """A method has a `__class__` variable only if its own code needs one."""
        first = self._first_argument()
        assert self._frame is not None
        wanted = enclosing_class(self._frame.f_code.co_qualname, True)
        lineage = static.lineage(type(first))
        if issubclass(type(first), type):
            lineage = (*static.lineage(first), *lineage)
        for cls in lineage:
            if static.qualname(cls) == wanted:
                return cls
        raise KeyError
