# Every @onready initialiser runs, base first, and then only the most derived _ready.
extends Node

class Base extends Node:
	@onready var first = announce("base")
	func announce(text): print(text)
	func _ready(): print("base ready")

class Derived extends Base:
	@onready var second = announce("derived")
	@onready var child := $Child
	func _enter_tree():
		print(child)
		var made := Node.new()
		made.name = "Child"
		add_child(made)
	func _ready(): print("ready with ", child.name)

func _ready():
	add_child(Derived.new())
	# out: <null>
	# out: base
	# out: derived
	# out: ready with Child
