# Main takes a pool task's result first, and waits for the task afterwards.
# kind: unsafe publication
# options: --races
# finds: race
# names: visible_cells, cast_rays
# exit: 3
# explore: assert, or with --races race
extends Node

var visible_cells := 0

func _ready() -> void:
	var task := WorkerThreadPool.add_task(cast_rays)
	var seen := visible_cells  # Reported.
	WorkerThreadPool.wait_for_task_completion(task)
	assert(seen == 40, "the fog was drawn from an old result")

func cast_rays() -> void:
	visible_cells = 40  # Reported.
