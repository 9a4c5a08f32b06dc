# Calling `_ready` by hand runs the `@onready` initialisers first. `super()` does not.
extends Node

class Base extends Node:
	@onready var lives := 3

	func _ready():
		print("base ", lives)

class Level extends Base:
	func _ready():
		lives -= 1
		super()

	func restart():
		_ready()

func _ready():
	var level := Level.new()
	add_child(level)  # out: base 2
	level.restart()  # out: base 2
	level._ready()  # out: base 2
	level.call("_ready")  # out: base 2
