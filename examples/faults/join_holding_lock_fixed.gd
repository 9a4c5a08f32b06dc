# Main lets go of the mutex before it waits.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

var should_stop := false
var state_mutex := Mutex.new()
var has_news := Semaphore.new()
var streamer := Thread.new()

func _ready() -> void:
	streamer.start(stream)
	get_tree().quit()

func _exit_tree() -> void:
	state_mutex.lock()
	should_stop = true
	has_news.post()
	state_mutex.unlock()
	streamer.wait_to_finish()

func stream() -> void:
	var is_over := false
	while not is_over:
		has_news.wait()
		state_mutex.lock()
		is_over = should_stop
		state_mutex.unlock()
