# Each spawner has a mutex of its own, but the counter of ids is a static that they all share.
# kind: lost update
# options: --races
# finds: race+
# names: next_id, mutex
# exit: 3
# explore: assert, or with --races race
extends Node

class Spawner:
	static var next_id := 0
	var mutex := Mutex.new()

	func take_id() -> int:
		mutex.lock()
		var id := next_id  # Reported.
		next_id = id + 1  # Reported.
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
