"""Reading the trace that a test's client has received."""

from scriptdbg_editor.trace.store import TraceStore
from scriptdbg_protocol.tracing import TraceBatch


def store_of(client):
    store = TraceStore()
    for message in client.heard("trace_batch"):
        store.add(TraceBatch.from_wire(dict(message), "trace_batch"))
    return store


def told(client, thread=None, without=()):
    """Each entry in words, indented by its depth, with no duration."""
    return [
        "  " * each.depth + each._replace(duration=None).describe()
        for each in store_of(client).entries
        if thread in (None, each.thread) and each.kind not in without
    ]


def receive_until(client, is_done):
    while not is_done():
        client.receive()


def slices_of(events):
    """Chrome's events as (thread, depth, name), having checked that they nest and are in order."""
    stacks, times, found = {}, {}, []
    for event in events:
        if event["ph"] != "M":
            stack = stacks.setdefault(event["tid"], [])
            assert event["ts"] >= times.get(event["tid"], 0)
            times[event["tid"]] = event["ts"]
            if event["ph"] == "B":
                found.append((event["tid"], len(stack), event["name"]))
                stack.append(event["name"])
            elif event["ph"] == "E":
                assert stack.pop() == event["name"]
    assert not any(stacks.values())
    return found
