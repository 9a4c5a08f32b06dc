# The race stays, and a comment on the declaration accepts it.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

const TILES := 20

var baked := 0  # scriptdbg: allow-race

func _ready() -> void:
	var baker := Thread.new()
	baker.start(bake)
	print("%d of %d" % [baked, TILES])
	baker.wait_to_finish()
	assert(baked == TILES, "a tile was missed")

func bake() -> void:
	for tile in TILES:
		baked = tile + 1
