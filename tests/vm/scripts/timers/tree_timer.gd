# A tree timer counts frames, and keeps the program running until it fires.
extends Node

func _ready():
	var timer := get_tree().create_timer(0.1)
	await timer.timeout
	prints(Engine.get_process_frames(), timer.time_left)  # out: 5 0.0
	Engine.time_scale = 60
	await get_tree().create_timer(2).timeout
	print(Engine.get_process_frames())  # out: 7
