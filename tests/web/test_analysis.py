"""The tabs for findings, the watch log and the trace."""

import json

from playwright.sync_api import expect

RACE_THEN_DEADLOCK = """
    extends Node
    var gold := 0
    var map := Mutex.new()
    var bag := Mutex.new()
    var has_map := Semaphore.new()
    var has_bag := Semaphore.new()

    func _ready():
        var thread := Thread.new()
        thread.start(save)
        bag.lock() #@bag
        earn()
        has_bag.post()
        has_map.wait()
        map.lock()

    func earn():
        gold += 1 #@earn

    func save():
        map.lock() #@map
        gold = 5
        has_map.post()
        has_bag.wait()
        bag.lock()
"""
FIGHT = """
    class_name Hero
    extends Node
    var hp := 10
    var turn := 0

    func _process(delta):
        turn += 1
        hurt(0)
        hurt(turn) #@caller
        if turn == 4:
            get_tree().quit()

    func hurt(amount):
        var _label = EngineDebugger.label("poison")
        hp -= amount #@hurt
"""
ERRAND = """
    extends Node
    const Box = preload("box.gd")

    func _ready():
        name = "World"
        for title in ["Left", "Right"]:
            var box := Box.new()
            box.name = title
            add_child(box)
        var thread := Thread.new()
        thread.start(work)
        thread.wait_to_finish()
        breakpoint #@first
        $Left.open()
        $Right.open()
        breakpoint #@second
        while true:
            pass

    func work(): #@work
        var done := 7 #@done
        OS.delay_msec(50)
"""
BOX = """
    extends Node
    func open():
        pass
"""


def test_findings_show_both_sides_of_a_race_and_draw_a_deadlock(edit):
    editor = edit(RACE_THEN_DEADLOCK)
    editor.tab("findings")
    editor("#races").click()
    editor.tab("console")
    editor.press("F5")

    expect(editor("#finding h3")).to_contain_text("Data race on main.gold")
    expect(editor("#finding")).to_be_visible()  # The stop brings its tab up.
    main, worker = (editor(f'#finding [data-party="{number}"]') for number in (1, 2))
    expect(main.locator("ol li > span")).to_have_text(["earn", "_ready"])
    expect(main.locator("ul li > span")).to_have_text(["bag"])
    expect(worker.locator("ol li > span")).to_have_text(["save"])
    expect(worker.locator("ul li > span")).to_have_text(["map"])
    main.locator("ul button").click()
    editor.expect_cursor("bag")

    editor.press("F5")
    expect(editor("#finding h3")).to_contain_text("Deadlock: threads 1 and 2")
    nodes = editor("#finding .cycle .node")
    expect(nodes).to_contain_text(["1 main", "map", "2 save", "bag"])
    expect(editor("#finding .arrow")).to_have_text(["waits for", "held by"] * 2)
    nodes.nth(1).locator("button").click()
    editor.expect_cursor("map")

    editor.press("F5")
    editor.expect_state("Deadlock")
    editor.row("findings", "Locks now").click()
    locks = ["bag", "mutex map → 2", "map", "mutex bag → 1"]
    expect(editor("#locks .row .lock")).to_have_text(locks)
    editor("#status").click()
    expect(nodes).to_have_count(4)
    expect(editor("#findings-tab .tag")).to_have_text("2")


def test_a_watchpoint_stops_and_then_logs_by_frame_and_the_log_outlasts_the_program(edit):
    editor = edit(FIGHT)

    def field(name):
        return editor(f"#watchpoint-form [name={name}]")

    editor("#add-watchpoint").click()
    field("target").fill("Hero.mana")
    editor.submit("#watchpoint-form")
    expect(editor("#watchpoint-form [role=alert]")).to_contain_text("mana")
    field("target").fill("Hero.hp")
    field("on").select_option("change")
    field("condition").fill("new < 9")
    editor.submit("#watchpoint-form")
    watchpoint = editor.row("breakpoints", "Hero.hp")
    expect(watchpoint).to_contain_text("on changes, if new < 9")
    editor.move("F5", "hurt")
    expect(editor("#status span")).to_contain_text("9 -> 7")

    watchpoint.dblclick()
    field("on").select_option("write")
    field("condition").fill("")
    field("logs").check()
    editor.submit("#watchpoint-form")
    expect(watchpoint).to_contain_text("logs writes")
    editor.press("F5")
    editor.expect_state("Ended")
    editor.tab("watchlog")
    values = editor("#watchlog .row .change")
    expect(values).to_have_text(["9→7", "7→7", "7→4", "4→4", "4→0"])
    editor("#watchlog [data-icon=back]").click()
    expect(values).to_have_text(["4→4", "4→0"])
    editor("#watchlog [data-icon=back]").click()
    expect(values).to_have_text(["7→7", "7→4"])
    editor("#watchlog [data-act=caller]").last.click()
    editor.expect_cursor("caller")

    name, text = editor.save("watchlog")
    rows = [json.loads(each) for each in text.splitlines()]
    assert name == "main-watch.jsonl"
    assert [(row["new"], row["label"]) for row in rows] == [("7", "poison"), ("4", "poison")]
    assert {row["frame"] for row in rows} == {int(editor("#log-frame").input_value())}


def test_the_trace_follows_what_is_ticked_shows_its_gaps_and_clears_on_a_start(edit):
    editor = edit(ERRAND, files={"box.gd": BOX})
    editor.tab("trace")
    editor.row("files", "main.gd").locator("[data-act=trace]").click()
    editor.enter("#trace .adder input", "slip.gd")
    editor("#observed .absent", "slip.gd").click()
    expect(editor("#observed button")).to_have_text(["main.gd"])
    editor.move("F5", "first")

    timeline = editor("#timeline")
    editor("#trace [name=list]").click()
    editor("#trace header input").fill("#2")
    texts = editor("#trace .row .text")
    expect(texts).to_contain_text(["call work", "var done := 7", "done = 7", "wait", "return"])
    texts.nth(2).click()
    editor.expect_cursor("done")

    events = json.loads(editor.save("trace")[1])["traceEvents"]
    calls = {each["name"]: each for each in events if each["ph"] == "B"}
    assert (calls["_ready"]["tid"], calls["work"]["tid"]) == (1, 2)
    editor("#trace [name=timeline]").click()
    expect(timeline).to_have_attribute("aria-busy", "false")
    # Below the axis, main's lane has a row for `_ready` and one for its wait. Then comes `work`.
    start, end = (int(timeline.get_attribute(f"data-{edge}")) for edge in ("start", "end"))
    middle = (calls["work"]["ts"] + 25_000) * 1000  # It sleeps for 50 ms.
    gutter, width = 112, timeline.evaluate("box => box.clientWidth")
    x = gutter + (width - gutter) * (middle - start) / (end - start)
    timeline.click(position={"x": x, "y": 20 + 2.5 * 19})
    editor.expect_cursor("work")

    editor.row("scene", "Right").locator("[data-act=trace]").click()
    expect(editor("#observed button")).to_have_text(["main.gd", "Right"])
    editor.move("F5", "second")
    editor("#trace [name=list]").click()
    editor("#trace header input").fill("call open")
    expect(texts.locator(".tag")).to_have_text(["Right"])

    editor.press("F5")  # The loop outruns the trace.
    expect(editor("#trace .bar small")).to_contain_text("lost")
    expect(editor('#trace [data-kind="gap"]').last).to_contain_text("lost")

    editor.press("Control+Shift+F5")
    editor.expect_stop("first")
    editor("#trace header input").fill("call _ready")
    expect(texts).to_have_count(1)
    expect(texts).to_contain_text("call _ready")
    expect(editor("#trace .bar small")).to_be_empty()
