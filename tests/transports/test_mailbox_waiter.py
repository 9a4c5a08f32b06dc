"""The waiting end of a mailbox, against a bare end in the same process."""

import json
from contextlib import closing, suppress

import trio
import trio.testing

from scriptdbg_editor.remote.mailbox import serve_mailbox
from scriptdbg_editor.remote.roster import Roster
from scriptdbg_editor.tasks import in_background
from scriptdbg_protocol.address import Address
from scriptdbg_protocol.mailbox.end import TARGET, End
from scriptdbg_protocol.mailbox.records import MAX_PAYLOAD
from tests.support.wire import OTHER, frame

_STALLED_POLLS = 50


async def _poll(end):
    end.poll()
    await trio.sleep(0.002)


async def _send_until_stalled(end, connection):
    """If it gives up too soon, less is on its way, and the test is only the easier to pass."""
    sent = refusals = 0
    while refusals < _STALLED_POLLS:
        refusals += 1
        with suppress(BlockingIOError):
            while True:
                sent, refusals = sent + connection.send(bytes(MAX_PAYLOAD)), 0
        await _poll(end)
    return sent


def test_a_client_gets_the_last_bytes_however_late_it_reads(tmp_path):
    clock, roster = trio.testing.MockClock(rate=1), Roster()

    async def main():
        async with in_background() as tasks:
            with roster.enrolling():
                await tasks.start(serve_mailbox, tmp_path / "box", "token", print)
            with closing(End(str(tmp_path / "box"), TARGET)) as target:
                about = {"pid": 1, "name": "game.gd", "host": "phone", "token": ""}
                target.about = json.dumps(about).encode()
                while not (roster.present and target.pairing):
                    await _poll(target)
                client = await trio.open_tcp_stream(*Address.parse(roster.present[0].address))
                await client.send_all(frame(OTHER, "hello", {"token": "token"}))
                while not target.pairing.arrivals:
                    await _poll(target)
                sent = await _send_until_stalled(target, target.pairing.arrivals.popleft())
            await roster.changes.until(lambda: not roster.present)
            clock.jump(3600)
            await trio.sleep(0.01)
            async with client:
                assert sum([len(data) async for data in client]) == sent

    trio.run(main, clock=clock)
