"""What is not a sound request gets an error that names the cause, and the adapter lives on."""

import json
import os
import socket
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptdbg_editor.dap.framing import Decoder, Garbled
from scriptdbg_editor.dap.handlers import HANDLERS
from tests.dap.programs import COUNTING
from tests.support.dap import framed
from tests.support.debuggee import SCRIPTDBG, scriptdbg, write_script
from tests.support.wire import HANG_SECONDS

THREADS = '{"seq": 900, "type": "request", "command": "threads", "note": "é"}'.encode()


def with_length(length, body=THREADS):
    return b"Content-Length: %d\r\n\r\n%s" % (length, body)


GARBLED = [
    (framed(b'{"seq": 900, "command": "threads", oops}'), 900, "not valid JSON"),
    (framed(b"\xff\xfe"), None, "not valid JSON"),
    (framed(b"[" * 100_000), None, "not valid JSON"),
    (framed(b""), None, "not valid JSON"),
    (framed(b"[1]"), None, "not a JSON object"),
    (with_length(len(THREADS) - 1), 900, f"is {len(THREADS) - 1}, but it has {len(THREADS)} bytes"),
    (with_length(len(THREADS) + 5), 900, f"is {len(THREADS) + 5}, but it has {len(THREADS)} bytes"),
    (with_length(5000), 900, "is 5000, but"),
    (with_length(10**30), 900, "over the limit"),
    (with_length(-1), 900, "in digits"),
    (b"hello\r\n\r\n", None, "'hello' is no header"),
]


def decode(*pieces):
    decoder, found = Decoder(), []
    for piece in pieces:
        decoder.feed(piece)
        found += iter(decoder.next, None)
    return found


@pytest.mark.parametrize(("raw", "seq", "cause"), GARBLED, ids=range(len(GARBLED)))
def test_the_message_after_a_bad_one_is_found(raw, seq, cause):
    garbled, following = decode(raw + framed({"a": 1}))
    assert (garbled.seq, following) == (seq, {"a": 1})
    assert cause in garbled.cause


@given(st.lists(st.dictionaries(st.text(), st.text() | st.just(framed({}).decode()))), st.data())
def test_sound_messages_come_whole_however_they_are_cut(messages, data):
    raw = b"".join(framed(json.dumps(each, ensure_ascii=False).encode()) for each in messages)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(raw)))))
    assert decode(*map(raw.__getitem__, map(slice, [0, *cuts], [*cuts, None]))) == messages


@given(st.lists(st.binary() | st.sampled_from([b"Content-Length: 3", b"\r\n", b"{", b"9" * 5000])))
def test_no_bytes_make_the_decoder_fail(pieces):
    assert all(isinstance(each, dict | Garbled) for each in decode(*pieces))


def test_a_session_outlives_garbled_messages(debug_in_editor):
    editor = debug_in_editor(COUNTING["main.gd"], "end", name="main.gd")
    editor.stop()
    lacking = framed({"seq": 900, "type": "request"}), 900, '"command"'
    for raw, seq, cause in [*GARBLED, lacking]:
        editor.send_bytes(raw)
        assert [*editor.threads()] == [1]
        if seq is None:
            assert cause in editor.event("output", category="important")["output"]
        else:
            assert cause in editor.response(seq)["message"]
    editor.send_bytes(with_length(5000))  # This time nothing follows, to show where it ends.
    assert "is 5000, but" in editor.response(900)["message"]
    editor.ask("continue", threadId=1)
    assert editor.exit_code() == 0


def test_every_request_is_answered_whatever_its_arguments(editor, debug_in_editor):
    fields = "threadId frameId variablesReference line column sourceReference expression name value"
    fields += " text breakpoints filters source start levels requestId progressId frame"
    commands = HANDLERS.keys() - {"restart", "terminate", "disconnect", "initialize"}
    commands -= {"continue", "next", "stepIn", "stepOut"}
    stopped = debug_in_editor(COUNTING["main.py"], "end")
    stopped.stop()
    for session in editor(), stopped:
        assert "'fly' is not supported" in session.fail("fly")["message"]
        assert "not supported" in session.fail("restartFrame", frameId=1)["message"]
        for junk in None, "\ud800", -1, 1, 2**70, 1.5, True, [None], {"path": "\0"}:
            for command in sorted(commands - {"attach"}):
                answer = session.response(
                    session.send(command, **dict.fromkeys(fields.split(), junk))
                )
                assert "fault in" not in answer.get("message", "")
    assert '"threadId" must be a whole number' in stopped.fail("next", threadId="1")["message"]
    assert "send launch or attach" in editor().fail("continue", threadId=1)["message"]


def test_requests_from_a_file_are_answered_though_it_has_ended(tmp_path):
    request = {"seq": 0, "type": "request", "command": "initialize", "arguments": []}
    (tmp_path / "requests").write_bytes(framed(request))
    with open(tmp_path / "requests", "rb") as requests:
        result = subprocess.run(
            [*SCRIPTDBG, "dap"], stdin=requests, capture_output=True, timeout=HANG_SECONDS
        )
    (response,) = decode(result.stdout)
    assert (response["request_seq"], response["success"], result.returncode) == (0, True, 0)


def test_a_port_serves_editors_side_by_side_and_hangs_up_on_a_web_page(
    adapter_port, editor, tmp_path
):
    program = write_script(tmp_path / "main.gd", COUNTING["main.gd"])
    editors = [editor(port=adapter_port), editor(port=adapter_port)]
    for each in editors:
        each.begin("launch", program=str(program), stopOnEntry=True)
        each.configuration_done()
        each.stop()
    editors[0].close()
    editors[1].ask("continue", threadId=1)
    assert editors[1].exit_code() == 0

    page = editor(port=adapter_port, initialize=False)
    launch = {
        "seq": 1,
        "type": "request",
        "command": "launch",
        "arguments": {"program": str(program)},
    }
    page.send_bytes(b"POST / HTTP/1.1\r\nHost: localhost\r\n" + framed(framed(launch)))
    assert [each.get("event") or each["success"] for each in page.read_to_end()] == ["output"]

    taken = scriptdbg("dap", "--port", adapter_port)
    assert (taken.returncode, "in use" in taken.stderr) == (2, True)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make a socket as another user")
def test_another_user_needs_the_token(request, editor, monkeypatch, tmp_path):
    monkeypatch.setenv("SCRIPTDBG_ADAPTER_TOKEN", "sesame")
    port = request.getfixturevalue("adapter_port")

    def connect_as_nobody(address):
        ours, theirs = socket.socketpair()
        # Root again at once: `send_fds` imports, and Python may be in a folder closed to others.
        code = f"""if True:
            import os, socket
            channel = socket.socket(fileno={theirs.fileno()})
            os.seteuid(65534)
            made = socket.socket()
            os.seteuid(0)
            socket.send_fds(channel, [b"."], [made.fileno()])
        """
        with ours, theirs:
            subprocess.run([sys.executable, "-c", code], pass_fds=[theirs.fileno()], check=True)
            connection = socket.socket(fileno=socket.recv_fds(ours, 1, 1)[1][0])
        connection.connect(address)
        return connection

    monkeypatch.setattr(socket, "create_connection", connect_as_nobody)
    stranger, program = editor(port=port), str(write_script(tmp_path / "main.py", ""))
    for command, token in ("launch", None), ("attach", None), ("launch", "wrong"):
        assert (
            "adapterToken" in stranger.fail(command, program=program, adapterToken=token)["message"]
        )
    stranger.begin("launch", program=program, adapterToken="sesame")
