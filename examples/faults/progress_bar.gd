# A progress bar reads a count that the baker is writing. It does no harm, but nothing says that it
# is meant.
# kind: unguarded read
# options: --races
# finds: race
# names: baked, bake
# exit: 3
# explore: nothing, or with --races race
extends Node

const TILES := 20

var baked := 0

func _ready() -> void:
	var baker := Thread.new()
	baker.start(bake)
	print("%d of %d" % [baked, TILES])  # Reported.
	baker.wait_to_finish()
	assert(baked == TILES, "a tile was missed")

func bake() -> void:
	for tile in TILES:
		baked = tile + 1  # Reported.
