# The terrain gets a thread of its own, so a full pool is only a delay.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

var forests := maxi(8, OS.get_processor_count()) + 1
var terrain_made := Semaphore.new()

func _ready() -> void:
	var tasks: Array[int] = []
	for forest in forests:
		tasks.append(WorkerThreadPool.add_task(plant_trees))
	var terrain := Thread.new()
	terrain.start(make_terrain)
	for task in tasks:
		WorkerThreadPool.wait_for_task_completion(task)
	terrain.wait_to_finish()

func plant_trees() -> void:
	terrain_made.wait()

func make_terrain() -> void:
	terrain_made.post(forests)
