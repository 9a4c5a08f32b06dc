extends Node
signal tick
const NESTED := {"row": [1, 2]}
const BYTES := PackedByteArray([1])
static var calls := 0
var keyed := {}
var knot: Callable
var typed: Array[int] = [1]
var by_cell: Dictionary[Vector2i, Node] = {}
var floats := PackedFloat32Array([0.1])
var row = NESTED.row
var left := [1]
var right := [2]
var chain := {}
var dice := RandomNumberGenerator.new()
var odd := [NAN, -0.0, &"name", ^"a/b:c", Color(0.1, 0.2, 0.3), Rect2(0, 0, 1, 1), Callable(), Signal()]

class Inner:
	static var seen := []

func count(by := 1):
	calls += by

func make_knot() -> void:
	var holder := {}
	knot = count.bind(holder)
	holder[knot] = "tied"

func _ready():
	var captured := [0]
	var bump := func(): captured[0] += 1; return captured[0]
	keyed = {bump: "lambda", count: "method", count.bind(2): "bound", tick: "signal", self: "object"}
	keyed[left.append] = "left"
	keyed[right.append] = "right"
	keyed[[self, count]] = "array"
	tick.connect(count.bind(10))
	tick.connect(left.append.bind(0), CONNECT_DEFERRED)
	tick.connect(right.append.bind(0))
	make_knot()
	for i in 400:
		chain = {"next": [chain]}
	by_cell[Vector2i.ONE] = self

func _process(_delta):
	var frame := Engine.get_process_frames()
	tick.emit()
	var bytes = BYTES
	bytes.append(frame)
	typed.append(dice.randi() % 10)
	floats.append(frame / 3.0)
	Inner.seen.append(keyed.keys()[0].call())
	get_script().set_meta("frames", get_script().get_meta("frames", 0) + 1)
	print(calls, Inner.seen, typed, floats, BYTES.size() + bytes.size(), left, right, odd)
	print(keyed[count], keyed[count.bind(5)], keyed[tick], keyed[self], keyed[[self, count]], keyed.size())
	print(knot.get_bound_arguments()[0][knot], is_same(row, NESTED.row), get_script().get_meta("frames"))
	print(by_cell[Vector2i.ONE] == self, typed.is_typed(), tick.is_connected(count), Node.new())
	if frame == 4:
		var wrong = "text"
		typed.append(wrong)
		get_tree().quit()
