# A Timer repeats until it is stopped, unless it is one-shot.
extends Node

func _ready():
	var timer := Timer.new()
	timer.start()  # error: outside the tree
	timer.wait_time = 0  # error: greater than zero
	timer.wait_time = 0.05
	timer.autostart = true
	add_child(timer)
	for i in 2:
		await timer.timeout
		prints(Engine.get_process_frames(), timer.is_stopped())
	# out: 2 false
	# out: 5 false
	timer.one_shot = true
	timer.start(0.01)
	await timer.timeout
	prints(Engine.get_process_frames(), timer.is_stopped(), timer.time_left)  # out: 6 true 0.0
