"""What a built-in may ask of the VM that calls it."""

from collections.abc import Generator
from typing import Literal, NamedTuple, Protocol, TypeAlias

from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.random import Pcg32


class Call(NamedTuple):
    """Yielded by a built-in to have script called; the result is sent back in.

    The interpreter keeps the generator as a frame, so script calls never recurse in Python.
    """

    callable: Value
    args: tuple[Value, ...]


Steps: TypeAlias = Generator[Call, Value, Value]


class Caller(Protocol):
    """The script thread that is calling a built-in."""

    @property
    def random(self) -> Pcg32:
        """The generator behind the global random functions."""

    def entropy(self) -> int:
        """Return 64 unpredictable bits."""

    def print(self, text: str, /) -> None:
        """Write a line of the program's output."""

    def log(self, kind: Literal["warning", "error"], text: str, /) -> None:
        """Report a problem that does not end the function."""
