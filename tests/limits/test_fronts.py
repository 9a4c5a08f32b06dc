"""Strangers at the editor's port and the adapter's, and the size of a page's message."""

import math
import socket
from contextlib import ExitStack, asynccontextmanager
from functools import partial

import pytest
import trio
from starlette.responses import PlainTextResponse
from starlette.websockets import WebSocket
from wsproto import ConnectionType, WSConnection, events

from scriptdbg_editor.connection import socket_owner
from scriptdbg_editor.dap import serving
from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.web.guard import Guard
from scriptdbg_editor.web.http_server import MAX_MESSAGE_BYTES, serve_http
from scriptdbg_protocol import admission
from tests.support.dap import framed

ROOM = 3


@pytest.fixture(autouse=True)
def little_room(monkeypatch):
    monkeypatch.setattr(admission, "MAX_STRANGERS", ROOM)
    monkeypatch.setattr(admission, "HELLO_SECONDS", math.inf)
    monkeypatch.setattr("hypercorn.config.Config.keep_alive_timeout", math.inf)


async def call(stack, port):
    stream = await trio.open_tcp_stream("127.0.0.1", port)
    stack.enter_context(stream.socket)
    return stream


async def say(stream, data, ending):
    await stream.send_all(data)
    heard = b""
    while ending not in heard:
        more = await stream.receive_some()
        assert more, heard
        heard += more


async def check_strangers(monkeypatch, connect, show_token, show_none):
    admitted, strangers = await connect(), []
    await show_token(admitted)
    for _ in range(ROOM + 1):
        strangers.append(await connect())
        await show_none(strangers[-1])
    assert await strangers[0].receive_some() == b""
    for each in strangers[1:]:
        await show_none(each)
    monkeypatch.setattr(admission, "HELLO_SECONDS", 0)
    assert await (await connect()).receive_some() == b""
    await show_token(admitted)


async def measure_messages(scope, receive, send):
    if scope["type"] == "http":
        await PlainTextResponse("welcome")(scope, receive, send)
        return
    await (page := WebSocket(scope, receive, send)).accept()
    async for text in page.iter_text():
        await page.send_text(str(len(text)))


@asynccontextmanager
async def editor():
    with socket.create_server(("127.0.0.1", 0)) as listener, ExitStack() as stack:
        connect = partial(call, stack, listener.getsockname()[1])
        async with in_background(partial(serve_http, listener, Guard(measure_messages, "sesame"))):
            yield connect


async def test_strangers_at_the_editor(monkeypatch, capsys):
    def get(path, ending):
        return partial(
            say, data=b"GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n" % path, ending=ending
        )

    async with editor() as connect:
        await check_strangers(
            monkeypatch, connect, get(b"/sesame/", b"welcome"), get(b"/", b"scriptdbg printed.")
        )
    assert capsys.readouterr().err == ""


async def test_both_sides_of_the_size_of_a_pages_message():
    page = WSConnection(ConnectionType.CLIENT)

    async def answer_to(event):
        await stream.send_all(page.send(event))
        while not (answer := next(page.events(), None)):
            page.receive_data(await stream.receive_some() or None)
        return answer

    async with editor() as connect:
        stream = await connect()
        await answer_to(events.Request("localhost", "/sesame/socket"))
        largest = "x" * MAX_MESSAGE_BYTES
        assert (await answer_to(events.TextMessage(largest))).data == str(MAX_MESSAGE_BYTES)
        assert (await answer_to(events.TextMessage(largest + "x"))).code == 1009


async def test_strangers_at_the_adapter(monkeypatch, capsys):
    def attach(token, ending):
        request = {"seq": 1, "type": "request", "command": "attach"}
        return partial(say, data=framed(request | {"arguments": token}), ending=ending)

    monkeypatch.setattr(socket_owner, "is_our_user", lambda *ends: False)
    monkeypatch.setenv(serving.TOKEN_VARIABLE, "sesame")
    with ExitStack() as stack:
        async with in_background(partial(serving._listen, None, 0)):
            while not (printed := capsys.readouterr().out):
                await trio.lowlevel.checkpoint()
            port = int(printed.splitlines()[0].rpartition(":")[2])
            await check_strangers(
                monkeypatch,
                partial(call, stack, port),
                attach({"adapterToken": "sesame", "processId": []}, b"processId"),
                attach({}, b"adapterToken"),
            )
