# The same house, with a visitor who knocks twice a second and never leaves.
extends "main.gd"


func _process(_delta: float) -> void:
	if Engine.get_process_frames() % 30 == 0:
		visit()
