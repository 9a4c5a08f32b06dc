"""From the rings to a client's outbox, with no socket and no clock."""

from pathlib import Path

import pytest

from scriptdbg.analysis.trace import Trace, tracks
from scriptdbg.analysis.trace.feed import Feed
from scriptdbg.analysis.trace.selection import Selection
from scriptdbg.captures.registry import Captures
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.language import Location
from scriptdbg.core.sources import FilePattern
from scriptdbg.server import outbox
from scriptdbg.server.hub import Hub
from scriptdbg.server.trace_sender import TraceSender
from scriptdbg_editor.trace.store import TraceStore
from scriptdbg_protocol.frames import Decoder
from scriptdbg_protocol.message import TargetMessage
from scriptdbg_protocol.replies import Ok
from scriptdbg_protocol.tracing import TraceBatch

GRAPH = Path("/story.graph")


class Graphs(Feed):
    """A language that the trace has never heard of, with one thread."""

    language, name, number = "graphs", "teller", 2
    interests = None

    def changed(self, interests):
        self.interests = interests

    def files_of(self, node):
        return ()

    def self_of(self, frame):
        return None

    def show(self, value):
        return str(value)

    def run(self, nodes):
        audience = self.interests.audience(self, GRAPH)
        for node in nodes:
            audience.note(self, tracks.LINE, self, Location("story", str(GRAPH), node, "graphs"))


@pytest.fixture
def graphs(monkeypatch):
    monkeypatch.setattr(tracks, "CAPACITY", 500)
    monkeypatch.setattr(outbox, "BACKED_UP_BYTES", 10_000)
    monkeypatch.setattr(outbox, "NEWS_DUE_BYTES", 50_000)
    monkeypatch.setattr(TraceSender, "TICK_SECONDS", 0)
    graphs = Graphs()
    graphs.debugger = debugger = Debugger()
    graphs.hub = Hub(debugger, Captures(), "story")
    debugger.threads[graphs.number] = graphs
    debugger.feature(Trace).add_feed(graphs)
    return graphs


def observer(graphs):
    session = graphs.hub.connect(lambda: None, "token")
    session.subscription(TraceSender).observe(Selection({"story.graph": FilePattern(GRAPH)}))
    return session


def read(session, store):
    decoder = Decoder()
    for data in iter(session.outbox.take, b""):
        decoder.feed(data)
    messages = [TargetMessage.from_frame(each) for each in iter(decoder.next_frame, None)]
    for each in messages:
        if isinstance(each, TraceBatch):
            store.add(each)
    return messages


def test_a_client_that_does_not_read_costs_only_itself_and_learns_what_it_lost(graphs):
    quick, slow = observer(graphs), observer(graphs)
    whole, gapped = TraceStore(), TraceStore()
    for first in range(0, 6000, 200):
        graphs.run(range(first, first + 200))
        for _ in quick, slow:
            graphs.debugger.timers.run_earliest()
        read(quick, whole)
        slow.outbox.send(Ok().to_frame(), is_stop=True)
    assert [each.where.line for each in whole.entries] == [*range(6000)]
    read(slow, gapped)
    slow.outbox.send(Ok().to_frame(), is_stop=True)
    assert isinstance(read(slow, gapped)[-1], Ok)
    lines = [each.where.line for each in gapped.entries if each.where]
    assert lines[-500:] == [*range(5500, 6000)]
    assert len(lines) == 6000 - gapped.lost < 2000


def test_nothing_is_left_when_the_last_observer_goes(graphs):
    first, second = observer(graphs), observer(graphs)
    graphs.hub.disconnect(first)
    assert graphs.interests is not None
    graphs.hub.disconnect(second)
    assert graphs.interests is None
    assert graphs.debugger.timers.next_deadline() is None


def test_a_hook_that_outlives_its_choice_leaves_no_call_open(graphs):
    session, store = observer(graphs), TraceStore()
    outdated = graphs.interests.audience(graphs, GRAPH)
    session.subscription(TraceSender).observe(Selection())
    outdated.note(graphs, tracks.CALL, outdated, Location("late", str(GRAPH), 1, "graphs"))
    session.subscription(TraceSender).observe(Selection({"story.graph": FilePattern(GRAPH)}))
    graphs.run([2])
    session.subscription(TraceSender).flush()
    read(session, store)
    assert [(each.depth, each.where.line) for each in store.entries] == [(0, 2)]
