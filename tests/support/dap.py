"""Just enough of a Debug Adapter Protocol client to drive debugpy."""

import itertools
import json
import socket

from tests.support.wire import HANG_SECONDS, until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Dap:
    def __init__(self, port, patience=HANG_SECONDS):
        """Attach, as far as the point where breakpoints are set."""
        self._socket = until(lambda: _connect(port))
        self._socket.settimeout(patience)
        self._reader = self._socket.makefile("rb")
        self._numbers = itertools.count(1)
        self.unclaimed = []
        self.ask("initialize", adapterID="debugpy", pathFormat="path")
        self.send("attach", justMyCode=True)
        self.event("initialized")

    def close(self):
        self._reader.close()
        self._socket.close()

    def send(self, command, **arguments):
        number = next(self._numbers)
        request = {"seq": number, "type": "request", "command": command, "arguments": arguments}
        body = json.dumps(request).encode()
        self._socket.sendall(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        return number

    def ask(self, command, **arguments):
        response = self._expect("request_seq", self.send(command, **arguments))
        assert response["success"], response
        return response.get("body")

    def event(self, name):
        return self._expect("event", name).get("body")

    def set_breakpoints(self, path, *breakpoints):
        reply = self.ask("setBreakpoints", source={"path": str(path)}, breakpoints=breakpoints)
        assert all(each["verified"] for each in reply["breakpoints"]), reply

    def stack(self, thread):
        return self.ask("stackTrace", threadId=thread)["stackFrames"]

    def _expect(self, key, value):
        while not (found := [each for each in self.unclaimed if each.get(key) == value]):
            header = self._reader.readline()
            assert header, f"debugpy closed the connection after {self.unclaimed[-5:]}"
            self._reader.readline()
            self.unclaimed.append(json.loads(self._reader.read(int(header.split(b":")[1]))))
        self.unclaimed.remove(found[0])
        return found[0]


def _connect(port):
    try:
        return socket.create_connection(("127.0.0.1", port))
    except ConnectionRefusedError:
        return None
