# Main posts only if the worker says that it sleeps. A job that comes between the worker's look at
# the queue and its saying so is never done. Two of the semaphores stand for unlucky timing.
# kind: lost wake-up
# options: --races
# finds: stall
# names: wake_up, work
# exit: 3
# explore: deadlock
extends Node

var jobs: Array[String] = []
var is_asleep := false
var mutex := Mutex.new()
var wake_up := Semaphore.new()
var has_looked := Semaphore.new()
var has_submitted := Semaphore.new()

func _ready() -> void:
	var worker := Thread.new()
	worker.start(work)
	has_looked.wait()
	submit("bake the lightmap")
	has_submitted.post()
	worker.wait_to_finish()  # Reported.

func submit(job: String) -> void:
	mutex.lock()
	jobs.append(job)
	if is_asleep:
		wake_up.post()
	mutex.unlock()

func work() -> void:
	mutex.lock()
	var is_idle := jobs.is_empty()
	mutex.unlock()
	has_looked.post()
	has_submitted.wait()
	if is_idle:
		mutex.lock()
		is_asleep = true
		mutex.unlock()
		wake_up.wait()  # Reported.
	mutex.lock()
	print("Done: ", jobs.pop_front())
	mutex.unlock()
