"""What the nodes' drawings come to in the viewport."""

import itertools
import math
import textwrap

import msgpack
import pytest

from scriptdbg_vm.engine.picture import Picture
from scriptdbg_vm.engine.shapes import MAX_PIXELS, MAX_WEIGHT
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.hooks import Hooks
from tests.support.programs import run_program, write_script

WHITE = 0xFFFFFFFF
HELPERS = """
extends Node2D
const W = Color.WHITE
var font := ThemeDB.fallback_font
func dot(parent: Node, x: float) -> Node2D:
    var node := Node2D.new()
    node.name = str(int(x))
    node.draw.connect(func(): node.draw_circle(Vector2(x, 0), 1, W))
    parent.add_child(node)
    return node
"""


class Camera(Hooks):
    """Takes a picture of each frame, and asks it the `question` while the tree still stands."""

    def __init__(self, question):
        self.question = question
        self.picture = None
        self.answers = []

    def thread_started(self, context):
        self.engine = engine_of(context.machine)
        return super().thread_started(context)

    def frame_ended(self):
        self.picture = Picture(self.engine.tree, self.picture)
        self.answers.append(self.question(self.picture, self.engine.tree.current_scene))


@pytest.fixture
def film(tmp_path):
    def film(script, question=lambda picture, scene: picture.commands, frames=1):
        camera = Camera(question)
        text = HELPERS + textwrap.dedent(script)
        assert run_program(tmp_path, text, hooks=camera, frames=frames).errors == ""
        return camera.answers if frames > 1 else camera.answers[0]

    return film


def test_each_method_makes_its_commands(film):
    assert film("""
        func _draw():
            draw_rect(Rect2(10, 20, -4, 5), Color(1, 0, 0, 0.5))
            draw_rect(Rect2(1, 2, 3, 4), W, false)
            draw_circle(Vector2(5, 6), 7, W, false, 2)
            draw_line(Vector2(1, 2), Vector2(3, 4), W, 0)
            draw_polyline([Vector2(0, 0), Vector2(1, 0), Vector2(1, 1)], W, 3)
            draw_arc(Vector2(9, 9), 2, 0, PI, 3, W)
            draw_colored_polygon([Vector2(0, 0), Vector2(4, 0), Vector2(0, 3)], W)
            draw_string(font, Vector2(1, 20), "a\\nb")
            draw_string(font, Vector2(0, 9), "ab", HORIZONTAL_ALIGNMENT_CENTER, 100, 10)
            draw_string(font, Vector2(0, 9), "ab", HORIZONTAL_ALIGNMENT_RIGHT, -1, 10)
            draw_string(font, Vector2(0, 9), "abcd", HORIZONTAL_ALIGNMENT_RIGHT, 20, 10)
            draw_set_transform(Vector2(100, 0))
            draw_line(Vector2(1, 2), Vector2(3, 4), W)
    """) == [
        ["rect", 6, 20, 4, 5, 0xFF000080, 0],
        ["rect", 1, 2, 3, 4, WHITE, 1],
        ["circle", 5, 6, 7, WHITE, 2],
        ["line", 0, 0, 1, 0, WHITE, 3],
        ["line", 1, 0, 1, 1, WHITE, 3],
        ["line", 11, 9, 9, 11, WHITE, 1],
        ["line", 9, 11, 7, 9, WHITE, 1],
        ["polygon", [0, 0, 4, 0, 0, 3], WHITE, 0],
        ["text", 1, 20, "a b", WHITE, 16],
        ["text", 44, 9, "ab", WHITE, 10],
        ["text", 0, 9, "ab", WHITE, 10],
        ["text", 2, 9, "abc", WHITE, 10],
        ["line", 101, 2, 103, 4, WHITE, 1],
    ]


def test_transforms_apply_through_parents_with_no_redraw(film):
    plain, turned, stretched = film(
        """
        var child := Node2D.new()
        func _ready():
            position = Vector2(100, 100)
            child.position = Vector2(10, 0)
            child.draw.connect(func():
                child.draw_rect(Rect2(0, 0, 2, 1), W, false, 0.5)
                child.draw_circle(Vector2.ZERO, 3, W, false)
                child.draw_string(font, Vector2(1, 0), "a"))
            add_child(child)
        func _process(delta):
            rotation = [0, PI / 2, 0][get_tree().get_frame()]
            scale = [Vector2.ONE, Vector2(2, 2), Vector2(-2, 1)][get_tree().get_frame()]
        """,
        frames=3,
    )
    assert plain[0] == ["rect", 110, 100, 2, 1, WHITE, 0.5]
    assert turned == [
        ["polygon", [100, 120, 100, 124, 98, 124, 98, 120], WHITE, 1],
        ["circle", 100, 120, 6, WHITE, 1],
        ["text", 100, 122, "a", WHITE, 32],
    ]
    assert stretched[0][:5] == ["rect", 76, 100, 4, 1]
    kind, corners, _, _ = stretched[1]
    assert (kind, min(corners[::2]), max(corners[1::2])) == ("polygon", 74, 103)


def test_order_visibility_and_colour_pass_only_from_item_to_item(film):
    first, second = film(
        """
        func _ready():
            var plain := Node.new()
            add_child(plain)
            dot(plain, 1)
            dot(dot(self, 2), 3)
            dot(dot(self, 4), 5).z_index = -1
            dot(dot(self, 6), 7)
        func _process(delta):
            if get_tree().get_frame():
                modulate = Color(1, 0, 1)
                $"2".self_modulate = Color(0, 1, 1)
                $"4".z_index = 1
                $"6".hide()
                move_child($"4", 0)
        """,
        frames=2,
    )
    assert [each[1] for each in first] == [5, 2, 3, 4, 6, 7, 1]
    magenta, blue = 0xFF00FFFF, 0x0000FFFF
    expected = [(5, magenta), (2, blue), (3, magenta), (1, WHITE), (4, magenta)]
    assert [(each[1], each[4]) for each in second] == expected


def test_a_point_picks_what_is_drawn_on_top_there(film):
    def ask(picture, scene):
        points = [(10, 10), (19, 19), (45, 5), (55, 15), (80, 80), (100, 50), (61, 62), (0, 300)]
        picked = [item and item.name for item in itertools.starmap(picture.item_at, points)]
        return picked, picture.bounds(scene), picture.bounds(scene.children[-1])

    picked, whole, empty = film(
        """
        func _ready():
            var top := dot(self, -50)
            top.name = "Top"
            top.draw.connect(func():
                top.draw_circle(Vector2(10, 10), 10, W)
                top.draw_colored_polygon([Vector2(40, 0), Vector2(60, 0), Vector2(40, 20)], W)
                top.draw_rect(Rect2(-9, -9, 109, 109), W, false, 2)
                top.draw_line(Vector2(50, 50), Vector2(70, 70), W)
                top.draw_rect(Rect2(0, 0, 500, 500), Color.TRANSPARENT))
            add_child(Node2D.new())
            get_child(1).position = Vector2(3, 4)
        func _draw():
            draw_rect(Rect2(0, 0, 200, 200), W)
        """,
        ask,
    )
    assert picked == ["Top", "Main", "Top", "Main", "Main", "Top", "Top", None]
    assert (whole, empty) == ((-51, -10, 200, 200), (3, 4, 3, 4))


def numbers_in(command):
    for part in command[1:]:
        if isinstance(part, list):
            yield from part
        elif isinstance(part, float):
            yield part


def test_no_wild_number_gets_into_a_command(film):
    commands, omitted = film(
        """
        const WILD = [NAN, INF, -INF, 1e30, 1e300, 1e-300, -1.0, 0.0, 5.0]
        func _ready():
            for n in WILD:
                dot(self, 1).position.x = n
                dot(self, 1).rotation = n
                dot(self, 1).scale.x = n
                dot(self, 1).modulate.r = n
        func _draw():
            for a in WILD:
                for b in WILD:
                    var point := Vector2(a, b)
                    draw_rect(Rect2(a, 0, b, 1), Color(a, b, 0), false, b)
                    draw_circle(Vector2(a, 0), b, W, false, a)
                    draw_line(point, Vector2.ZERO, W, b)
                    draw_arc(Vector2.ZERO, a, a, b, 3, W)
                    draw_colored_polygon([point, Vector2.ZERO, Vector2.ONE], W)
                    draw_string(font, point, "a", HORIZONTAL_ALIGNMENT_CENTER, b)
                    draw_string(font, Vector2.ONE, "a", 0, -1, INT64_MAX)
                    draw_set_transform(Vector2.ZERO, a, Vector2(1, b))
                    draw_circle(Vector2.ONE, 2, W)
                    draw_set_transform(Vector2.ZERO)
        """,
        lambda picture, scene: (picture.commands, picture.omitted),
    )
    numbers = [number for each in commands for number in numbers_in(each)]
    assert omitted > len(commands) > 0
    assert all(math.isfinite(each) and abs(each) <= MAX_PIXELS for each in numbers)


def test_a_list_is_bounded_and_counts_what_it_leaves_out(film):
    commands, omitted = film(
        """
        func _ready():
            dot(self, 1)
            dot(self, -5000)
        func _draw():
            draw_string(font, Vector2.ONE, "long".repeat(1_000_000))
            draw_arc(Vector2(50, 50), 9, 0, TAU, 1_000_001, W)
        """,
        lambda picture, scene: (picture.commands, picture.omitted),
    )
    assert len(commands[0][3]) == 1000
    assert len(commands) == 1 + MAX_WEIGHT - math.ceil(1000 / 16)
    assert len(commands) + omitted == 1 + 1_000_000 + 1  # The dot that is out of view is neither.
    assert len(msgpack.packb(commands)) < 2_000_000


@pytest.mark.parametrize(
    ("width", "color", "expected"),
    [
        ("320", "Color(1, 0, 0.2, 1)", (320, 0xFF0033FF)),
        ("99999999", "Color(nan, 9, 0)", (16384, 0x00FF00FF)),
        ("0", "Color(1, x, 0, 1)", (1152, 0x4D4D4DFF)),
        ('"wide"', "7", (1152, 0x4D4D4DFF)),
    ],
)
def test_the_project_sets_the_size_and_the_background(film, tmp_path, width, color, expected):
    settings = f"""
        [display]
        window/size/viewport_width={width}
        [rendering]
        environment/defaults/default_clear_color={color}
    """
    write_script(tmp_path, settings, "project.godot")
    assert film("", lambda it, scene: (it.display.width, it.background)) == expected
