# A thread can switch the guard off for itself.
extends Node2D

func _ready():
	var thread := Thread.new()
	thread.start(func():
		Thread.set_thread_safety_checks_enabled(false)
		position.x = 3
	)
	thread.wait_to_finish()
	print(position)  # out: (3.0, 0.0)
