# Both lock the world first. The timing is as unlucky as before, and looting only has to wait.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

var world_mutex := Mutex.new()
var inventory_mutex := Mutex.new()
var is_saving := Semaphore.new()
var is_looting := Semaphore.new()

func _ready() -> void:
	var saver := Thread.new()
	saver.start(save)
	loot()
	saver.wait_to_finish()

func save() -> void:
	world_mutex.lock()
	is_saving.post()
	is_looting.wait()
	inventory_mutex.lock()
	print("Saved")
	inventory_mutex.unlock()
	world_mutex.unlock()

func loot() -> void:
	is_looting.post()
	is_saving.wait()
	world_mutex.lock()
	inventory_mutex.lock()
	print("Looted")
	inventory_mutex.unlock()
	world_mutex.unlock()
