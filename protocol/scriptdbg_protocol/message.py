"""The kinds of message, and how one becomes a frame."""

from __future__ import annotations

from typing import Any, ClassVar, Generic, Self, TypeVar, get_args, get_origin

from scriptdbg_protocol.errors import UnknownMessage
from scriptdbg_protocol.frames import Channel, Frame
from scriptdbg_protocol.schema import Struct

VERSION = 1


def is_capture(name: str) -> bool:
    """Captures are named `prefix:name`, and travel on MAIN or DISCARDABLE."""
    return ":" in name


class Message(Struct):
    """A subclass gives its wire name in the class statement: `class Ok(Reply, name="ok")`."""

    NAME: ClassVar[str]
    BY_NAME: ClassVar[dict[str, Any]]
    """Every message that travels in this class's direction."""

    def __init_subclass__(cls, name: str | None = None) -> None:
        super().__init_subclass__()
        if name is not None:
            cls.NAME = name
            cls.BY_NAME[name] = cls

    def to_frame(self, channel: Channel | None = None, **envelope: int | None) -> Frame:
        """`envelope` is a request's `id` or a reply's `re`."""
        if channel is None:
            channel = Channel.MAIN if is_capture(self.NAME) else Channel.OTHER
        numbers = {key: number for key, number in envelope.items() if number is not None}
        return Frame(channel, self.NAME, self.to_wire() | numbers)

    @classmethod
    def from_frame(cls, frame: Frame) -> Self:
        """Call this on `Request` or on `TargetMessage`, to get whichever the frame holds."""
        kind: type[Self] | None = cls.BY_NAME.get(frame.name)
        if kind is None:
            raise UnknownMessage(f"there is no message named {frame.name[:80]!r}")
        return kind.from_wire(frame.fields, frame.name)


class TargetMessage(Message):
    """Anything that a target sends."""

    BY_NAME: ClassVar[dict[str, Any]] = {}


class Reply(TargetMessage):
    """Goes to the client that asked."""


class Event(TargetMessage):
    """Goes to every client."""


ReplyT = TypeVar("ReplyT", bound=Reply, covariant=True)


class Request(Message, Generic[ReplyT]):
    """Anything that a client sends. It is answered by `ReplyT`, or else by `error`."""

    BY_NAME: ClassVar[dict[str, Any]] = {}

    @classmethod
    def reply_type(cls) -> type[Reply]:
        bases = (base for each in cls.__mro__ for base in getattr(each, "__orig_bases__", ()))
        generic = next(base for base in bases if get_origin(base) is Request)
        reply: type[Reply] = get_args(generic)[0]
        return reply
