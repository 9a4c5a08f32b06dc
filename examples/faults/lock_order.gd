# Saving locks the world and then the inventory, and looting does the reverse. The semaphores stand
# for unlucky timing.
# kind: lock order
# options: --races
# finds: deadlock
# names: world_mutex, inventory_mutex
# exit: 3
# explore: deadlock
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
	world_mutex.lock()  # Reported.
	is_saving.post()
	is_looting.wait()
	inventory_mutex.lock()  # Reported.
	print("Saved")
	inventory_mutex.unlock()
	world_mutex.unlock()

func loot() -> void:
	inventory_mutex.lock()  # Reported.
	is_looting.post()
	is_saving.wait()
	world_mutex.lock()  # Reported.
	print("Looted")
	world_mutex.unlock()
	inventory_mutex.unlock()
