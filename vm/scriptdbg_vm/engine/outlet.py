"""Where the calls of `Live` go. The VM has no instruments of its own: a `Supplier` brings them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from scriptdbg_vm.values.errors import Value

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context
    from scriptdbg_vm.runtime.machine import Machine


class Key(NamedTuple):
    """Names a registration. An outlet keeps this and no Callable, so that it delays no death."""

    method: str
    name: str


class Outlet(ABC):
    """One machine's. It is called on the script's thread, with arguments that nobody has checked,
    and reports what is wrong with them by itself."""

    @abstractmethod
    def tell(self, context: Context, method: str, arguments: Sequence[Value]) -> None:
        """A call that registers nothing and has no result."""

    @abstractmethod
    def ask(self, context: Context, method: str, arguments: Sequence[Value]) -> Value:
        """A call that has a result, or None if it is refused. Lists and graphs are Python's."""

    @abstractmethod
    def update(self, key: Key, arguments: Sequence[Value] | None, place: str) -> None:
        """This is what is registered there now, if anything."""

    @abstractmethod
    def report(self, text: str, place: str) -> None:
        """Of a script's mistake."""

    @abstractmethod
    def begin_frame(self) -> None:
        """On main, after a program's wait for the frame."""

    @abstractmethod
    def end_frame(self) -> None:
        """On main, which may call listeners."""

    @abstractmethod
    def close(self) -> None:
        """The machine was a mod's, and all that it registered goes with it."""


class Supplier(ABC):
    @abstractmethod
    def outlet_for(self, machine: Machine) -> Outlet:
        """Its scripts have used `Live`. Two threads may ask at once, and one answer is kept."""

    @abstractmethod
    def mods_frame_ended(self) -> None:
        """Called by `Mods.frame`, once all of its mods have had their frame."""


supplier: Supplier | None = None
"""The process's. Set it through `embedding.watching.supply`, which tells the mods."""
