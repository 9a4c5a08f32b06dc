"""The program's messages and commands, in the editor's console."""

import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from scriptdbg_editor.web.panels.console import Console
from scriptdbg_protocol.console import ConsoleMessage, ConsoleMessages

GAME = """
    extends Node

    func _ready():
        Live.set_command("spawn [kind:orc|ogre] [count=1]", spawn, "Add some <b>units</b>.")
        Live.set_command("sky", sky)
        for each in 3:
            Live.say("lost a packet", "net/lag", 2, "#ffffff")
        Live.say("<i>hello</i>", "game", 1, "#000010")

    func _process(_delta):
        pass

    func spawn(kind, count):
        return "%d of %s" % [count, kind]

    func sky():
        return [][1]  #@failure
"""

# In one go: panels come into view as a program starts, and could move a row out of a screenshot.
CONTRASTS = """nodes => nodes.map(node => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    const greyAfter = color => {
        pen.fillStyle = color;
        pen.fillRect(0, 0, 1, 1);
        const [red, green, blue] = pen.getImageData(0, 0, 1, 1).data;
        return 0.3 * red + 0.59 * green + 0.11 * blue;
    };
    const behind = each => {
        if (each.parentElement) behind(each.parentElement);
        return greyAfter(getComputedStyle(each).backgroundColor);
    };
    return Math.abs(behind(node) - greyAfter(getComputedStyle(node).color));
})"""


@pytest.fixture
def console():
    return Console(SimpleNamespace())


def say(console, number, text, channel="game", verbosity=1, count=1):
    message = ConsoleMessage(
        message_id=number, text=text, channel=channel, verbosity=verbosity, count=count
    )
    console.hear(ConsoleMessages(messages=(message,)))


def shown(console):
    console.bench = SimpleNamespace(stack=SimpleNamespace(call=None), session=None)
    view = console.view()
    rows = map(view.row, view.items)
    return [("".join(row["pieces"]), row["said"] and row["said"]["count"]) for row in rows]


async def test_a_repeat_is_counted_where_it_can_be_seen(console):
    say(console, 1, "again")
    say(console, 2, "other")
    say(console, 1, "again", count=4)
    assert shown(console) == [("again", 4), ("other", 1)]
    console.remark("\n" * 30)
    say(console, 1, "again", count=6)
    assert (shown(console)[0], shown(console)[-1]) == (("again", 4), ("again", 2))
    await console.clear()
    say(console, 1, "again", count=9)
    assert shown(console) == [("again", 3)]


async def test_channels_nest_and_filters_reach_back(console):
    for number, (channel, verbosity) in enumerate([("net", 1), ("net/lag", 5), ("network", 1)]):
        say(console, number, channel, channel, verbosity)
    console.remark("plain")

    def texts():
        return [text for text, _ in shown(console)]

    await console.mute("net", True)
    assert texts() == ["network", "plain"]
    await console.mute("net", False)
    await console.show_channel("net")
    assert texts() == ["net", "net/lag"]
    await console.set_verbosity(4)
    assert texts() == ["net"]


@pytest.mark.slow
def test_commands_are_completed_and_run_beside_the_messages(edit):
    editor = edit(GAME)
    editor.press("F5")
    expect(editor.said("message")).to_have_text(["lost a packet", "<i>hello</i>"])
    expect(editor("#console .channel")).to_have_text(["net/lag 2", "game 1"])
    expect(editor("#console .repeats")).to_have_text("×3")  # noqa: RUF001

    prompt = editor("#prompt input")
    prompt.fill("/s")
    expect(editor("#words span")).to_have_text(["sky", "spawn"])
    expect(editor("#patterns dd")).to_have_text(["", "Add some <b>units</b>."])
    editor.press("p", "Tab")
    expect(prompt).to_have_value("/spawn ")
    expect(editor("#words span")).to_have_text(["orc", "ogre"])
    editor.press("Tab", "Tab")
    expect(prompt).to_have_value("/spawn ogre")
    editor.press("Enter")
    expect(editor.said("command")).to_have_text("/spawn ogre")
    expect(editor.said("result")).to_have_text("1 of ogre")
    expect(editor("#suggestions")).to_be_hidden()
    editor.press("ArrowUp")
    expect(prompt).to_have_value("/spawn ogre")
    editor.evaluate("/spwan orc")
    expect(editor.said("failure").last).to_have_text("  spawn [kind:orc|ogre] [count=1]")
    editor.evaluate("/sky")
    editor.said("failure").locator(".link").click()
    editor.expect_cursor("failure")


@pytest.mark.slow
def test_messages_are_legible_in_both_themes_and_filtered_from_the_menu(edit):
    editor = edit(GAME)
    editor.evaluate("/sky")
    expect(editor.said("failure")).to_contain_text("has not started")
    editor.press("F5")
    messages = editor.said("message")
    expect(messages).to_have_count(2)
    for scheme in "light", "dark":
        editor.page.emulate_media(color_scheme=scheme)
        contrasts = messages.evaluate_all(CONTRASTS)
        assert (len(contrasts), min(contrasts) > 100) == (2, True), contrasts

    editor("#choose-channels").click()
    editor("#channels [name=net]").click()
    expect(messages).to_have_text(["<i>hello</i>"])
    expect(editor('#channels [name="net/lag"]')).to_be_disabled()
    editor("#verbosity").fill("0")
    expect(messages).to_have_count(0)
    editor.page.reload()
    editor("#choose-channels").click()
    expect(editor("#channels [name=net]")).not_to_be_checked()
    expect(editor("#verbosity")).to_have_value("0")
    editor("#verbosity").fill("9")
    editor("#channels [name=net]").click()
    expect(messages).to_have_count(2)
    editor.press("Escape")
    editor("#console .channel", re.compile("^net")).click()
    expect(editor("#console .row .text", re.compile("packet|hello"))).to_have_text(
        ["lost a packet"]
    )
