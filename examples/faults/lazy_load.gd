# Two threads may both find that the atlas is missing, and each then builds one.
# kind: check then act
# options: --races
# finds: race+
# names: atlas, get_atlas
# exit: 3
# explore: assert, or with --races race
extends Node

class Atlas:
	var pages := 4

var atlas: Atlas

func _ready() -> void:
	var loader := Thread.new()
	loader.start(get_atlas)
	var mine := get_atlas()
	var theirs: Atlas = loader.wait_to_finish()
	assert(mine == theirs, "there are two atlases")

func get_atlas() -> Atlas:
	if atlas == null:
		atlas = Atlas.new()  # Reported.
	return atlas
