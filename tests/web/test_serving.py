"""Who the editor's server lets in, and what it does with bad input. No browser is needed."""

import http.client
import json
import socket
from urllib.parse import urlsplit

import pytest
from wsproto import ConnectionType, WSConnection
from wsproto.events import AcceptConnection, Request, TextMessage

from tests.support.debuggee import scriptdbg, write_script
from tests.support.wire import HANG_SECONDS, until


def get(port, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=HANG_SECONDS)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


class Socket:
    def __init__(self, port, path, host=None, origin=None):
        self._socket = socket.create_connection(("127.0.0.1", port), HANG_SECONDS)
        self._protocol = WSConnection(ConnectionType.CLIENT)
        headers = [(b"origin", origin.encode())] if origin else []
        self._send(Request(host or f"127.0.0.1:{port}", path, extra_headers=headers))
        self._events = self._read()
        self.is_accepted = isinstance(next(self._events), AcceptConnection)

    def _send(self, event):
        self._socket.sendall(self._protocol.send(event))

    def _read(self):
        with self._socket:
            while data := self._socket.recv(65536):
                self._protocol.receive_data(data)
                yield from self._protocol.events()

    def answer_to(self, text):
        self._send(TextMessage(text))
        batch = ""
        for event in self._events:
            batch += event.data
            if event.message_finished:
                self._send(TextMessage('{"painted": true}'))
                if answers := json.loads(batch)["answers"]:
                    return answers[0]
                batch = ""
        raise AssertionError("the editor hung up")


def test_a_missing_token_and_a_foreign_host_or_origin_are_refused(serve):
    address = urlsplit(serve("edit", "--no-browser").address)
    port, home = address.port, address.path
    assert address.hostname == "127.0.0.1"
    page = get(port, home)
    assert (page.status, "default-src 'none'" in page.headers["Content-Security-Policy"]) == (
        200,
        True,
    )
    assert get(port, home, Host="localhost:9", Origin="http://localhost:9").status == 200
    assert get(port, home + "../serving.py").status == 404

    for path in "/", "/main.js", "/socket", home[:-2] + "/", "/%C3%A9/":
        assert (get(port, path).status, "token" in get(port, path).text) == (403, True)
    for host in "evil.example", f"127.0.0.1.evil.example:{port}", "":
        assert get(port, home, Host=host).status == 403
    for origin in "http://evil.example", "null", f"http://127.0.0.1:{port + 1}":
        assert get(port, home, Origin=origin).status == 403
        assert not Socket(port, home + "socket", origin=origin).is_accepted
    assert not Socket(port, "/socket").is_accepted
    assert not Socket(port, home + "socket", host=f"evil.example:{port}").is_accepted

    page = Socket(port, home + "socket", origin=f"http://127.0.0.1:{port}")

    def error(name, **given):
        return page.answer_to(json.dumps({"id": 1, "do": name, "with": given}))["error"]

    for text in "{", "[]", "[" * 100_000, '{"window": "nowhere", "first": 0, "count": 1}':
        assert "cannot read the message" in page.answer_to(text)["error"]
    assert error("nothing.here") == "there is no command nothing.here"
    assert error("source.close") == "there is no command source.close"
    assert "missing a required argument" in error("threads.pin")
    assert error("threads.sort", column="age") == "threads.sort: column cannot be 'age'"
    assert error("controls.pause") == "no program is being debugged"


def test_the_browser_is_given_a_ticket_that_works_once_and_never_the_token(serve, tmp_path):
    told = tmp_path / "told"
    browser = write_script(tmp_path / "browser", f'#!/bin/sh\necho "$1" > {told}\n')
    browser.chmod(0o755)
    address = urlsplit(serve("edit", environment={"BROWSER": str(browser)}).address)
    ticket = urlsplit(until(lambda: told.exists() and told.read_text().strip()))
    assert address.path.strip("/") not in ticket.path
    assert get(ticket.port, ticket.path).headers["Location"] == address.path
    assert get(ticket.port, ticket.path).status == 403


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.gd"], "does not exist"),
        (["--attach", "nobody"], "no target has the pid, name or address 'nobody'"),
        (["--attach", "1", __file__], "--attach cannot go with a FILE"),
        (["--frames", "3"], "no FILE is given"),
        (["--port", "{port}"], "cannot listen on 127.0.0.1:{port}: Address already in use"),
    ],
)
def test_bad_usage_names_its_cause(words, cause):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = scriptdbg("edit", "--no-browser", *(each.format(port=port) for each in words))
    assert (result.returncode, cause.format(port=port) in result.stderr) == (2, True)
