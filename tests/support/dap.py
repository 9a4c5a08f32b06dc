"""An editor: a blocking Debug Adapter Protocol client for any adapter, on stdio or a socket.

It shares no code with the product, so the tests that use it check the bytes on the wire.
"""

import contextlib
import itertools
import json
import os
import re
import select
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.debuggee import labelled_lines
from tests.support.wire import HANG_SECONDS, Closed, until

HEADER = re.compile(rb"Content-Length: (\d+)")
ABILITIES = {
    "clientID": "tests",
    "pathFormat": "path",
    "linesStartAt1": True,
    "columnsStartAt1": True,
    "supportsVariableType": True,
    "supportsVariablePaging": True,
    "supportsRunInTerminalRequest": True,
    "supportsInvalidatedEvent": True,
}


def framed(message):
    payload = message if isinstance(message, bytes) else json.dumps(message).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(payload), payload)


class Pipes:
    """An adapter that is our child, and speaks on its standard streams."""

    def __init__(self, command, **options):
        self._stderr = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (it lives as long as we do)
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._stderr, **options
        )

    def fileno(self):
        return self.process.stdout.fileno()

    def write(self, raw):
        self.process.stdin.write(raw)
        self.process.stdin.flush()

    def stop_writing(self):
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()

    def close(self):
        self.stop_writing()
        self.process.stdout.close()

    def stderr(self):
        self._stderr.seek(0)
        return self._stderr.read().decode(errors="replace")


class Socket:
    """An adapter that listens on loopback, or soon will."""

    process = None

    def __init__(self, port):
        def connect():
            with contextlib.suppress(ConnectionRefusedError):
                return socket.create_connection(("127.0.0.1", port))

        self._socket = until(connect)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.fileno, self.write = self._socket.fileno, self._socket.sendall
        self.close = self._socket.close

    def stop_writing(self):
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def stderr(self):
        return ""


class Connection:
    """Requests, responses and events. A message that has been waited for is *claimed*."""

    def __init__(self, link, patience=HANG_SECONDS):
        self.link, self.process = link, link.process
        self.log = []
        """Everything received, in order."""
        self.requests = {}
        """The command of each request that `send` made, by its number."""
        self.sent_raw_bytes = False
        self.gave_up = False
        """Whether the editor left, or a wait failed, so that some answers may never be read."""
        self._closed = False
        self._patience = patience
        self._unclaimed = []
        self._buffer = bytearray()
        self._numbers = itertools.count(1)

    @property
    def stderr(self):
        return self.link.stderr()

    def send(self, command, /, **arguments):
        """Send a request, and give its number."""
        seq = next(self._numbers)
        self.requests[seq] = command
        request = {"seq": seq, "type": "request", "command": command, "arguments": arguments}
        self.link.write(framed(request))
        return seq

    def send_bytes(self, raw):
        self.sent_raw_bytes = True
        self.link.write(raw)

    def response(self, seq):
        return self.expect(type="response", request_seq=seq)

    def ask(self, command, /, **arguments):
        response = self.response(self.send(command, **arguments))
        assert response["success"], self._explain(f"{command} failed")
        return response.get("body", {})

    def fail(self, command, /, **arguments):
        response = self.response(self.send(command, **arguments))
        assert not response["success"], self._explain(f"{command} succeeded")
        return response

    def event(self, name, /, **matching):
        """The body of the oldest unclaimed event with this name and these fields."""
        event = self._claim(lambda it: _is_event(it, name, matching), f"event {name} {matching}")
        return event.get("body", {})

    def events(self, name, /, **matching):
        """The bodies of all such events that have been read so far, claimed or not."""
        return [each.get("body", {}) for each in self.log if _is_event(each, name, matching)]

    def reverse_request(self, command):
        return self.expect(type="request", command=command)

    def answer(self, request, body=None, error=None):
        response = {"seq": next(self._numbers), "type": "response", "request_seq": request["seq"]}
        outcome = {"body": body or {}} if error is None else {"message": error}
        response |= {"command": request["command"], "success": error is None, **outcome}
        self.link.write(framed(response))

    def expect(self, **fields):
        """The oldest unclaimed message that has these fields."""
        return self._claim(lambda message: fields.items() <= message.items(), str(fields))

    def forget(self, *names):
        """Claim all events with these names that have been read so far."""
        self._unclaimed = [each for each in self._unclaimed if each.get("event") not in names]

    def read_until(self, attempt, wanted="the state"):
        """Read until `attempt` gives something, and give that."""
        deadline = time.monotonic() + self._patience
        while not (result := attempt()):
            self._receive(deadline, wanted)
        return result

    def unanswered(self):
        answered = {each.get("request_seq") for each in self.log}
        return {seq: command for seq, command in self.requests.items() if seq not in answered}

    def read_to_end(self):
        if not self._closed:
            with contextlib.suppress(Closed):
                self.read_until(lambda: False, "the end of the stream")
            assert not self._buffer, self._explain(f"it ended with {self._buffer[:200]}")
        return self.log

    def close(self):
        """Leave with no farewell, as an editor that dies does."""
        self.gave_up = self._closed = True
        self.link.close()

    def _claim(self, is_wanted, wanted):
        for index, message in enumerate(self._unclaimed):
            if is_wanted(message):
                return self._unclaimed.pop(index)
        deadline = time.monotonic() + self._patience
        while not is_wanted(self._receive(deadline, wanted)):
            pass
        return self._unclaimed.pop()

    def _receive(self, deadline, wanted):
        while (end := self._buffer.find(b"\r\n\r\n")) < 0:
            self._fill(deadline, wanted)
        header = HEADER.fullmatch(self._buffer, 0, end)
        assert header, self._explain(f"this is no header: {self._buffer[:200]}")
        start = end + 4
        end = start + int(header[1])
        while len(self._buffer) < end:
            self._fill(deadline, wanted)
        message = json.loads(self._buffer[start:end].decode())
        del self._buffer[:end]
        self.log.append(message)
        self._unclaimed.append(message)
        return message

    def _fill(self, deadline, wanted):
        seconds = deadline - time.monotonic()
        if seconds <= 0 or not select.select([self.link], [], [], seconds)[0]:
            self.gave_up = True
            raise AssertionError(self._explain(f"{wanted} never came"))
        try:
            chunk = os.read(self.link.fileno(), 1 << 16)
        except ConnectionResetError:
            chunk = b""
        if not chunk:
            raise Closed(self._explain(f"the adapter hung up before {wanted}"))
        self._buffer += chunk

    def _explain(self, problem):
        last = "".join(f"  {json.dumps(each):.500}\n" for each in self.log[-12:])
        return f"{problem}. The last messages:\n{last}The adapter's stderr:\n{self.stderr}"


class Editor(Connection):
    """What a user does. `program` is the file whose `#@label`s name lines."""

    program = None

    @property
    def lines(self):
        return labelled_lines(self.program)

    def initialize(self, **abilities):
        self.capabilities = self.ask("initialize", **ABILITIES | abilities)

    def begin(self, request, /, **arguments):
        """Launch or attach, as far as the point where breakpoints are set."""
        self._beginning = self.send(request, **arguments)

        def is_ready():
            refusals = [each for each in self.log if each.get("success") is False]
            refused = any(each["request_seq"] == self._beginning for each in refusals)
            assert not refused, self._explain(f"{request} failed")
            return any(each.get("event") == "initialized" for each in self._unclaimed)

        self.read_until(is_ready, "event initialized")
        self.event("initialized")

    def configuration_done(self):
        self.ask("configurationDone")
        response = self.response(self._beginning)  # debugpy holds it back until now.
        assert response["success"], self._explain(f"{response['command']} failed")

    def set_breakpoints(self, *places, path=None, **options):
        """A place is a label, a line's number, or a whole breakpoint whose `line` is either."""
        path = Path(path or self.program)
        wanted = [options | (it if isinstance(it, dict) else {"line": it}) for it in places]
        for each in wanted:
            if isinstance(each["line"], str):
                each["line"] = labelled_lines(path)[each["line"]]
        reply = self.ask("setBreakpoints", source={"path": str(path)}, breakpoints=wanted)
        return reply["breakpoints"]

    def stop(self, **fields):
        """The next stop, which must have these fields."""
        stop = self.event("stopped")
        assert fields.items() <= stop.items(), self._explain(f"{stop} is not {fields}")
        return stop

    def do(self, command, thread, /, **arguments):
        """Send run control, and give the stop that follows."""
        self.ask(command, threadId=thread, **arguments)
        return self.stop()

    def exit_code(self):
        code = self.event("exited")["exitCode"]
        self.event("terminated")
        return code

    def threads(self):
        """Each thread's name, by its id."""
        return {each["id"]: each["name"] for each in self.ask("threads")["threads"]}

    def stack(self, thread, **arguments):
        return self.ask("stackTrace", threadId=thread, **arguments)["stackFrames"]

    def functions(self, thread):
        return [frame["name"] for frame in self.stack(thread)]

    def frame(self, thread, depth=0):
        """The id of a frame."""
        return self.stack(thread)[depth]["id"]

    def label(self, thread, depth=0):
        """The label of the line where a thread is, or else its number."""
        frame = self.stack(thread)[depth]
        path = Path(frame.get("source", {}).get("path", ""))
        labels = labelled_lines(path) if path.is_file() else {}
        return next((label for label, at in labels.items() if at == frame["line"]), frame["line"])

    def scopes(self, frame):
        """The `variablesReference` of each scope of a frame, by name."""
        scopes = self.ask("scopes", frameId=frame)["scopes"]
        return {each["name"]: each["variablesReference"] for each in scopes}

    def variables(self, reference, **arguments):
        """Whole variables, by name."""
        found = self.ask("variables", variablesReference=reference, **arguments)["variables"]
        return {each["name"]: each for each in found}

    def values(self, reference, **arguments):
        return {name: it["value"] for name, it in self.variables(reference, **arguments).items()}

    def locals(self, frame):
        return self.values(self.scopes(frame)["Locals"])

    def evaluate(self, expression, frame, context="watch"):
        return self.ask("evaluate", expression=expression, frameId=frame, context=context)["result"]

    def output(self, category="stdout"):
        """All the text of this category that has been read so far."""
        return "".join(each["output"] for each in self.events("output", category=category))

    def wait_for_output(self, text, category="stdout"):
        self.read_until(lambda: text in self.output(category), f"{text!r} on {category}")


def _is_event(message, name, fields):
    return message.get("event") == name and fields.items() <= message.get("body", {}).items()
