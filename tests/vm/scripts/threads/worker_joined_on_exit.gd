# A worker that sleeps on a semaphore between jobs is told to stop and joined in _exit_tree.
extends Node

var thread := Thread.new()
var mutex := Mutex.new()
var pending := Semaphore.new()
var jobs := [2, 3]

func _ready():
	thread.start(work)
	pending.post(2)

func work():
	while true:
		pending.wait()
		mutex.lock()
		var job = jobs.pop_front()
		mutex.unlock()
		if job == null:
			return "stopped"
		done.call_deferred(job * job)

func done(result):
	print(result)
	# out: 4
	# out: 9
	if result == 9:
		get_tree().quit()

func _exit_tree():
	pending.post()
	print(thread.wait_to_finish())  # out: stopped
