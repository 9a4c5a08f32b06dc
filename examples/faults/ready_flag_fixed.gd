# The loader posts a semaphore when it is done, and each frame tries that without waiting.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

var loaded := Semaphore.new()
var room_count := 0
var loader := Thread.new()

func _ready() -> void:
	loader.start(load_level)

func _process(_delta: float) -> void:
	if loaded.try_wait():
		set_process(false)
		var rooms := room_count
		loader.wait_to_finish()
		assert(rooms == 12, "the level was entered before it had rooms")

func load_level() -> void:
	room_count = 12
	loaded.post()
