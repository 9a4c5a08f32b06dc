"""The check that ends each test here must be able to fail."""

import pytest

from tests.support.dap_schema import faults_of_conversation, faults_of_message


def event(name, seq=1, **body):
    return {"seq": seq, "type": "event", "event": name, "body": body}


def response(command, seq=1, to=1, **body):
    head = {"seq": seq, "type": "response", "request_seq": to}
    return head | {"command": command, "success": True, "body": body}


def request(command, **arguments):
    return {"seq": 1, "type": "request", "command": command, "arguments": arguments}


def variables(reference):
    variable = {"name": "n", "value": "1", "variablesReference": reference}
    return response("variables", variables=[variable])


def stack(**source):
    frame = {"id": 1, "name": "f", "line": 1, "column": 1, "source": source}
    return response("stackTrace", stackFrames=[frame])


def failure(**error):
    return response("threads", error=error) | {"success": False}


@pytest.mark.parametrize(
    ("right", "wrong", "fault"),
    [
        (event("stopped", reason="step"), event("stopped"), "'reason' is a required"),
        (event("exited", exitCode=0), event("exited", exitCode="0"), "exitCode"),
        (event("exited", exitCode=0), event("exited", exitCode=False), "exitCode"),
        (event("continued", threadId=2**31 - 1), event("continued", threadId=2**31), "threadId"),
        (event("terminated"), event("finished"), "no such message"),
        (event("terminated"), event("Terminated"), "is not one of"),
        (response("threads", threads=[]), response("threads"), "'threads' is a required"),
        (response("next"), response("leap"), "no such message"),
        (variables(0), variables(-1), "minimum"),
        (stack(path="a.py"), stack(path=None), "stackFrames[0].source.path"),
        (failure(id=1, format="no"), failure(id=1), "'format' is a required"),
        (request("runInTerminal", cwd="", args=[]), request("runInTerminal", cwd=""), "'args'"),
        (request("runInTerminal", cwd="", args=[]), request("threads"), "no such message"),
    ],
)
def test_a_wrong_message_is_rejected(right, wrong, fault):
    assert faults_of_message(right) == []
    assert fault in "".join(faults_of_message(wrong))


@pytest.mark.parametrize(
    ("log", "fault"),
    [
        ([response("next", seq=2)], "does not count up"),
        ([response("next"), event("terminated")], "does not count up"),
        ([event("terminated")], "0 responses"),
        ([response("next"), response("next", seq=2)], "2 responses"),
        ([response("pause")], "no such request"),
        ([response("next"), response("next", seq=2, to=7)], "no such request"),
        ([response("next"), event("stopped", seq=2)], "'reason' is a required"),
    ],
)
def test_a_wrong_conversation_is_rejected(log, fault):
    assert faults_of_conversation([response("next"), event("terminated", seq=2)], {1: "next"}) == []
    [found] = faults_of_conversation(log, {1: "next"})
    assert fault in found
