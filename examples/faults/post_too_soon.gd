# The semaphore is posted before the path is stored, so it does not cover the store.
# kind: unsafe publication
# options: --races
# finds: race
# names: path, find_path
# exit: 3
# explore: assert, or with --races race
extends Node

var path := PackedVector2Array()
var path_found := Semaphore.new()

func _ready() -> void:
	var finder := Thread.new()
	finder.start(find_path)
	path_found.wait()
	var steps := path.size()  # Reported.
	finder.wait_to_finish()
	assert(steps == 2, "the unit set off with no path")

func find_path() -> void:
	var found := PackedVector2Array([Vector2.ZERO, Vector2.ONE])
	path_found.post()
	path = found  # Reported.
