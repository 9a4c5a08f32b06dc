from hypothesis import given, settings
from hypothesis import strategies as st

from scriptdbg_editor.web.input_lanes import InputLanes


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(1, 9), st.integers(0, 3)), max_size=30), st.integers(1, 300))
def test_lanes_cover_every_press_and_are_exact_where_there_is_room(runs, columns):
    lanes, masks = InputLanes(), [mask for count, mask in runs for _ in range(count)]
    for run in runs:
        lanes.extend(run)
    for frame, mask in enumerate([*masks, 0]):
        assert lanes.held_in(frame) == [bit for bit in (0, 1) if mask >> bit & 1]
    for bit in (0, 1):
        held = {frame for frame, mask in enumerate(masks) if mask >> bit & 1}
        spans = lanes.spans(bit, columns) if bit in lanes.edges else []
        pairs = zip(spans[::2], spans[1::2], strict=True)
        drawn = {frame for start, end in pairs for frame in range(start, end)}
        assert len(spans) <= 2 * columns
        assert drawn == held if columns >= len(masks) else drawn >= held
