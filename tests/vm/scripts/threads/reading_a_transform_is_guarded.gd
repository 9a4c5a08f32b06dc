# A worker that reads where a node of the tree is gets zero. Names and script variables stay open.
extends Node2D

var health := 3

func _ready():
	position = Vector2(1, 2)
	var thread := Thread.new()
	thread.start(work)
	thread.wait_to_finish()

func work():
	var here := position  # error: "get_position"
	var shown := is_visible()  # error: "is_visible"
	var there := to_global(Vector2.ONE)  # error: "to_global"
	prints(here, shown, there)  # out: (0.0, 0.0) false (0.0, 0.0)
	prints(name, health)  # out: ReadingATransformIsGuarded 3
	var outside := Node2D.new()
	print(outside.scale)  # out: (1.0, 1.0)
	outside.free()
