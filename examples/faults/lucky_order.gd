# Two threads take the same two mutexes in opposite orders, and get away with it. The semaphore
# stands for lucky timing.
# kind: lock order
# options: --races
# finds: lock_order
# names: map_mutex, units_mutex
# exit: 0
# explore: nothing
extends Node

var map_mutex := Mutex.new()
var units_mutex := Mutex.new()
var has_planned := Semaphore.new()

func _ready() -> void:
	var planner := Thread.new()
	planner.start(plan_routes)
	has_planned.wait()
	build_wall()
	planner.wait_to_finish()

func plan_routes() -> void:
	units_mutex.lock()
	map_mutex.lock()  # Reported.
	print("Planned")
	map_mutex.unlock()
	units_mutex.unlock()
	has_planned.post()

func build_wall() -> void:
	map_mutex.lock()
	units_mutex.lock()  # Reported.
	print("Built")
	units_mutex.unlock()
	map_mutex.unlock()
