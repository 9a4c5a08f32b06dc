# Parents enter first and are ready last; children leave first, the last one before the others.
extends Node

class Loud extends Node:
	func _init(called): name = called
	func _enter_tree(): print("enter ", name)
	func _ready(): print("ready ", name)
	func _exit_tree(): print("exit ", name)

func _ready():
	var top := Loud.new("top")
	top.add_child(Loud.new("a"))
	top.add_child(Loud.new("b"))
	add_child(top)
	# out: enter top
	# out: enter a
	# out: enter b
	# out: ready a
	# out: ready b
	# out: ready top
	top.get_node("a").free()  # out: exit a
	remove_child(top)
	# out: exit b
	# out: exit top
	add_child(top)
	# out: enter top
	# out: enter b
	print("the end")  # out: the end
	# out: exit b
	# out: exit top
