"""The program's console, in the debug console."""

import json

import pytest

GAME = """
    extends Node
    var units := 0

    func _ready():
        Live.set_command("spawn [kind:orc|ogre|elf] [count=1]", spawn, "Add some.")
        Live.set_command("end", func(): get_tree().quit())
        Live.say("two\\nlines \\u001b[2J", "net")
        for i in 1000:
            Live.say("again")
        pass  #@said

    func spawn(kind, count):
        units += count
        Live.say("here comes an " + kind)
        return units

    func _process(_delta):
        pass
"""


@pytest.mark.slow
def test_messages_precede_a_stop_and_commands_need_none(debug_in_editor):
    editor = debug_in_editor(GAME, "said", name="main.gd")
    thread = editor.event("stopped")["threadId"]
    before_the_stop = editor.output("console")
    assert before_the_stop.startswith("[net] two\n[net] lines \\x1b[2J\n")
    assert before_the_stop.endswith("[game] again \N{MULTIPLICATION SIGN}1000\n")

    def typed(line):
        return editor.ask("evaluate", expression=line, context="repl")["result"]

    assert typed("/spawn orc 2") == "2"
    editor.ask("continue", threadId=thread)
    assert typed(" /spawn elf") == "3"
    assert editor.output("console").endswith("[game] here comes an elf\n")
    assert typed("/") == "/end\n/spawn [kind:orc|ogre|elf] [count=1]  Add some."
    refusal = editor.fail("evaluate", expression="/spwan", context="repl")
    assert "spawn [kind:orc|ogre|elf]" in refusal["message"]

    targets = editor.ask("completions", text="/spawn o", column=9)["targets"]
    assert [(it["label"], it["start"], it["length"]) for it in targets] == [
        ("orc", 8, 1),
        ("ogre", 8, 1),
    ]


@pytest.mark.slow
def test_a_launch_writes_a_profile(debug_in_editor):
    editor = debug_in_editor("def work(): pass\nwork()\n", profile="out.json")
    assert editor.exit_code() == 0
    written = json.loads((editor.program.parent / "out.json").read_text())
    assert "work" in [each["name"] for each in written["shared"]["frames"]]
