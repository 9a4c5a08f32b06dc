# _notification runs at each level of the chain, and in reverse for the farewells.
extends Node

class Base extends Node:
	func _notification(what):
		if what in [NOTIFICATION_READY, NOTIFICATION_PREDELETE]:
			prints("base", what)

class Derived extends Base:
	func _notification(what):
		if what in [NOTIFICATION_READY, NOTIFICATION_PREDELETE]:
			prints("derived", what)

func _ready():
	var node := Derived.new()
	add_child(node)
	# out: base 13
	# out: derived 13
	node.free()
	# out: derived 1
	# out: base 1
