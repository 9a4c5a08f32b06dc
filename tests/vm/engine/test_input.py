"""Actions: where they come from, and the mask that presses them."""

import io

from scriptdbg_vm.engine.program import Options, Program
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.hooks import Hooks
from scriptdbg_vm.runtime.chance import Chance
from tests.support.programs import run_program, write_script


def key(keycode=0, physical=0, ctrl="false"):
    """As Godot's editor saves one."""
    return (
        'Object(InputEventKey,"resource_local_to_scene":false,"resource_name":"","device":-1,'
        f'"window_id":0,"alt_pressed":false,"shift_pressed":false,"ctrl_pressed":{ctrl},'
        f'"meta_pressed":false,"pressed":false,"keycode":{keycode},"physical_keycode":{physical},'
        '"key_label":0,"unicode":97,"location":0,"echo":false,"script":null)\n'
    )


def write_project(folder, actions):
    entries = (
        f'{name}={{\n"deadzone": 0.5,\n"events": [{", ".join(events)}]\n}}\n'
        for name, events in actions.items()
    )
    write_script(folder, f"[input]\n\n{''.join(entries)}\n[physics]\n", "project.godot")


class Player(Hooks):
    def __init__(self, *masks):
        self.masks = iter(masks)

    def thread_started(self, context):
        self.actions = engine_of(context.machine).actions
        return super().thread_started(context)

    def actions_held(self):
        return next(self.masks)


def test_actions_come_from_the_project_and_from_scripts(tmp_path):
    joypad = 'Object(InputEventJoypadButton,"button_index":13,"script":null)\n'
    actions = {
        '"move left"': [key(physical=65), joypad, key(keycode=4194319)],
        "save": [key(83, ctrl="true"), key(4194332), key(physical=4194325), key(12345678)],
        "ui_up": [key(physical=49)],
    }
    write_project(tmp_path, actions)
    script = """
        extends Node
        func _ready():
            var event := InputEventKey.new()
            event.physical_keycode = KEY_KP_5
            InputMap.add_action("fire")
            InputMap.action_add_event("fire", event)
            InputMap.action_erase_events("ui_cancel")
    """
    player = Player()
    assert run_program(tmp_path, script, hooks=player).errors == ""
    assert player.actions.bindings() == [
        ("ui_left", ("ArrowLeft",)),
        ("ui_right", ("ArrowRight",)),
        ("ui_up", ("Digit1",)),
        ("ui_down", ("ArrowDown",)),
        ("ui_accept", ("Enter", "NumpadEnter", "Space")),
        ("ui_cancel", ()),
        ("move left", ("KeyA", "ArrowLeft")),
        ("save", ("F1", "ShiftLeft", "ShiftRight")),
        ("fire", ("Numpad5",)),
    ]


def test_a_project_with_thirty_actions_runs_and_hears_once_of_each_that_has_no_bit(tmp_path):
    write_project(tmp_path, {f"a{number}": [key(65 + number)] for number in range(30)})
    script = """
        extends Node
        func _process(delta):
            prints(Input.is_action_pressed("a15"), Input.is_action_pressed("a16"))
            Input.action_press("a16")
    """
    finished = run_program(tmp_path, script, hooks=Player(0xFFFF, 0), frames=2)
    assert (finished.code, finished.output) == (0, ["true false", "false true"])
    assert finished.errors.count('No key can press the action "a16": only the first 16') == 1


def test_the_mask_is_latched_once_a_frame_through_the_machines_chance(tmp_path):
    class Tape(Chance):
        masks = iter([0b01, 0b11, 0b10])

        def actions(self, held):
            return next(self.masks)

    script = """
        extends Node
        func _physics_process(delta):
            report()
        func _process(delta):
            var thread := Thread.new()
            thread.start(report)
            thread.wait_to_finish()
        func report():
            var axis := Input.get_axis("ui_left", "ui_right")
            prints(axis, Input.is_action_just_pressed("ui_left"),
                Input.is_action_just_released("ui_left"))
    """
    stdout = io.StringIO()
    program = Program(Options(write_script(tmp_path, script), frames=3, stdout=stdout))
    program.machine.chance = Tape()
    assert program.run() == 0
    frames = ["-1.0 true false", "0.0 false false", "1.0 false true"]
    assert stdout.getvalue().splitlines() == [line for line in frames for _ in range(2)]


def test_a_stub_of_input_takes_the_place_of_ours(tmp_path):
    write_script(tmp_path, "class_name Input\nstatic func is_key_pressed(key): return key", "in.gd")
    script = "extends Node\nfunc _ready(): print(Input.is_key_pressed(KEY_A))"
    assert run_program(tmp_path, script).output == ["65"]
