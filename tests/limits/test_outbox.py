"""What is sent while a client's lock is held waits for the holder, within the usual limits."""

import sys

import pytest

from scriptdbg.server.outbox import FULL_BYTES, MIB, Outbox
from scriptdbg.server.spellings import Spellings
from scriptdbg_protocol.captures import capture_frame
from scriptdbg_protocol.frames import Decoder


def frames_of(outbox):
    decoder = Decoder()
    for data in iter(outbox.take, b""):
        decoder.feed(data)
        yield from iter(decoder.next_frame, None)


def test_a_burst_is_dropped_and_counted_and_the_client_stays():
    outbox = Outbox(Spellings(), lambda: None)
    with outbox._lock:
        for _ in range(40):
            outbox.send_if_room(capture_frame("test:big", [bytes(MIB)]))
    dropped, *kept = frames_of(outbox)
    assert not outbox.is_closed
    assert len(kept) == FULL_BYTES // MIB
    assert dropped.fields["count"] == 40 - len(kept)


@pytest.mark.usefixtures("no_collection")
def test_an_exception_as_it_is_taken_leaves_the_lock_free():
    """A watchdog, or an evaluation's deadline, raises one as a call returns."""
    outbox = Outbox(Spellings(), lambda: None)

    def interrupt(frame, event, argument):
        if outbox._lock.locked():
            raise TimeoutError

    for _ in range(2):
        with pytest.raises(TimeoutError):
            sys.setprofile(interrupt)
            try:
                outbox.send_if_room(capture_frame("test:small", []))
            finally:
                sys.setprofile(None)
        assert not outbox._lock.locked()
