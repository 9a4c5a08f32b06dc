# Tasks that wait for the terrain fill every worker, and the task that would make it is queued
# behind them.
# kind: starved pool
# options: --races
# finds: stall
# names: terrain_made
# exit: 3
# explore: deadlock
extends Node

var forests := maxi(8, OS.get_processor_count()) + 1
var terrain_made := Semaphore.new()

func _ready() -> void:
	var tasks: Array[int] = []
	for forest in forests:
		tasks.append(WorkerThreadPool.add_task(plant_trees))
	tasks.append(WorkerThreadPool.add_task(make_terrain))
	for task in tasks:
		WorkerThreadPool.wait_for_task_completion(task)  # Reported.

func plant_trees() -> void:
	terrain_made.wait()  # Reported.

func make_terrain() -> void:
	terrain_made.post(forests)
