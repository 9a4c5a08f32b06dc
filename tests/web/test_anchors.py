"""A breakpoint finds its line again after an edit, or else stays where it is."""

import pytest

from scriptdbg_editor.web.anchors import anchors_of, relocate

BEFORE = "def a():|  first_long_call()|  return|def b():|  second_long_call()|  return"


@pytest.mark.parametrize(
    ("line", "after", "expected"),
    [
        (6, BEFORE, 6),
        (6, f"import os||{BEFORE}", 8),
        (3, f"import os|||{BEFORE}", 6),
        (5, "def c():|    if ready:|        second_long_call()", 3),
        (2, f"import os|{BEFORE}".replace("first_long_call()", "rewritten()"), 3),
        (3, "def c():|  other()|  return|x = 1", None),
        (2, "", None),
    ],
)
def test_a_line_is_known_by_its_text_and_its_neighbours(line, after, expected):
    anchor = anchors_of(BEFORE.split("|"))[line - 1]
    assert relocate(anchor, line, anchors_of(after.split("|"))) == expected
