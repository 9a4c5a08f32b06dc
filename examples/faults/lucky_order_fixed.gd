# The orders are still opposite, but both are taken behind one gate, so no timing can hang them.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

var map_mutex := Mutex.new()
var units_mutex := Mutex.new()
var turn_mutex := Mutex.new()

func _ready() -> void:
	var planner := Thread.new()
	planner.start(plan_routes)
	build_wall()
	planner.wait_to_finish()

func plan_routes() -> void:
	turn_mutex.lock()
	units_mutex.lock()
	map_mutex.lock()
	print("Planned")
	map_mutex.unlock()
	units_mutex.unlock()
	turn_mutex.unlock()

func build_wall() -> void:
	turn_mutex.lock()
	map_mutex.lock()
	units_mutex.lock()
	print("Built")
	units_mutex.unlock()
	map_mutex.unlock()
	turn_mutex.unlock()
