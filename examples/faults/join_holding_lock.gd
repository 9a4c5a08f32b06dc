# Main waits for the streamer to finish while it holds the mutex that the streamer needs to see that
# it should.
# kind: join while holding a lock
# options: --races
# finds: deadlock
# names: state_mutex, stream
# exit: 3
# explore: deadlock
extends Node

var should_stop := false
var state_mutex := Mutex.new()
var has_news := Semaphore.new()
var streamer := Thread.new()

func _ready() -> void:
	streamer.start(stream)
	get_tree().quit()

func _exit_tree() -> void:
	state_mutex.lock()  # Reported.
	should_stop = true
	has_news.post()
	streamer.wait_to_finish()  # Reported.
	state_mutex.unlock()

func stream() -> void:
	var is_over := false
	while not is_over:
		has_news.wait()
		state_mutex.lock()  # Reported.
		is_over = should_stop
		state_mutex.unlock()
