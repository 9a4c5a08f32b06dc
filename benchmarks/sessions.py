"""Clients of a target, for the benchmarks that drive one."""

from __future__ import annotations

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from benchmarks.processes import RUN
from scriptdbg_editor import Client
from scriptdbg_editor.trace.store import TraceStore
from scriptdbg_protocol.targets import read_records
from scriptdbg_protocol.tracing import TraceBatch
from tests.support.wire import Wire, until

EventT = TypeVar("EventT")


class Session(Wire):
    """It keeps a trace's batches only in its store, as a front does."""

    def __init__(self, pid: int) -> None:
        record = until(lambda: next((it for it in read_records() if it.pid == pid), None))
        super().__init__(record.address)
        self.pid, self.store = pid, TraceStore()
        self.ask("hello", protocol=1, token=record.token)

    def take_batches(self) -> None:
        for each in self.heard("trace_batch"):
            self.store.add(TraceBatch.from_wire(dict(each), "trace_batch"))
        self.forget("trace_batch")
        self.log.clear()

    def time_stop(self, command: str) -> float:
        began = time.perf_counter()
        self.ask(command)
        self.expect("debug_enter_thread")
        self.take_batches()
        return time.perf_counter() - began


@contextmanager
def attached(*words: object) -> Iterator[Session]:
    command = [*RUN, "--wait", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            session = Session(process.pid)
            yield session
            session.close()
        finally:
            process.kill()


async def next_event(client: Client, kind: type[EventT]) -> EventT:
    async for event in client.events:
        if isinstance(event, kind):
            return event
    raise RuntimeError(f"the program ended before any {kind.__name__}")
