"""All the clients of a target, on one thread: sending, hearing, and waiting with a deadline."""

from __future__ import annotations

import itertools
import select
import time
from collections import Counter, deque
from collections.abc import Callable

from scriptdbg_protocol.message import VERSION
from tools.stress.client import Client
from tools.stress.failure import Failure
from tools.stress.subjects import Fields
from tools.stress.target import Target

HANG_SECONDS = 30.0
REFUSALS = {"not_stopped", "bad_request", "script_error", "timeout", "cancelled", "busy"}
"""What a command may fairly get, when it is sent at random."""
_TOLD = {"debug_enter_thread", "debug_exit_thread", "thread_alert", "thread_exited", "notice"}
_LOOK_SECONDS = 0.005


class Crowd:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.clients: list[Client] = []
        self.obeyed: Counter[str] = Counter()
        self.refused: Counter[str] = Counter()
        self.history: deque[tuple[int, str, Fields]] = deque(maxlen=60)
        """The last commands and departures, and what the first client heard of stops."""
        self._numbers = itertools.count(1)
        self._replies: dict[tuple[Client, int], Fields | None] = {}

    def connect(self, *, has_process: bool = False) -> Client:
        address, _ = self.target.door()
        return Client(next(self._numbers), address, has_process=has_process)

    def hello(self) -> Fields:
        return {"protocol": VERSION, "token": self.target.door()[1]}

    def join(self, *, has_process: bool = False) -> Client:
        client = self.connect(has_process=has_process)
        self.clients.append(client)
        self.ask(client, "hello", **self.hello())
        self.ask(client, "get_breakpoints")  # How things stand comes between the two replies.
        return client

    def drop(self, client: Client, *, resets: bool = False) -> None:
        self.history.append((client.number, "goes", {"resets": resets}))
        self.clients.remove(client)
        client.close(resets=resets)

    def close(self) -> None:
        while self.clients:
            self.clients.pop().close()

    def send(self, client: Client, name: str, fields: Fields) -> int:
        self.history.append((client.number, f"sends {name}", {} if name == "hello" else fields))
        return client.send(name, fields)

    def ask(self, client: Client, name: str, /, **fields: object) -> Fields:
        key = client, self.send(client, name, fields)
        self._replies[key] = None
        self.wait(lambda: self._replies[key], f"the answer to {name}")
        reply = self._replies.pop(key) or {}
        if "code" in reply:
            raise Failure(f"refusal: {name} {fields} got {reply}")
        return reply

    def wait(self, is_over: Callable[[], object], what: str) -> None:
        if not self.wait_at_most(HANG_SECONDS, is_over):
            raise Failure(f"hang: {HANG_SECONDS:g} s went by without {what}")

    def wait_at_most(self, seconds: float, is_over: Callable[[], object]) -> bool:
        deadline = time.monotonic() + seconds
        while not is_over():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            self.listen(min(left, _LOOK_SECONDS))
        return True

    def listen(self, seconds: float) -> None:
        sources: list[Client | Target] = [each for each in self.clients if not each.is_stalled]
        for source in select.select([*sources, self.target], [], [], seconds)[0]:
            if isinstance(source, Target):
                source.read()
            else:
                for frame in source.read():
                    self._hear(source, frame.name, frame.fields)

    def _hear(self, client: Client, name: str, fields: Fields) -> None:
        if name in _TOLD and client is self.clients[0]:
            self.history.append((client.number, f"hears {name}", fields))
        number = fields.get("re", 0)
        request = client.prompt.pop(number, None) or client.patient.pop(number, None)
        if name == "error" and fields["code"] not in REFUSALS:
            raise Failure(f"internal error: {request} got {fields}")
        if request:
            (self.refused if name == "error" else self.obeyed)[request] += 1
            if (client, number) in self._replies:
                self._replies[client, number] = fields
        elif number and name != "stack_frame_var":
            raise Failure(f"bad event: {name} {fields} answers a request for the second time")
        client.view.hear(name, fields)
        client.on_message(name, fields)
