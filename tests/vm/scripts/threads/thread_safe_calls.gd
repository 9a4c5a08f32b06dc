# The thread-safe forms act at once on main, and are deferred from a worker.
extends Node2D

func _ready():
	set_thread_safe("z_index", 1)
	var thread := Thread.new()
	thread.start(func():
		set_thread_safe("z_index", 2)
		call_thread_safe("report")
		set_deferred_thread_group("z_index", 3)
		call_deferred_thread_group("report")
	)
	thread.wait_to_finish()
	call_thread_safe("report")

func report():
	prints(z_index, Thread.is_main_thread())

# out: 1 true
# out: 2 true
# out: 3 true
