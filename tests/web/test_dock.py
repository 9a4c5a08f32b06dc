"""The dock's tabs, in windows of any width."""

import pytest

# Those that reach out of the dock, or lie on another.
MISPLACED = """async (parts) => {
    for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); // The dock adapts in two.
    const dock = document.querySelector("#dock").getBoundingClientRect();
    const meet = (a, b) =>
        Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
        Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
    const boxes = parts.map((each) => each.getBoundingClientRect());
    const isMisplaced = (box) =>
        box.right > dock.right + 1 || boxes.some((other) => other !== box && meet(box, other));
    return parts.filter((_, index) => isMisplaced(boxes[index])).map((each) => each.outerHTML);
}"""


@pytest.mark.slow
def test_every_tab_and_its_controls_fit(edit):
    editor = edit("extends Node")
    tabs = editor("[role=tab]").all()
    assert tabs
    for width in 700, 1000, 1220, 1400, 1600:
        editor.page.set_viewport_size({"width": width, "height": 800})
        for tab in tabs:
            tab.dispatch_event("click")
            controls = editor("#dock header :is(button, input, select):visible")
            assert controls.evaluate_all(MISPLACED) == []
