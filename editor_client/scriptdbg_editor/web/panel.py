"""What every panel is: some state, a view of it, and commands that change it."""

from __future__ import annotations

import inspect
import typing
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, TypeVar

from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.session import Session
from scriptdbg_protocol import events
from scriptdbg_protocol.frames import Frame
from scriptdbg_protocol.message import Event

if TYPE_CHECKING:
    from scriptdbg_editor.web.workbench import Workbench

Json = dict[str, Any]

GRACE_SECONDS = 0.15
"""What a stop showed stays this long after it, so that a step does not make the page flicker."""

_Method = TypeVar("_Method", bound=Callable[..., Awaitable[object]])


class Refusal(ClientError):
    """A command cannot be carried out."""


@dataclass(frozen=True)
class View:
    """A page gets the `fields`, and only the rows near those that it shows. So a list of any
    length costs what a screenful does."""

    fields: Json
    items: Sequence[Any] = ()
    row: Callable[[Any], Json] = dict
    reveal: Reveal | None = None


@dataclass(frozen=True, eq=False)
class Reveal:
    """Has each page scroll to a row, once."""

    index: int


def command(method: _Method) -> _Method:
    """Let a page call this method, with arguments of the types that it declares."""
    vars(method)["is_command"] = True
    return method


class Panel:
    NAME: ClassVar[str]

    def __init__(self, bench: Workbench) -> None:
        self.bench = bench

    def view(self) -> View:
        raise NotImplementedError

    async def run(self) -> None:
        """Runs for as long as the editor does."""

    async def greet(self, session: Session) -> None:
        """Called for a new connection, before the program is started."""

    async def follow(self, session: Session) -> None:
        """Runs for as long as the connection lasts."""

    def hear(self, event: Event | Frame) -> None:
        """Told of each event, after the model."""

    def part(self) -> None:
        """The connection is over."""

    async def obey(self, name: str, arguments: Json) -> object:
        method = getattr(self, name, None)
        if method is None or not getattr(method, "is_command", False):
            raise Refusal(f"there is no command {self.NAME}.{name:.80}")
        try:
            inspect.signature(method).bind(**arguments)
        except TypeError as error:
            raise Refusal(f"{self.NAME}.{name}: {error}") from None
        types = typing.get_type_hints(method)
        for key, value in arguments.items():
            if not _fits(value, types[key]):
                raise Refusal(f"{self.NAME}.{name}: {key} cannot be {value!r:.80}")
        return await method(**arguments)


class Tally(NamedTuple):
    number: int
    tone: Literal["", "warn", "bad"] = ""


class Tab(Panel):
    """A panel that shares the area under the source. A page is sent only the one that it shows."""

    def tally(self) -> Tally:
        raise NotImplementedError

    def explains(self, stop: events.DebugEnterThread) -> bool:
        """Whether such a stop brings it up."""
        return False


def _fits(value: object, wanted: Any) -> bool:
    origin, arguments = typing.get_origin(wanted), typing.get_args(wanted)
    if origin is typing.Literal:
        return value in arguments
    if origin is list:
        return isinstance(value, list) and all(_fits(each, arguments[0]) for each in value)
    return isinstance(value, origin if origin is dict else wanted)


_Item = TypeVar("_Item")


def toggle(items: set[_Item], item: _Item, present: bool) -> None:
    (items.add if present else items.discard)(item)
