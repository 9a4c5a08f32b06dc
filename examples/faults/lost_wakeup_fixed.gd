# The worker looks and says that it sleeps in one locked step. The semaphore keeps a post that comes
# early.
#
# options: --races
# finds: nothing
# exit: 0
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
	worker.wait_to_finish()

func submit(job: String) -> void:
	mutex.lock()
	jobs.append(job)
	if is_asleep:
		wake_up.post()
	mutex.unlock()

func work() -> void:
	mutex.lock()
	var is_idle := jobs.is_empty()
	is_asleep = is_idle
	mutex.unlock()
	has_looked.post()
	has_submitted.wait()
	if is_idle:
		wake_up.wait()
	mutex.lock()
	print("Done: ", jobs.pop_front())
	mutex.unlock()
