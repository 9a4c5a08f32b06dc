import struct

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptdbg_protocol.errors import (
    BadMessage,
    BrokenStream,
    LocalProtocolError,
    RemoteProtocolError,
)
from scriptdbg_protocol.frames import MAX_PAYLOAD, Channel, Decoder, Frame

plain_data = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats(allow_nan=False)
    | st.text()
    | st.binary(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)
frames = st.builds(
    Frame, st.sampled_from(Channel), st.text(), st.dictionaries(st.text(), plain_data, max_size=3)
)


def raw_frame(channel, payload):
    return struct.pack("<I", channel << 24 | len(payload)) + payload


def decode(*pieces):
    decoder, found = Decoder(), []
    for piece in pieces:
        decoder.feed(piece)
        found.extend(iter(decoder.next_frame, None))
    decoder.check_end()
    return found


def test_the_bytes_of_a_frame():
    wire = Frame(Channel.OTHER, "ok", {"re": 7}).encode()
    assert wire == b"\x09\x00\x00\x01" + b"\x92\xa2ok\x81\xa2re\x07"


@given(st.lists(frames, max_size=4), st.data())
def test_frames_survive_being_cut_anywhere(sent, data):
    wire = b"".join(frame.encode() for frame in sent)
    cut = data.draw(st.integers(0, len(wire)))
    assert decode(wire[:cut], wire[cut:]) == sent
    assert decode(*(wire[at : at + 1] for at in range(len(wire)))) == sent


@given(st.binary(), st.sampled_from(Channel))
def test_any_bytes_give_frames_or_a_protocol_error(noise, channel):
    for wire in (noise, raw_frame(channel, noise)):
        try:
            found = decode(wire)
        except RemoteProtocolError as error:
            assert "frame" in str(error)
        else:
            assert all(isinstance(frame.name, str) for frame in found)


@pytest.mark.parametrize(
    "payload",
    [
        b"",
        b"\xc1",
        b"\x92\xa1x\x80extra",
        b"\x92\xa1\xff\x80",
        b"\x92\xa1x\x81\x90\x01",
        b"\x91" * 5000,
        b"\xdd\xff\xff\xff\xff",
        msgpack.packb(["name"]),
        msgpack.packb([1, {}]),
    ],
    ids=lambda payload: payload[:8].hex(),
)
def test_a_garbled_payload_costs_only_its_own_frame(payload):
    good = Frame(Channel.MAIN, "a:b", {})
    decoder = Decoder()
    decoder.feed(raw_frame(1, payload) + good.encode())
    with pytest.raises(BadMessage, match="garbled frame"):
        decoder.next_frame()
    assert decoder.next_frame() == good


@pytest.mark.parametrize(
    ("wire", "complaint"),
    [
        (struct.pack("<I", MAX_PAYLOAD + 1), "oversized frame: 8388609 bytes"),
        (raw_frame(3, b""), "no channel 3"),
        (raw_frame(1, b"abcdef")[:-1], "cut frame"),
    ],
)
def test_a_broken_stream_names_the_cause(wire, complaint):
    with pytest.raises(BrokenStream, match=complaint):
        decode(wire)


def test_both_sides_of_the_size_limit():
    def with_payload_of(size):
        return Frame(Channel.MAIN, "a", {"b": bytes(size - 11)})

    largest = with_payload_of(MAX_PAYLOAD)
    assert len(largest.encode()) == MAX_PAYLOAD + 4
    assert decode(largest.encode()) == [largest]
    with pytest.raises(LocalProtocolError, match="at most 8388608"):
        with_payload_of(MAX_PAYLOAD + 1).encode()
