extends Node
var made := []

func _process(_delta):
	var frame := Engine.get_process_frames()
	if frame >= 2:
		var late = load("res://_late.gd")
		made.append(late.new())
		print(made.map(func(it): return it.describe.call()), late.count, made[0] is Node)
	if frame == 5:
		get_tree().quit()
