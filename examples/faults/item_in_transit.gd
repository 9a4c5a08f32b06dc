# An item leaves the bag in one locked step and enters the chest in another, so a save in between
# finds it in neither. Every access is under the lock, so these checks cannot see it. The assert
# fails under a bad schedule.
# kind: broken invariant
# options: --races
# finds: nothing
# exit: 0 or 1
# explore: assert
extends Node

var bag := ["amulet"]
var chest := []
var items_mutex := Mutex.new()

func _ready() -> void:
	var saver := Thread.new()
	saver.start(snapshot)
	store()
	var saved: Array = saver.wait_to_finish()
	assert(saved == ["amulet"], "the save has lost the amulet")

func store() -> void:
	items_mutex.lock()
	var item: String = bag.pop_back()
	items_mutex.unlock()
	print("Storing the ", item)
	items_mutex.lock()
	chest.append(item)
	items_mutex.unlock()

func snapshot() -> Array:
	items_mutex.lock()
	var items := bag + chest
	items_mutex.unlock()
	return items
