# The array gets its size first, and each element of the task fills a slot of its own.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

const COLUMNS := 16

var heights: Array[int] = []

func _ready() -> void:
	heights.resize(COLUMNS)
	var group := WorkerThreadPool.add_group_task(measure, COLUMNS)
	WorkerThreadPool.wait_for_group_task_completion(group)
	assert(heights.size() == COLUMNS, "a column was lost")
	for column in COLUMNS:
		assert(heights[column] == column * column, "the columns are out of order")

func measure(column: int) -> void:
	heights[column] = column * column
