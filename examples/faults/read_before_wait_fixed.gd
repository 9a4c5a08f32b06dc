# Main asks each frame whether the task is complete. Once it is, the result is safe to read, even
# before the wait that frees the task.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

var visible_cells := 0

func _ready() -> void:
	var task := WorkerThreadPool.add_task(cast_rays)
	while not WorkerThreadPool.is_task_completed(task):
		await get_tree().process_frame
	var seen := visible_cells
	WorkerThreadPool.wait_for_task_completion(task)
	assert(seen == 40, "the fog was drawn from an old result")

func cast_rays() -> void:
	visible_cells = 40
