# The check and the act are under one lock. The atlas never changes afterwards, so the last read
# needs none.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

class Atlas:
	var pages := 4

var atlas: Atlas
var atlas_mutex := Mutex.new()

func _ready() -> void:
	var loader := Thread.new()
	loader.start(get_atlas)
	var mine := get_atlas()
	var theirs: Atlas = loader.wait_to_finish()
	assert(mine == theirs, "there are two atlases")

func get_atlas() -> Atlas:
	atlas_mutex.lock()
	if atlas == null:
		atlas = Atlas.new()
	atlas_mutex.unlock()
	return atlas
