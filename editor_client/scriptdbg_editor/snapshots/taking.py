"""Taking a snapshot. Nothing is stopped, and a part that cannot be had costs only itself."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime

import trio

from scriptdbg_editor.connection.client import Client
from scriptdbg_editor.errors import ConnectionLost, RequestError
from scriptdbg_editor.snapshots.model import Node, Property, Snapshot, Thread
from scriptdbg_editor.tasks import in_background
from scriptdbg_protocol import requests
from scriptdbg_protocol.findings import Found, GetLocks, ThreadLocks
from scriptdbg_protocol.message import ReplyT, Request
from scriptdbg_protocol.snapshots import Readings, TakeReadings
from scriptdbg_protocol.structs import StackGroup, ThreadRow

MAIN_SECONDS = 1.0
"""For main to come to a request, which a hung one never does."""
ANSWER_SECONDS = 10.0
"""For what the target answers in any state."""
MAX_CALLS = 150_000
"""In all the stacks, which keeps a file within its limit."""
MAX_INSPECTED = 200
"""Nodes whose properties are read."""
_INSPECTED_AT_ONCE = 25
"""So that no frame is held up for long."""
_THREADS_AT_ONCE = 500
_FIRST_DEPTH = 100
_CALLS_AT_ONCE = 20_000
"""A target puts no more in one reply."""
_PROBE_SECONDS = 5.0


class _Silence(Exception):
    pass


async def visit(client: Client, frames: int = 1, *, timeout: float = MAIN_SECONDS) -> Snapshot:
    """As `take`, over a connection that is for nothing else, and whose events it uses up.

    A target tells its findings to a client in place of stderr, so they become notes."""
    with _within(ANSWER_SECONDS, "the target did not answer", ConnectionLost):
        await client.request(requests.SetStreamCopies(enabled=False))  # They slow its prints.
    snapshot = await take(client, frames, timeout=timeout, unattended=True)
    heard = iter(client.events.take_nowait, None)
    findings = (each.finding.text for each in heard if isinstance(each, Found))
    return replace(snapshot, notes=(*snapshot.notes, *findings))


async def take(
    client: Client, frames: int = 1, *, timeout: float = MAIN_SECONDS, unattended: bool = False
) -> Snapshot:
    """Read the threads, then the scene, and then run the takers for so many frames.

    `timeout` is how long main may stay away. It raises `RequestError` for bad arguments, and
    `ConnectionLost` only if nothing at all was had. Cancelling it ends the work in the target.
    """
    taking = _Taking(client, timeout)
    taken = datetime.now(UTC).isoformat(timespec="milliseconds")
    with taking.part("The threads"):
        await taking.read_threads()
    with taking.part("The scene"):
        await taking.read_scene()
    with taking.part("The takers' values"):
        await taking.read_values(
            TakeReadings(frames=frames, timeout=timeout, unattended=unattended)
        )
    readings = taking.readings
    return Snapshot(
        program=client.hello.name,
        pid=client.hello.pid,
        run=client.hello.run,
        taken=taken,
        frame=readings.frame,
        frames=readings.frames,
        notes=(*taking.notes, *readings.notes),
        values=readings.values if readings.has_values else None,
        events=readings.events,
        threads=taking.threads,
        scene=None if taking.scene is None else tuple(taking.scene),
    )


class _Taking:
    def __init__(self, client: Client, timeout: float) -> None:
        self.notes: list[str] = []
        self.threads: tuple[Thread, ...] | None = None
        self.scene: list[Node] | None = None
        self.readings = Readings(frame=0, frames=0, has_values=False)
        self._client = client
        self._timeout = timeout

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        try:
            yield
        except (_Silence, RequestError, ConnectionLost) as error:
            is_refused = isinstance(error, RequestError) and error.code == "bad_request"
            if is_refused or (isinstance(error, ConnectionLost) and self.threads is None):
                raise
            self.notes.append(f"{name} could not be read: {error}.")

    async def read_threads(self) -> None:
        rows: list[ThreadRow] = []
        stacks: dict[bytes, StackGroup] = {}
        after: int | None = 0
        while after is not None:
            page = await self._ask(requests.GetThreads(after=after, count=_THREADS_AT_ONCE))
            stacks |= await self._stacks((row.tid for row in page.threads), _FIRST_DEPTH)
            rows += (row for row in page.threads if row.tid in stacks)  # The rest have ended.
            after = page.next_after
        depth = min(_fair_depth([*map(_size, stacks.values())]), _CALLS_AT_ONCE)
        locks: dict[bytes, ThreadLocks] = {}
        numbers = {row.tid: row.number for row in rows}
        self.threads = ()  # From here on, a lost connection leaves something to give.
        with self.part("The locks"):
            graph = await self._ask(GetLocks())
            locks = {each.tid: each for each in graph.threads}
            self.notes += filter(None, [graph.note])
        with self.part("The outer calls"):
            await self._deepen(stacks, depth)
        self.threads = tuple(
            _thread(row, stacks[row.tid], depth, locks.get(row.tid), numbers) for row in rows
        )

    async def _stacks(self, tids: Iterable[bytes], depth: int) -> dict[bytes, StackGroup]:
        reply = await self._ask(requests.GetStacks(tids=tuple(tids), depth=depth))
        return {tid: group for group in reply.groups for tid in group.tids}

    async def _deepen(self, stacks: dict[bytes, StackGroup], depth: int) -> None:
        """Read again those that were cut short, in as many replies as they need."""
        batches: list[list[bytes]] = []
        room = 0
        for group in {id(each): each for each in stacks.values()}.values():
            if (size := min(_size(group), depth)) > len(group.frames):
                if size > room:
                    batches.append([])
                    room = _CALLS_AT_ONCE
                batches[-1] += group.tids
                room -= size
        for batch in batches:
            stacks |= await self._stacks(batch, depth)

    async def read_scene(self) -> None:
        try:
            outline = await self._ask_main(requests.PollSceneTree())
        except RequestError as error:
            if error.code != "bad_request":
                raise
            self.scene = []  # The program has none.
            return
        facts = zip(outline.depths, outline.names, outline.types, outline.scripts, strict=False)
        self.scene = scene = [
            Node(depth=depth, name=name, type=kind, script=script or None)
            for depth, name, kind, script in facts
        ]
        if outline.omitted:
            self.notes.append(f"The scene is too large, and lacks {outline.omitted:,} branches.")
        if len(scene) > MAX_INSPECTED:
            self.notes.append(f"Only the {MAX_INSPECTED} nodes nearest the root have properties.")

        async def inspect(index: int) -> None:
            with suppress(RequestError, ConnectionLost):  # It has gone since, or all has.
                request = requests.InspectObject(node_id=outline.node_ids[index])
                found = (await self._client.request(request)).properties
                properties = tuple(Property(name=each.name, value=each.value) for each in found)
                scene[index] = replace(scene[index], properties=properties)

        nearest = sorted(range(len(scene)), key=outline.depths.__getitem__)[:MAX_INSPECTED]
        with self.part("Some nodes' properties"):
            for start in range(0, len(nearest), _INSPECTED_AT_ONCE):
                with self._waiting_for_main():
                    async with trio.open_nursery() as nursery:
                        for index in nearest[start : start + _INSPECTED_AT_ONCE]:
                            nursery.start_soon(inspect, index)

    async def read_values(self, request: TakeReadings) -> None:
        async with in_background(self._watch_for_silence):
            self.readings = await self._client.request(request)

    async def _watch_for_silence(self) -> None:
        """The target keeps the deadline for each frame, unless the whole process has seized up."""
        with suppress(ConnectionLost):  # The readings may have come just ahead of that.
            while True:
                await trio.sleep(_PROBE_SECONDS)
                await self._ask(requests.GetBreakpoints())

    async def _ask(self, request: Request[ReplyT]) -> ReplyT:
        with _within(ANSWER_SECONDS, "the target did not answer"):
            return await self._client.request(request)

    async def _ask_main(self, request: Request[ReplyT]) -> ReplyT:
        with self._waiting_for_main():
            return await self._client.request(request)

    @contextmanager
    def _waiting_for_main(self) -> Iterator[None]:
        with _within(self._timeout, "main did not answer"):
            yield


@contextmanager
def _within(seconds: float, otherwise: str, error: type[Exception] = _Silence) -> Iterator[None]:
    with trio.move_on_after(seconds) as scope:
        yield
    if scope.cancelled_caught:
        raise error(f"{otherwise} within {seconds:g} s")


def _size(stack: StackGroup) -> int:
    return len(stack.frames) + stack.omitted


def _fair_depth(sizes: list[int]) -> int:
    """The deepest stacks give way first."""
    room = MAX_CALLS
    for index, size in enumerate(sorted(sizes)):
        if size > (share := room // (len(sizes) - index)):
            return max(share, 1)
        room -= size
    return MAX_CALLS


def _thread(
    row: ThreadRow,
    stack: StackGroup,
    depth: int,
    locks: ThreadLocks | None,
    numbers: dict[bytes, int],
) -> Thread:
    locks = locks or ThreadLocks(tid=row.tid)
    wait = locks if locks.waiting_on else row  # The graph knows the locks' names.
    return Thread(
        number=row.number,
        name=row.name,
        state=row.state,
        frozen=row.frozen,
        reason=row.reason,
        waiting_on=wait.waiting_on,
        waiting_for=tuple(numbers[tid] for tid in wait.waiting_for if tid in numbers),
        waited_seconds=None if locks.seconds is None else round(locks.seconds, 3),
        holds=locks.holds,
        stack=stack.frames[:depth],
        omitted=stack.omitted + len(stack.frames[depth:]),
    )
