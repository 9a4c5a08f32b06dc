# A loader announces its level with a plain flag, and sets that too soon. A flag orders nothing, so
# both variables race.
# kind: unsafe publication
# options: --races
# finds: race, race
# names: is_loaded, room_count, load_level, _process
# exit: 3
# explore: assert, or with --races race
extends Node

var is_loaded := false
var room_count := 0
var loader := Thread.new()

func _ready() -> void:
	loader.start(load_level)

func _process(_delta: float) -> void:
	if is_loaded:  # Reported.
		set_process(false)
		var rooms := room_count  # Reported.
		loader.wait_to_finish()
		assert(rooms == 12, "the level was entered before it had rooms")

func load_level() -> void:
	is_loaded = true  # Reported.
	room_count = 12  # Reported.
