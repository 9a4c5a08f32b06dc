# Nodes process by priority and then in tree order, unless they are paused.
extends Node

class Ticker extends Node:
	func _process(_delta): print(name)

func _ready():
	for text in ["a", "b", "c"]:
		add_child(Ticker.new())
		get_child(-1).name = text
	$c.process_priority = -1
	move_child($b, 0)
	await get_tree().create_timer(0).timeout
	# out: c
	# out: b
	# out: a
	$a.process_mode = PROCESS_MODE_ALWAYS
	get_tree().paused = true
	await get_tree().create_timer(0).timeout
	# out: a
	$a.set_process(false)
