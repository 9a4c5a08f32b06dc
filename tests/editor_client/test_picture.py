"""A draw list as a PNG. The expected pixels follow from the rules of an HTML canvas."""

import io
import math
import subprocess
import sys

import pytest
from PIL import Image, ImageOps

from scriptdbg_editor.errors import ClientError
from scriptdbg_editor.features import picture
from scriptdbg_protocol.structs import DrawList

BLACK, WHITE = 0x000000FF, 0xFFFFFFFF


def painted(*commands, **fields):
    fields = {"width": 40, "height": 40, "background": BLACK, "commands": list(commands)} | fields
    return Image.open(io.BytesIO(picture.to_png(DrawList(frame=1, **fields))))


def grey(*commands, **fields):
    return painted(*commands, **fields).convert("L")


def area(image):
    return sum(image.tobytes()) / 255


def test_it_has_the_size_and_the_background():
    image = painted(width=7, height=3, background=0x10203080)
    assert (image.format, image.size) == ("PNG", (7, 3))
    assert image.getcolors() == [(21, (0x10, 0x20, 0x30, 0x80))]


SQUARE = [10, 10, 30, 10, 30, 30, 10, 30]


@pytest.mark.parametrize(
    ("command", "box", "covered"),
    [
        (["rect", 5, 6, 10, 20, WHITE, 0], (5, 6, 15, 26), 200),
        (["rect", 15, 26, -10, -20, WHITE, 0], (5, 6, 15, 26), 200),
        (["rect", 10, 10, 20, 20, WHITE, 4], (8, 8, 32, 32), 24**2 - 16**2),
        (["rect", 10, 10, 2, 2, WHITE, 6], (7, 7, 15, 15), 64),
        (["circle", 20, 20, 10, WHITE, 0], (10, 10, 30, 30), math.pi * 100),
        (["circle", 20, 20, 10, WHITE, 4], (8, 8, 32, 32), math.pi * (144 - 64)),
        (["circle", 20, 20, 2, WHITE, 16], (10, 10, 30, 30), math.pi * 100),
        (["line", 5, 10, 25, 10, WHITE, 4], (5, 8, 25, 12), 80),
        (["line", 5, 10.5, 25, 10.5, WHITE, 0], (5, 10, 25, 11), 20),
        (["polygon", [0, 0, 20, 0, 0, 20], WHITE, 0], (0, 0, 20, 20), 200),
        (["polygon", SQUARE * 2, WHITE, 0], (10, 10, 30, 30), 400),
        (["polygon", SQUARE, WHITE, 4], (8, 8, 32, 32), 24**2 - 16**2),
        (["polygon", SQUARE[::-1], WHITE, 4], (8, 8, 32, 32), 24**2 - 16**2),
        (["polygon", [5, 10, 25, 10], WHITE, 4], (5, 8, 25, 12), 80),
        (["rect", -1e300, -math.inf, 1e300, math.inf, WHITE, 0], None, 0),
        (["rect", -1e6, -1e6, 2e6, 1e6 + 10, WHITE, 0], (0, 0, 40, 10), 400),
        (["circle", 20, 1e8, 1e8 - 30, WHITE, 0], (0, 30, 40, 40), 400),
        (["line", -1e300, 20, 1e300, 20, WHITE, 2], (0, 19, 40, 21), 80),
        (["line", 5, 5, 5, 5, WHITE, 4], None, 0),
        (["polygon", [], WHITE, 2], None, 0),
        (["text", 1e30, 20, "far", WHITE, 12], None, 0),
        (["sprite", "a later target's"], None, 0),
    ],
)
def test_a_shape_covers_its_area(command, box, covered):
    image = grey(command)
    assert image.getbbox() == box
    assert area(image) == pytest.approx(covered, rel=0.02)


def test_edges_are_smooth_and_later_shapes_blend_over_earlier_ones():
    image = painted(["rect", 0, 0, 10.5, 10, 0xFF0000FF, 0], ["rect", 0, 5, 5, 5, 0x0000FF80, 0])
    assert image.getpixel((10, 0)) == (128, 0, 0, 255)
    assert image.getpixel((0, 5)) == (127, 0, 128, 255)


def test_a_translucent_stroke_is_no_darker_at_its_corners():
    assert {shade for _, shade in grey(["polygon", SQUARE, 0xFFFFFF80, 4]).getcolors()} == {0, 128}


def test_text_stands_on_its_baseline_with_a_cell_for_each_character():
    image = grey(["text", 4, 30, "W iW", WHITE, 20], width=60)
    cells = [image.crop((left, 0, left + 12, 40)) for left in range(4, 52, 12)]
    assert cells[0].getbbox()[3] == 30
    assert cells[1].getbbox() is None
    assert cells[0].tobytes() == cells[3].tobytes()
    assert ImageOps.crop(image, (4, 0, 8, 0)).histogram()[1:] == image.histogram()[1:]


def test_only_the_part_of_a_text_that_shows_is_painted():
    long = grey(["text", -12 * 500_000, 30, "\0\ud800" * 250_000 + "ab" * 250_000, WHITE, 20])
    assert long.tobytes() == grey(["text", 0, 30, "abab", WHITE, 20]).tobytes()


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"width": 0}, "0 by 40 pixels"),
        ({"width": 9000, "height": 9000}, "9000 by 9000 pixels"),
        ({"background": -1}, "background is malformed: -1 is not a colour"),
        ({"commands": None}, "not a list"),
        ({"commands": [["sprite"], 7]}, "command 1 is malformed: 7 is not a list"),
        ({"commands": [["rect", 1, 2]]}, "fields of a rect"),
        ({"commands": [["polygon", [1, 2, 3], WHITE, 0]]}, "fields of a polygon"),
        ({"commands": [["text", 1, 2, 3, WHITE, 9]]}, "fields of a text"),
        ({"commands": [["circle", "1", 2, 3, WHITE, 0]]}, "'1' is not a number"),
        ({"commands": [["circle", 1, 2, math.nan, WHITE, 0]]}, "nan is not a number"),
        ({"commands": [["circle", 1, 2, 3, 0.5, 0]]}, "0.5 is not a colour"),
        ({"commands": [["text", 1, 2, "a", WHITE, 1e9]]}, "size of 1024 at most"),
        ({"commands": [["polygon", [0, 0, 9, 40] * 2000, WHITE, 0]]}, "too intricate"),
    ],
)
def test_a_bad_list_says_what_is_wrong(fields, why):
    with pytest.raises(ClientError, match=why):
        painted(**fields)


def test_painting_gives_up_on_too_much_work(monkeypatch):
    monkeypatch.setattr(picture, "_WORK_ALLOWED", 1_000_000)
    with pytest.raises(ClientError, match="too many times over"):
        painted(*[["rect", 0, 0, 40, 40, WHITE, 0]] * 100)


def test_pillow_is_loaded_only_to_paint():
    check = "import sys, scriptdbg_editor.features.picture; sys.exit('PIL' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
