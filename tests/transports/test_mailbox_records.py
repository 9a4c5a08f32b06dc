import struct
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptdbg_protocol.errors import BrokenStream
from scriptdbg_protocol.mailbox.records import MAX_PAYLOAD, Decoder, Header, Kind, Record

records = st.lists(
    st.builds(
        Record,
        st.sampled_from(Kind),
        st.integers(0, 2**64 - 1),
        st.integers(0, 2**32 - 1),
        st.binary(max_size=40),
    ),
    min_size=1,
    max_size=4,
)


def encoded(written):
    return b"".join(each.encode() for each in written)


def decode(*pieces):
    """The records, and whether damage was found after them."""
    decoder, found = Decoder(), []
    try:
        for piece in pieces:
            decoder.feed(piece)
            while record := decoder.next_record():
                found.append(record)
    except BrokenStream:
        return found, True
    return found, False


@given(records)
def test_a_file_cut_anywhere_gives_its_whole_records_and_then_the_rest(written):
    data = encoded(written)
    for cut in range(len(data) + 1):
        whole = sum(len(encoded(written[: n + 1])) <= cut for n in range(len(written)))
        assert decode(data[:cut]) == (written[:whole], False)
        assert decode(data[:cut], data[cut:]) == (written, False)


@given(records, st.integers(1, 255))
def test_any_changed_byte_is_noticed_with_no_wait_for_more(written, change):
    data = encoded(written)
    for at in range(len(data)):
        whole = sum(len(encoded(written[: n + 1])) <= at for n in range(len(written)))
        spoiled = data[:at] + bytes([data[at] ^ change]) + data[at + 1 :]
        assert decode(spoiled) == (written[:whole], True)


@given(records, st.binary(min_size=25))
def test_garbage_gives_no_record(written, garbage):
    assert decode(encoded(written), garbage) == (written, True)


def test_the_longest_record():
    longest = Record(Kind.DATA, payload=bytes(MAX_PAYLOAD))
    assert decode(longest.encode()) == ([longest], False)
    assert decode(Record(Kind.DATA, payload=bytes(MAX_PAYLOAD + 1)).encode()[:25]) == ([], True)


def test_a_header_is_laid_out_as_the_manual_says():
    header = Header(b"r" * 16, b"p" * 16, 7, True, b"{}")
    payload = b"r" * 16 + b"p" * 16 + b"\7\0\0\0\1{}"
    fields = struct.pack("<BQIII", 1, 0, 1, len(payload), zlib.crc32(payload))
    assert header.to_record().encode() == struct.pack("<I", zlib.crc32(fields)) + fields + payload
    assert Header.from_record(header.to_record()) == header
    for other in Record(Kind.BEAT, payload=payload), Record(Kind.HEADER, number=1):
        with pytest.raises(BrokenStream, match="no header"):
            Header.from_record(other)
