"""Going to the last write of a value."""

PLACES = """
    extends Node2D
    static var made := 0
    var hp := 10  #@initial
    var never: int
    var items := [1, 2, 3]  #@items
    var table := {"a": {"n": 0}}  #@table
    const LIMIT := 3

    class Enemy:
        var hp := 5  #@born

    func _ready():
        var enemy := Enemy.new()  #@enemy
        var other := Enemy.new()
        var v := Vector2(1, 2)  #@v
        var count := 0  #@count
        made += 1  #@made
        var worker := Thread.new()
        worker.start(func(): hurt(enemy))
        worker.wait_to_finish()
        other.hp = 1
        set("hp", 7)  #@by_name
        position = Vector2(5, 5)  #@position
        position.x = 6  #@position_x
        position.y = 7  #@position_y
        v.x = 3  #@v_x
        v.y = 4  #@v_y
        for i in 2:  #@loop
            count += i  #@sum
        items[1] = 9  #@element
        items.reverse()  #@reverse
        items.append(4)  #@append
        table.a.n += 1  #@nested
        table.b = 2  #@other_key
        count = last(items, count)  #@call

    func hurt(victim):
        victim.hp -= 1  #@hurt

    func last(list, number):
        var own := [0]  #@own
        own[0] = 1  #@own_element
        return number  #@end
"""


def test_each_kind_of_place_leads_back_through_its_writes(debug):
    client = debug(PLACES, "--seed=1")
    client.run_to("end")

    def writes(expression, frame=0):
        trail, stop = [], client.do("go_to_write", expression=expression, frame=frame)
        while stop.reason == "write":
            trail.append(client.label())
            stop = client.do("go_to_write")
        assert "nothing has written" in stop.text
        assert client.label() == (trail or ["end"])[-1]
        assert not trail or client.do("continue").reason == "breakpoint"
        return trail

    assert writes("hp") == ["by_name", "initial"]
    assert writes("never") == []
    assert writes("made")[0] == "made"
    assert writes("enemy.hp", 1) == ["hurt", "born"]
    assert writes("position") == ["position_y", "position_x", "position"]
    assert writes("position.x") == ["position_x", "position"]
    assert writes("v.x", 1) == ["v_x", "v"]
    assert writes("count", 1) == ["sum", "sum", "count"]
    assert writes("number") == ["call"]
    assert writes("own[0]") == ["own_element", "own"]
    assert writes("list[0]") == ["reverse", "items"]
    assert writes("items[1]") == ["element", "items"]
    assert writes("items") == ["append", "reverse", "element", "items"]
    assert writes('table["a"].n') == ["nested", "table"]

    stop = client.do("go_to_write", expression="enemy.hp", frame=1)
    assert (stop.tid, client.evaluate("victim.hp")) == (client.tid(2), "5")
    assert stop.text.startswith("about to write hp of ")
    assert client.do("go_to_write", expression="enemy.hp").reason == "write"
    assert client.label() == "born"

    client.do("continue")
    stops = len(client.heard("debug_enter_thread"))
    for expression, cause in {
        "hpp": "did you mean hp",
        "1 + 2": "is no variable",
        "items[": "Expected",
        "items[9]": "none at 9",
        "LIMIT": "not a variable",
        "hp.x": "no such part",
        "[1][0]": "no variable holds",
        "self.nope": "has no variable nope",
    }.items():
        assert cause in client.refusal("go_to_write", expression=expression).message
    assert client.label() == "end"
    assert len(client.heard("debug_enter_thread")) == stops
    assert client.finish() == 0
