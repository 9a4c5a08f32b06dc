extends Node

class Mark extends Node2D:
	func _draw():
		print(name)

func mark(called: String) -> Mark:
	var made := Mark.new()
	made.name = called
	add_child(made)
	return made

func _ready():
	mark("freed").free()
	var back := mark("back")
	remove_child(back)
	back.queue_redraw()
	var plain := Node2D.new()
	add_child(plain)
	plain.draw.connect(func(): print("connected after entering"))
	await get_tree().process_frame
	add_child(back)

# out: connected after entering
# out: back
