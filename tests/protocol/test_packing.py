import msgpack
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from scriptdbg_protocol.packing import pack_in_python

SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(2**63), 2**64 - 1),
    st.floats(allow_nan=False),
    st.text(st.characters(), max_size=40),
    st.binary(),
)
DATA = st.recursive(SCALARS, lambda it: st.lists(it) | st.tuples(it) | st.dictionaries(SCALARS, it))


@given(DATA)
@example([1, True, 1.0, 0, False, "a", b"a", "\ud800", 127, 128, 255, 256, 65535, 65536])
@example(
    [["x" * n, bytes(n), [0] * n, dict.fromkeys(range(n))] for n in (15, 16, 31, 32, 255, 256)]
)
@example([[[[[[[[[["deep"]]]]]]]]]])
def test_the_bytes_are_the_librarys(data):
    assert pack_in_python(data) == msgpack.packb(data, unicode_errors="replace")


def test_so_are_the_errors():
    cycle = []
    cycle.append(cycle)
    for bad, error in (cycle, ValueError), ([object()], TypeError), ([2**64], OverflowError):
        with pytest.raises(error):
            pack_in_python(bad)
