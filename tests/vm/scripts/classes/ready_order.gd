# Every @onready initialiser runs, base first, and then only the most derived _ready.
extends Node

class Base extends Node:
	@onready var first = note("base onready")

	func _ready():
		print("base ready")

	func note(text):
		print(text)
		return text

class Child extends Base:
	@onready var second = note("child onready")

	func _ready():
		print("child ready")

func _ready():
	add_child(Child.new())
	# out: base onready
	# out: child onready
	# out: child ready
