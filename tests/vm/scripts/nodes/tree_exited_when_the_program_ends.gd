# The whole tree has left before any node says so, and a thread can still be joined then.
extends Node

var thread := Thread.new()
var go_on := Semaphore.new()

func _ready():
	var child := Node.new()
	add_child(child)
	child.tree_exited.connect(func(): print("child, parent inside: ", is_inside_tree()))
	tree_exited.connect(join)
	thread.start(work)
	get_tree().quit()
	# out: child, parent inside: false

func work():
	go_on.wait()
	return "joined"

func join():
	go_on.post()
	print(thread.wait_to_finish())  # out: joined
