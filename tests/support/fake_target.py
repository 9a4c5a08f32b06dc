"""A scripted target on a real socket, for what a real one never does or does only by chance."""

import functools
from contextlib import asynccontextmanager

import trio

from scriptdbg_editor import connect
from scriptdbg_editor.tasks import in_background
from scriptdbg_protocol import events, replies
from scriptdbg_protocol.frames import Decoder, Frame

HELLO = replies.Hello(protocol=1, pid=42, name="game.gd", languages=("gdscript",))


def tid(number):
    return b"t%d" % number


def thread_info(number):
    name = "main" if number == 1 else "work"
    return events.ThreadInfo(
        tid=tid(number), is_main=number == 1, name=name, language="gdscript", thread_tag=number
    )


def enter(number, stop, reason="breakpoint"):
    return events.DebugEnterThread(
        tid=tid(number),
        is_main=number == 1,
        stop=stop,
        reason=reason,
        text="",
        severity=1,
        can_continue=True,
    )


def alert(number):
    return events.ThreadAlert(
        tid=tid(number),
        is_main=number == 1,
        reason="breakpoint",
        text="",
        severity=1,
        can_continue=True,
        has_stack_dump=True,
    )


class Peer:
    """The target's end of a connection."""

    def __init__(self, stream):
        self.stream = stream
        self._decoder = Decoder()

    async def receive(self):
        while (frame := self._decoder.next_frame()) is None:
            if not (data := await self.stream.receive_some()):
                await trio.sleep_forever()
            self._decoder.feed(data)
        return frame

    async def send(self, *messages):
        frames = (each if isinstance(each, Frame) else each.to_frame() for each in messages)
        await self.stream.send_all(b"".join(frame.encode() for frame in frames))

    async def answer(self, request, *answers):
        await self.send(*(each.to_frame(re=request.fields["id"]) for each in answers))

    async def expect(self, name, *answers):
        request = await self.receive()
        assert request.name == name
        await self.answer(request, *answers)
        return request


@asynccontextmanager
async def listening(behave):
    """Gives an address where `behave(peer)` serves each connection, which then closes."""
    async with in_background() as tasks:
        serve = functools.partial(trio.serve_tcp, host="127.0.0.1")
        (listener,) = await tasks.start(serve, lambda stream: behave(Peer(stream)), 0)
        yield f"127.0.0.1:{listener.socket.getsockname()[1]}"


@asynccontextmanager
async def connected(behave):
    """Gives a client whose target, after `hello`, does `behave(peer)`."""

    async def greet(peer):
        await peer.expect("hello", HELLO)
        await behave(peer)

    async with listening(greet) as address, connect(address, "token") as client:
        yield client
