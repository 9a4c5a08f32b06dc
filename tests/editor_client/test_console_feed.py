"""Folding the console's repeats, on a clock that jumps."""

from contextlib import asynccontextmanager

import trio

from scriptdbg_editor.features.console import ConsoleFeed
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import in_background
from scriptdbg_protocol import replies
from scriptdbg_protocol.console import ConsoleFilter, ConsoleMessage, ConsoleMessages
from tests.support.fake_target import connected


def message(number, count=1):
    return ConsoleMessage(message_id=number, text="", channel="game", verbosity=1, count=count)


@asynccontextmanager
async def feeding():
    shown = []
    feed = ConsoleFeed(lambda batch: shown.extend((it.message_id, it.count) for it in batch))
    async with in_background(feed.keep_telling):
        yield feed, shown


async def test_five_minutes_of_repeats_take_a_few_lines_and_end_in_the_count(autojump_clock):
    async with feeding() as (feed, shown):
        for count in range(1, 301):
            feed.add([message(1, count)])
            await trio.sleep(1)
        await trio.sleep(3)
        assert (shown[0], shown[-1]) == ((1, 1), (1, 300))
        assert 5 < len(shown) < 12
        feed.add([message(1, 301)])
        assert shown[-1] == (1, 301), "after a silence it is news again"


async def test_a_flush_gives_each_held_count_once(autojump_clock):
    async with feeding() as (feed, shown):
        feed.add([message(1), message(2)])
        feed.add([message(1, 7), message(3)])
        assert shown == [(1, 1), (2, 1), (3, 1)]
        feed.flush()
        assert shown[3:] == [(1, 7)]
        feed.flush()
        await trio.sleep(100)
        assert shown[3:] == [(1, 7)]


async def test_joining_shows_the_end_of_the_history_and_bears_with_an_older_target():
    async def behave(peer):
        request = await peer.receive()
        await peer.send(ConsoleMessages(messages=tuple(map(message, range(5)))))
        await peer.answer(request, replies.Ok())
        await peer.expect("watch_console", replies.Error(code="unknown_message", message=""))
        await trio.sleep_forever()

    async with connected(behave) as client, feeding() as (feed, shown):
        session = Session(client)
        session.listener = lambda event: feed.add(event.messages)
        assert await feed.join(session, ConsoleFilter(), 2) == 3
        assert await feed.join(session, ConsoleFilter(), 2) == 0
    assert shown == [(3, 1), (4, 1)]
