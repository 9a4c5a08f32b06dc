# A worker cannot touch a node that is in the tree, but may build nodes outside it.
extends Node2D

signal poked

func _ready():
	poked.connect(func(): print("poked"))
	var thread := Thread.new()
	thread.start(work)
	thread.wait_to_finish()
	prints(get_child_count(), position)  # out: 0 (0.0, 0.0)
	await get_tree().process_frame
	prints($Built.position, $Built.get_child_count(), position)  # out: (1.0, 2.0) 1 (5.0, 6.0)

func work():
	var built := Node2D.new()
	built.name = "Built"
	built.position = Vector2(1, 2)
	built.add_child(Node.new())
	add_child(built)  # error: "add_child" on /root/TreeIsGuarded from this thread
	emit_signal("poked")  # error: from this thread
	position = Vector2(3, 4)  # error: "set_position"
	add_child.call_deferred(built)
	set_deferred("position", Vector2(5, 6))
