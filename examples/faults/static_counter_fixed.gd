# The mutex is a static too, so there is one for the one counter.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

class Spawner:
	static var next_id := 0
	static var mutex := Mutex.new()

	func take_id() -> int:
		mutex.lock()
		var id := next_id
		next_id = id + 1
		mutex.unlock()
		return id

func _ready() -> void:
	var north := Thread.new()
	var south := Thread.new()
	north.start(spawn_one)
	south.start(spawn_one)
	var first: int = north.wait_to_finish()
	var second: int = south.wait_to_finish()
	assert(first != second, "two monsters have one id")

func spawn_one() -> int:
	return Spawner.new().take_id()
