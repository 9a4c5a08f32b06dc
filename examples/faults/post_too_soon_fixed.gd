# The store comes first, and the post hands it over.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

var path := PackedVector2Array()
var path_found := Semaphore.new()

func _ready() -> void:
	var finder := Thread.new()
	finder.start(find_path)
	path_found.wait()
	var steps := path.size()
	finder.wait_to_finish()
	assert(steps == 2, "the unit set off with no path")

func find_path() -> void:
	var found := PackedVector2Array([Vector2.ZERO, Vector2.ONE])
	path = found
	path_found.post()
