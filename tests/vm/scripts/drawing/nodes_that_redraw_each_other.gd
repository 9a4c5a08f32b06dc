extends Node2D

class Twin extends Node2D:
	var other: Node2D
	var draws := 0

	func _draw():
		draws += 1
		other.queue_redraw()

var a := Twin.new()
var b := Twin.new()
var frame := 0

func _ready():
	a.other = b
	b.other = a
	add_child(a)
	add_child(b)

func _process(_delta):
	frame += 1
	prints(frame, a.draws, b.draws)
	if frame == 3:
		get_tree().quit()

# out: 1 65 65
# out: 2 130 129
# out: 3 194 194
