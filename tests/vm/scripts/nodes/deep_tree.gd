# A tree may be deeper than Python's stack.
extends Node

func _ready():
	var top := Node.new()
	for i in 1200:
		var above := Node.new()
		above.add_child(top)
		top = above
	add_child(top)
	print(get_tree().get_node_count())  # out: 1203
	top.free()
	print(get_tree().get_node_count())  # out: 2
