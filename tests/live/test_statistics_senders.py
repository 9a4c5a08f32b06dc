"""What a slow client costs, at both ends of the connection. The tests call the ticks."""

import pytest

from scriptdbg.captures.registry import Captures
from scriptdbg.core.debugger import Debugger
from scriptdbg.instruments import statistics
from scriptdbg.server import event_log_sender, outbox
from scriptdbg.server.event_log_sender import EventLogSender
from scriptdbg.server.hub import Hub
from scriptdbg.server.series_sender import SeriesSender
from scriptdbg.telemetry import Telemetry
from scriptdbg_editor.connection import event_stream
from scriptdbg_protocol import console, events, measuring, profiling, replies, requests
from scriptdbg_protocol.frames import Channel, Decoder
from scriptdbg_protocol.message import VERSION, TargetMessage
from tests.support.fake_target import connected


class Rig:
    def __init__(self):
        self.debugger = Debugger()
        self.hub = Hub(self.debugger, Captures(), "game")
        self.hub.begin()
        self.kit = self.debugger.feature(Telemetry).instruments
        self.kit.statistics.set_time(0)
        self.session = self.hub.connect(lambda: None, "token")
        self.send(requests.Hello(protocol=VERSION, token="token"))
        self.read()

    def send(self, request):
        data = request.to_frame(id=1).encode()
        self.session.receive(data)
        return len(data)

    def tick(self, kind):
        self.session.subscription(kind).send_news()

    def read(self, kind=TargetMessage):
        decoder = Decoder()
        for data in iter(self.session.outbox.take, b""):
            decoder.feed(data)
        self.frames = [*iter(decoder.next_frame, None)]
        return [it for it in map(TargetMessage.from_frame, self.frames) if isinstance(it, kind)]

    def last(self, name):
        return self.kit.events.find(name).last


@pytest.fixture
def rig():
    return Rig()


def counts(batch):
    return {each.name: sum(point.samples for point in each.unpacked()) for each in batch.series}


def test_one_batch_waits_for_a_slow_client_and_no_change_is_missed(rig):
    rig.send(measuring.WatchSeries(names=("a", "b", "quiet"), span="minute"))
    for name in "a" + "b" * 100:
        rig.kit.events.emit(name, 1)
        rig.tick(SeriesSender)
    assert [*map(counts, rig.read(measuring.SeriesBatch))] == [{"a": 1}]
    assert rig.frames[-1].channel is Channel.DISCARDABLE
    for seconds, news in (0, [{"b": 100}]), (0.5, []), (1, [{"a": 1, "b": 100}]):
        rig.kit.statistics.set_time(seconds)
        rig.tick(SeriesSender)
        assert [*map(counts, rig.read())] == news


def test_the_log_keeps_the_newest_for_a_slow_client_and_counts_the_rest(rig, monkeypatch):
    monkeypatch.setattr(outbox, "BACKED_UP_BYTES", 2000)
    monkeypatch.setattr(event_log_sender, "MAX_WAITING", 50)
    rig.send(measuring.LogDebugEvents(names=("a", "a/b")))
    for number in range(1000):
        rig.kit.events.emit("a/b", number)
        rig.tick(EventLogSender)
    batches = rig.read(measuring.DebugEventBatch)
    assert len(batches) < 50
    rig.tick(EventLogSender)
    (last,) = rig.read()
    assert [each.value for each in last.entries] == [*range(950, 1000)]
    assert len(batches) + last.dropped == 950
    rig.hub.traffic._sample(1.0)
    assert rig.last("connection/drops/discardable") == rig.last("connection/drops") == last.dropped


@pytest.mark.parametrize("has_ticked", [False, True])
def test_logged_values_precede_a_stop(rig, has_ticked):
    rig.send(measuring.LogDebugEvents(names=("a",)))
    rig.read()
    rig.kit.events.emit("a", 1)
    if has_ticked:
        rig.tick(EventLogSender)
    rig.session.outbox.send(replies.Ok().to_frame(), is_stop=True)
    assert [*map(type, rig.read())] == [measuring.DebugEventBatch, replies.Ok]


def test_no_logged_value_follows_the_reply_that_ends_the_log(rig):
    rig.send(measuring.LogDebugEvents(names=("a",)))
    rig.read()
    rig.kit.events.emit("a", 1)
    rig.tick(EventLogSender)
    rig.send(measuring.LogDebugEvents(names=()))
    assert [*map(type, rig.read())] == [measuring.DebugEventBatch, replies.Ok]


def test_bytes_are_counted_by_channel_and_logging_them_adds_a_fixed_amount(rig):
    sent = rig.send(measuring.LogDebugEvents(names=("connection",)))
    rig.hub.traffic._sample(0.5)
    assert rig.last("connection/bytes_in") == 0  # That came before anybody listened.
    rig.send(measuring.LogDebugEvents(names=("connection",)))
    rig.hub.traffic._sample(0.5)
    assert rig.last("connection/bytes_in") == rig.last("connection/bytes_in/other") == 2 * sent
    rig.tick(EventLogSender)
    (ping,) = rig.read(measuring.Ping)
    rig.hub.traffic._sample(1.0)
    for channel in Channel:
        size = sum(len(each.encode()) for each in rig.frames if each.channel is channel)
        assert rig.last(f"connection/bytes_out/{channel.name.lower()}") == size
    for _ in range(20):
        rig.tick(EventLogSender)
        assert [len(batch.entries) for batch in rig.read()] == [8]  # And no second ping.
        rig.hub.traffic._sample(1.0)
    rig.send(measuring.Pong(number=ping.number + 1))
    assert rig.last("connection/round_trip") is None
    rig.send(measuring.Pong(number=ping.number))
    assert rig.last("connection/round_trip") > 0


def test_a_client_that_goes_leaves_no_listener_and_no_timer(rig):
    assert rig.debugger.run_timers() is None
    rig.send(measuring.WatchSeries(names=("threads", "connection/bytes_in"), span="second"))
    rig.send(measuring.LogDebugEvents(names=("",)))
    rig.session.close()
    assert not rig.kit.events.is_any_heard_within("")
    for _, tick in [rig.debugger.timers._pending.pop(it) for it in [*rig.debugger.timers._pending]]:
        tick()
    assert rig.debugger.run_timers() is None


def test_a_client_may_go_though_threads_have_raced_past_the_limit_of_series(rig, monkeypatch):
    rig.send(measuring.WatchSeries(names=("a",)))
    for name in "bc":
        rig.kit.statistics.set_always_on(name, True)
    monkeypatch.setattr(statistics, "MAX_SERIES", 1)
    rig.session.close()
    assert (rig.hub.clients, rig.kit.events.listeners_of("a")) == ((), ())


def test_a_fault_in_a_tick_ends_only_that_clients_connection(rig, monkeypatch):
    """With no threads, it is the program's main that runs the timers."""
    monkeypatch.setattr(EventLogSender, "send_news", lambda sender: 1 / 0)
    rig.send(measuring.LogDebugEvents(names=("a",)))
    _, tick = rig.debugger.timers._pending.pop(rig.session.subscription(EventLogSender))
    tick()
    (error,) = rig.read(replies.Error)
    assert (error.code, "ZeroDivisionError" in error.message) == ("internal", True)
    assert rig.session.outbox.is_closed


@pytest.mark.parametrize(
    "kind", [measuring.WatchSeries, measuring.LogDebugEvents, measuring.GetSeries]
)
def test_a_bad_request_changes_nothing(rig, kind):
    rig.send(kind(names=("kept",)))
    before = rig.kit.events.listeners_of("kept")
    rig.send(kind(names=("new", "a//b")))
    rig.send(kind(names=tuple(map(str, range(257)))))
    name, many = rig.read(replies.Error)
    assert (name.code, "'a//b'" in name.message) == ("bad_request", True)
    assert many.message == "a request may name 256 events, not 257"
    assert (rig.kit.events.listeners_of("kept"), rig.kit.events.listeners_of("new")) == (before, ())


def series(name, time):
    return measuring.Series(name=name, span="minute", step=1.0, time=time, points=b"")


async def test_the_client_answers_pings_and_bounds_what_is_unread(monkeypatch):
    monkeypatch.setattr(event_stream, "FLOOD_LIMIT", 2)
    entry = measuring.LoggedEvent(event_id=1, name="a", value=1.0, time=0.0, frame=0)
    logged = measuring.DebugEventBatch(entries=(entry,), dropped=1)
    message = console.ConsoleMessage(message_id=1, text="hi", channel="game", verbosity=1)
    said, switched = console.ConsoleMessages(messages=(message,)), profiling.ProfilingChanged()

    async def behave(peer):
        request = await peer.receive()
        await peer.send(measuring.Ping(number=7))
        pong = await peer.receive()
        assert (pong.name, pong.fields) == ("pong", {"number": 7})
        await peer.send(replies.Ok(), switched.to_frame(Channel.MAIN))
        for time, name in enumerate("abbb"):
            batch = measuring.SeriesBatch(series=(series(name, float(time)),))
            await peer.send(*(it.to_frame(Channel.DISCARDABLE) for it in (batch, logged)), said)
        await peer.send(events.Exited(code=0))
        await peer.answer(request, replies.Ok())

    async with connected(behave) as client:
        await client.request(requests.Start())
        assert [event async for event in client.events] == [
            switched,
            logged,
            said,
            measuring.SeriesBatch(series=(series("a", 0.0), series("b", 3.0))),
            measuring.DebugEventBatch(dropped=6),
            console.ConsoleMessages(dropped=3),
            events.Exited(code=0),
        ]
