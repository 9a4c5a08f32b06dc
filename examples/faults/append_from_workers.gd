# The elements of a group task all append to one array.
# kind: container race
# options: --races
# finds: race
# names: heights, measure
# exit: 3
# explore: assert, or with --races race
extends Node

const COLUMNS := 16

var heights: Array[int] = []

func _ready() -> void:
	var group := WorkerThreadPool.add_group_task(measure, COLUMNS)
	WorkerThreadPool.wait_for_group_task_completion(group)
	assert(heights.size() == COLUMNS, "a column was lost")
	for column in COLUMNS:
		assert(heights[column] == column * column, "the columns are out of order")

func measure(column: int) -> void:
	heights.append(column * column)  # Reported.
